#include "tsunami/simulator.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "core/error.hpp"
#include "hyperbolic/basis.hpp"
#include "tsunami/shared_sea.hpp"
#include "tsunami/subfaults.hpp"

namespace shoal::tsunami {
namespace {

using hyperbolic::Range;
using hyperbolic::Ranks;

constexpr double max_steps = 1e6;
constexpr double max_displacement = 500;
constexpr double max_samples_per_side = 16;
constexpr double rigidity = 40e9;
/// A smoothing below this many metres that the source's grid cannot even show was meant in km.
constexpr double suspect_smoothing = 100;
/// Anything this small may be an artefact of the sleeping.
constexpr double noise_share = 10 * wake_share;

/// By Hanks and Kanamori's scale.
double moment_magnitude(const std::vector<Subfault>& subfaults) {
  double moment = 0;
  for (const Subfault& part : subfaults) moment += rigidity * part.length * part.width * std::abs(part.slip);
  return (std::log10(moment) - 9.1) / 1.5;
}

/// The mean of the bathymetry over a cell, from about one sample for each node in it.
class CellMean {
 public:
  CellMean(const Relief& relief, const std::array<Ticks, 2>& centres)
      : relief_(relief), x_(offsets(centres[0].step)), y_(offsets(centres[1].step)) {}

  double operator()(Point centre) const {
    double sum = 0;
    for (int j = 0; j < y_.count; ++j) {
      for (int i = 0; i < x_.count; ++i) sum += relief_.at({centre.x + x_[i], centre.y + y_[j]});
    }
    return sum / (x_.count * y_.count);
  }

 private:
  Ticks offsets(double size) const {
    const double count = std::clamp(std::round(size / relief_.spacing()), 1.0, max_samples_per_side);
    return Ticks::centres(-size / 2, size / 2, static_cast<int>(count));
  }

  const Relief& relief_;
  Ticks x_, y_;
};

/// Records the surface at a point, bilinearly from those of the four subcells around it that are sea.
class Probe {
 public:
  Probe(const Relief& bathymetry, const std::array<Ticks, 2>& centres, Point p) {
    const auto [i, s] = centres[0].locate(p.x);
    const auto [j, t] = centres[1].locate(p.y);
    for (const Cell& cell : {Cell{i, j, (1 - s) * (1 - t)},
                             {i + 1, j, s * (1 - t)},
                             {i, j + 1, (1 - s) * t},
                             {i + 1, j + 1, s * t}}) {
      if (CellMean(bathymetry, centres)({centres[0][cell.i], centres[1][cell.j]}) >= 0) continue;
      cells_.push_back(cell);
      total_weight_ += cell.weight;
    }
  }

  void record(const Solution& solution, Range own_rows) {
    for (const auto [i, j, weight] : cells_) {
      const bool own = j >= own_rows.begin && j < own_rows.end;
      terms_.push_back(own ? weight * (solution.at(i, j, excess) + std::max(solution.at(i, j, bed), 0.0))
                           : -INFINITY);
    }
  }

  /// Each term is known to one rank, and they are added in the same order however many there are.
  std::vector<double> series(Ranks& ranks) {
    ranks.take_largest(terms_);
    std::vector<double> heights;
    for (auto term = terms_.begin(); term != terms_.end(); term += std::ssize(cells_)) {
      heights.push_back(std::accumulate(term, term + std::ssize(cells_), 0.0) / total_weight_);
    }
    return heights;
  }

 private:
  struct Cell {
    int i, j;
    double weight;
  };
  std::vector<Cell> cells_;
  double total_weight_ = 0;
  std::vector<double> terms_;
};

/// What rank 0 tells the others. A negative level dismisses them.
struct Order {
  double level = -1;
  Point shift{};
  bool observed = false;
};

Order announce(Ranks& ranks, const Order& order) {
  std::array numbers{order.level, order.shift.x, order.shift.y, order.observed ? 1.0 : 0.0};
  ranks.hear_first(numbers);
  return {numbers[0], {numbers[1], numbers[2]}, numbers[3] != 0};
}

}  // namespace

Simulator::Simulator(Scenario scenario, int threads, Ranks& ranks)
    : scenario_(std::move(scenario)),
      threads_(threads),
      ranks_(ranks),
      bathymetry_(Relief::read(scenario_.bathymetry, scenario_.domain.frame, scenario_.domain.box)),
      beds_(scenario_.levels.size()) {
  for (std::size_t level = 0; level < scenario_.levels.size(); ++level) check_size(level);
  for (const Gauge& gauge : scenario_.gauges) check_gauge(gauge);
  check_duration();
  uplift_ = load_uplift();
  footprint_ = Footprint(*uplift_);
  check_shift({});
  if (const double smoothing = scenario_.source.smoothing; smoothing > 0) {
    const double spacing = std::min(uplift_->x.step, uplift_->y.step);
    if (smoothing < std::min(suspect_smoothing, spacing / 10)) {
      throw InputError(
          "smoothing is in metres, and {:g} m does nothing to an uplift with nodes {:.0f} m apart", smoothing,
          spacing);
    }
    uplift_ = smoothed(*uplift_, smoothing);
  }
  for (const double value : uplift_->values) largest_uplift_ = std::max(largest_uplift_, std::abs(value));
}

Raster Simulator::load_uplift() {
  const Source& source = scenario_.source;
  const auto check_place = [&](const Box& extent) {
    if (extent.overlaps(scenario_.domain.box)) return;
    const Point middle{(extent.low.x + extent.high.x) / 2, (extent.low.y + extent.high.y) / 2};
    throw InputError("{}: the source lies outside the domain, around {}; the domain is {}",
                     source.file.path.string(), describe_place(middle, scenario_.domain),
                     describe_extent(scenario_.domain));
  };
  if (source.is_grid) {
    Raster uplift = Relief::read(source.file, scenario_.domain.frame, std::nullopt).on_frame(threads_);
    check_place(uplift.extent());
    if (const auto [low, high] = std::ranges::minmax(uplift.values);
        std::max(-low, high) > max_displacement) {
      throw InputError(
          "{}: it runs from {:.4g} to {:.4g} m, so it is no displacement, which stays within {} m",
          source.file.path.string(), low, high, max_displacement);
    }
    return uplift;
  }
  const auto subfaults = read_subfaults(source.file.path, *scenario_.domain.frame, source.reference);
  check_place(uplift_extent(subfaults, source.margin));
  if (const double deepest = std::ranges::max(subfaults, {}, &Subfault::bottom_depth).bottom_depth;
      source.margin && *source.margin < deepest) {
    throw InputError(
        "a margin of {:g} m would cut off the uplift; the least is the rupture's depth, {:.0f} m",
        *source.margin, std::ceil(deepest));
  }
  magnitude_ = moment_magnitude(subfaults);
  return uplift_of(subfaults, source.margin, threads_);
}

std::string Simulator::describe_inputs() const {
  const auto [low, high] = std::ranges::minmax(uplift_->values);
  return fmt::format("source: {}uplift from {:.3g} to {:.3g} m; sea: up to {:.5g} m deep",
                     magnitude_ && largest_uplift_ > 0 ? fmt::format("Mw {:.1f}, ", *magnitude_) : "", low,
                     high, depth_at_rest(bathymetry_.lowest()));
}

std::array<Ticks, 2> Simulator::centres(std::size_t level) const {
  return subcell_centres(scenario_.domain, scenario_.levels[level]);
}

Ranks& Simulator::ranks_of(std::size_t level) const {
  return scenario_.levels[level].scheme == Scheme::ader_dg ? ranks_ : hyperbolic::single_rank();
}

void Simulator::check_size(std::size_t level) const {
  const int ranks = ranks_of(level).size(), rows = scenario_.levels[level].cells[1];
  if (rows < ranks)
    throw InputError("level {} has {} rows of cells, too few for {} ranks", level, rows, ranks);
  const auto [x, y] = centres(level);
  if (static_cast<double>(x.count) * y.count > max_cells * ranks) {
    throw InputError(
        "level {} has {} x {} subcells, but a rank holds at most {}; lower cells, or start more MPI ranks",
        level, x.count, y.count, max_cells);
  }
}

std::optional<std::size_t> Simulator::level_with_land_at(Point p) const {
  const auto nearest = [](const Ticks& axis, double coordinate) {
    const auto [index, fraction] = axis.locate(coordinate);
    return axis[fraction < 0.5 ? index : index + 1];
  };
  for (std::size_t level = 0; level < scenario_.levels.size(); ++level) {
    const auto ticks = centres(level);
    if (CellMean(bathymetry_, ticks)({nearest(ticks[0], p.x), nearest(ticks[1], p.y)}) >= 0) return level;
  }
  return std::nullopt;
}

/// Advice on where a gauge could lie instead, or nothing if there is no sea within a few cells.
std::string Simulator::nearby_sea(Point p) const {
  constexpr int rings = 16, bearings = 32;
  const Domain& domain = scenario_.domain;
  double step = bathymetry_.spacing() / 2;
  for (std::size_t level = 0; level < scenario_.levels.size(); ++level) {
    for (const Ticks& axis : centres(level)) step = std::max(step, axis.step / 4);
  }
  // The place is tried as it will be printed.
  const auto rounded = [](Point q) {
    return Point{std::round(q.x * 1e4) / 1e4, std::round(q.y * 1e4) / 1e4};
  };
  for (int ring = 1; ring <= rings; ++ring) {
    for (int k = 0; k < bearings; ++k) {
      const double bearing = 360 * degree * k / bearings;
      const Point tried{p.x + ring * step * std::sin(bearing), p.y + ring * step * std::cos(bearing)};
      const Point shown = rounded(domain.frame ? domain.frame->to_lonlat(tried) : tried);
      const Point xy = domain.frame ? domain.frame->to_xy(shown) : shown;
      if (!domain.box.contains(xy) || bathymetry_.at(xy) >= 0 || level_with_land_at(xy)) continue;
      return fmt::format("; every level has sea {:.3g} km away, at {} = [{}, {}]", ring * step / 1e3,
                         domain.frame ? "lonlat" : "xy", shown.x, shown.y);
    }
  }
  return "";
}

void Simulator::check_gauge(const Gauge& gauge) const {
  if (const double height = bathymetry_.at(gauge.xy); height >= 0) {
    const auto [low, high] = scenario_.domain.box;
    const std::array whole{Ticks::centres(low.x, high.x, 1), Ticks::centres(low.y, high.y, 1)};
    const bool mostly_land = CellMean(bathymetry_, whole)({whole[0][0], whole[1][0]}) > 0;
    throw InputError(
        "{}: gauge \"{}\" is on land, {:.4g} m above the sea{}{}", gauge.where, gauge.name, height,
        mostly_land ? "; if the bathymetry holds depths, negate them, or in netCDF give them the "
                      "attribute positive = \"down\""
                    : "",
        nearby_sea(gauge.xy));
  }
  if (const auto level = level_with_land_at(gauge.xy)) {
    throw InputError("{}: gauge \"{}\" is on land in the cells of level {}; move it, or use more cells{}",
                     gauge.where, gauge.name, *level, nearby_sea(gauge.xy));
  }
}

void Simulator::check_duration() const {
  const double fastest = std::sqrt(scenario_.domain.water.gravity * depth_at_rest(bathymetry_.lowest()));
  for (std::size_t level = 0; level < scenario_.levels.size(); ++level) {
    const auto [x, y] = centres(level);
    const Level& grid = scenario_.levels[level];
    const double subcells_per_step =
        grid.scheme == Scheme::ader_dg ? grid.subcells() * hyperbolic::Basis(grid.degree).courant_limit : 1;
    const double steps = scenario_.domain.end_time * fastest / std::min(x.step, y.step) / subcells_per_step;
    if (steps > max_steps) {
      throw InputError(
          "level {} would take about {:.2g} time steps, above the limit of {}; lower end_time or cells",
          level, steps, max_steps);
    }
  }
}

const Raster& Simulator::bed_of(std::size_t level) const {
  LevelBed& cached = beds_[level];
  std::call_once(cached.computed, [&] {
    const auto ticks = centres(level);
    const Range rows = subcell_rows(scenario_.levels[level], ranks_of(level).rank(), ranks_of(level).size());
    const CellMean mean(bathymetry_, ticks);
    // Tabulated over the rows' numbers, so that coordinates round alike however the ranks share the rows.
    cached.heights = tabulate(ticks[0], {1.0 * rows.begin, 1, rows.end - rows.begin}, threads_,
                              [&](Point p) { return mean({p.x, ticks[1][static_cast<int>(p.y)]}); });
    cached.heights->y = {ticks[1][rows.begin], ticks[1].step, rows.end - rows.begin};
  });
  return *cached.heights;
}

Outcome Simulator::solve(std::size_t level, Point shift, bool observed, Observer* observer) const {
  const Domain& domain = scenario_.domain;
  const Level& grid = scenario_.levels[level];
  Ranks& ranks = ranks_of(level);
  const std::unique_ptr<Solution> solution =
      start_solution({domain, grid, bed_of(level), *uplift_, largest_uplift_, shift}, threads_, ranks);
  const SharedSea sea(*solution, domain, grid, ranks);
  const Range rows = subcell_rows(grid, ranks.rank(), ranks.size());
  std::vector<Probe> probes;
  probes.reserve(scenario_.gauges.size());
  for (const Gauge& gauge : scenario_.gauges) probes.emplace_back(bathymetry_, centres(level), gauge.xy);

  Outcome outcome;
  while (true) {
    outcome.times.push_back(solution->time());
    for (Probe& probe : probes) probe.record(*solution, rows);
    if (observed) sea.show(observer);
    if (solution->time() >= domain.end_time) break;
    if (static_cast<double>(solution->steps()) > 2 * max_steps) {
      throw Error("the time step collapsed at time {:.6g}", solution->time());
    }
    solution->step_towards(domain.end_time);
  }

  outcome.steps = solution->steps();
  for (Probe& probe : probes) {
    const std::vector<double>& heights = outcome.series.emplace_back(probe.series(ranks));
    const auto broken =
        std::ranges::find_if_not(heights, [](double height) { return std::isfinite(height); });
    if (broken != heights.end()) {
      throw Error("the solution blew up at time {:.6g}", outcome.times[broken - heights.begin()]);
    }
    outcome.peaks.push_back(find_peak(outcome.times, heights, noise_share * largest_uplift_));
  }
  return outcome;
}

Outcome Simulator::run(std::size_t level, Point shift, Observer* observer) const {
  if (!std::isfinite(shift.x) || !std::isfinite(shift.y)) {
    throw InputError("the shift must be finite, not ({}, {})", shift.x, shift.y);
  }
  announce(ranks_of(level), {static_cast<double>(level), shift, observer != nullptr});
  try {
    return solve(level, shift, observer != nullptr, observer);
  } catch (const std::bad_alloc&) {
    if (ranks_of(level).size() == 1) throw;
    // The others are in the middle of the solve, and no later one could be trusted.
    fmt::print(stderr, "rank 0 ran out of memory; start more ranks\n");
    std::exit(EXIT_FAILURE);
  }
}

void Simulator::follow() const {
  for (Order order; (order = announce(ranks_, {})).level >= 0;) {
    try {
      solve(static_cast<std::size_t>(order.level), order.shift, order.observed, nullptr);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): all ranks fail alike, and rank 0 says why.
    }
  }
}

void Simulator::dismiss_followers() const {
  announce(ranks_, {});
}

}  // namespace shoal::tsunami
