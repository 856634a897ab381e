#include "tsunami/placement.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace shoal::tsunami {
namespace {

constexpr int parts_per_side = 64;
constexpr double max_lost_share = 0.1;
/// There the frame stretches distances across the radius by 1.7%.
constexpr double max_source_distance = 2000e3;
constexpr double least_cells_across_source = 4;
constexpr double notable_height_error = 0.02;

/// How far a point lies inside the nearest open boundary; negative beyond it.
double clearance(Point p, const Domain& domain) {
  const auto along = [](double place, double low, double high, hyperbolic::Ends ends) {
    const auto [first, last] = ends;
    return std::min(first == hyperbolic::Boundary::open ? place - low : Box::endless,
                    last == hyperbolic::Boundary::open ? high - place : Box::endless);
  };
  const Box& box = domain.box;
  return std::min(along(p.x, box.low.x, box.high.x, domain.ends[0]),
                  along(p.y, box.low.y, box.high.y, domain.ends[1]));
}

}  // namespace

std::string describe_place(Point xy, const Domain& domain) {
  std::string metres = fmt::format("({:.7g}, {:.7g}) m", xy.x, xy.y);
  if (!domain.frame) return metres;
  const Point lonlat = domain.frame->to_lonlat(xy);
  return fmt::format("longitude {:.3f} and latitude {:.3f}, or {}", std::remainder(lonlat.x, 360), lonlat.y,
                     metres);
}

std::string describe_extent(const Domain& domain) {
  const auto [low, high] = domain.box;
  std::string metres = fmt::format("[{:.7g}, {:.7g}] x [{:.7g}, {:.7g}] m", low.x, high.x, low.y, high.y);
  if (!domain.frame) return metres;
  const Box lonlat = domain.frame->to_lonlat(domain.box);
  return fmt::format("{}, within longitudes {:.2f} to {:.2f} and latitudes {:.2f} to {:.2f}", metres,
                     lonlat.low.x, lonlat.high.x, lonlat.low.y, lonlat.high.y);
}

Footprint::Footprint(const Raster& uplift) {
  std::vector<Part> blocks(std::size_t{parts_per_side} * parts_per_side);
  double total = 0, largest = 0, largest_on_edge = 0;
  for (int j = 0; j < uplift.y.count; ++j) {
    const std::size_t row = static_cast<std::size_t>(j) * parts_per_side / uplift.y.count;
    for (int i = 0; i < uplift.x.count; ++i) {
      const double energy = uplift(i, j) * uplift(i, j);
      auto& [moment, sum] =
          blocks[row * parts_per_side + static_cast<std::size_t>(i) * parts_per_side / uplift.x.count];
      moment = {moment.x + energy * uplift.x[i], moment.y + energy * uplift.y[j]};
      sum += energy;
      total += energy;
      largest = std::max(largest, energy);
      if (i == 0 || j == 0 || i + 1 == uplift.x.count || j + 1 == uplift.y.count) {
        largest_on_edge = std::max(largest_on_edge, energy);
      }
    }
  }
  if (total == 0) return;
  for (const auto& [moment, sum] : blocks) {
    if (sum > 0) parts_.push_back({{moment.x / sum, moment.y / sum}, sum / total});
    centre_ = {centre_.x + moment.x / total, centre_.y + moment.y / total};
  }
  size_ = std::sqrt(total / largest * uplift.x.step * uplift.y.step);
  endless_ = largest_on_edge > largest / 2;
}

double Footprint::lost_share(const Domain& domain, const Relief& bathymetry, Point shift) const {
  if (endless_) return 0;
  const auto [low, high] = domain.box;
  double lost = 0;
  for (const auto& [place, share] : parts_) {
    const Point p{place.x + shift.x, place.y + shift.y};
    // A domain may end inland, and what rises behind it there moves no water.
    if (clearance(p, domain) < 0 &&
        bathymetry.at({std::clamp(p.x, low.x, high.x), std::clamp(p.y, low.y, high.y)}) < 0) {
      lost += share;
    }
  }
  return lost;
}

bool Footprint::is_cut(const Domain& domain, const Relief& bathymetry, Point shift) const {
  return lost_share(domain, bathymetry, shift) > max_lost_share;
}

void Footprint::check(const Scenario& scenario, const Relief& bathymetry, Point shift) const {
  const Domain& domain = scenario.domain;
  const std::string file = scenario.source.file.path.string();
  if (is_cut(domain, bathymetry, shift)) {
    throw InputError(
        "{}: {:.0f}% of the source lies beyond an open boundary; its centre is at {}, and the domain is {}",
        file, 100 * lost_share(domain, bathymetry, shift),
        describe_place({centre_.x + shift.x, centre_.y + shift.y}, domain), describe_extent(domain));
  }
  if (const double distance = std::hypot(centre_.x, centre_.y);
      domain.frame && distance > max_source_distance) {
    const Point lonlat = domain.frame->to_lonlat(centre_);
    throw InputError(
        "{}: the source lies {:.0f} km from the origin, and beyond {:.0f} km the flat frame distorts its "
        "wave; set origin = [{:.1f}, {:.1f}], and measure x and y from there",
        file, distance / 1e3, max_source_distance / 1e3, std::remainder(lonlat.x, 360), lonlat.y);
  }
}

std::vector<std::string> Footprint::notes(const Scenario& scenario, const Level& level) const {
  std::vector<std::string> notes;
  if (endless_ || parts_.empty()) return notes;
  const Box& box = scenario.domain.box;
  if (const double cell = std::max(box.width() / level.cells[0], box.height() / level.cells[1]);
      cell / level.subcells() > size_ / least_cells_across_source) {
    notes.push_back(fmt::format(
        "Cells of {:.3g} km flatten the wave of this source; use {:.3g} km at most, and check on finer ones.",
        cell / 1e3, size_ / least_cells_across_source * level.subcells() / 1e3));
  }
  for (const Gauge& gauge : scenario.gauges) {
    if (const double room = clearance(gauge.xy, scenario.domain); room < size_) {
      notes.push_back(fmt::format(
          "Gauge \"{}\" is {:.3g} km from an open boundary, whose echo can change its peak; leave {:.3g} km.",
          gauge.name, room / 1e3, size_ / 1e3));
    }
    // A ring of waves is longer on the frame than on the globe, and its energy is spread along it.
    const double angle = std::hypot(gauge.xy.x, gauge.xy.y) / earth_radius;
    if (const double error = 1 - std::sqrt(std::sin(angle) / angle);
        scenario.domain.frame && error > notable_height_error) {
      notes.push_back(fmt::format(
          "Gauge \"{}\" is {:.0f} km from the origin, where the flat frame lowers a wave by about {:.0f}%.",
          gauge.name, angle * earth_radius / 1e3, 100 * error));
    }
  }
  return notes;
}

}  // namespace shoal::tsunami
