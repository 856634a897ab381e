#include "tsunami/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/interrupt.hpp"

namespace shoal::tsunami {
namespace {

using Kind = MapFile::Kind;

constexpr int max_sketched_intervals = 20;
constexpr double height_unit_share = 0.01;  // Of the highest surface at time 0.
constexpr double codes_per_unit = 8;
constexpr double arrival_codes = 250;
/// Extremes are read once the fastest wave has crossed these shares of a subcell and of a cell. That is
/// every step of finite volumes, but only some of ADER-DG's much shorter ones.
constexpr double subcell_between_readings = 0.8;
constexpr double cell_between_readings = 0.25;

void add_bed(MapFile& file, std::span<const float> bed) {
  file.write(file.define("bed", Kind::still,
                         {{"long_name", "height of the bed after the earthquake"}, {"units", "m"}}),
             bed);
}

}  // namespace

void Recorder::begin(const Raster& bed) {
  x_ = bed.x;
  y_ = bed.y;
  bed_.assign(bed.values.begin(), bed.values.end());
  excess_.resize(bed_.size());
  arrival_.assign(bed_.size(), NAN);
  const double fastest = std::sqrt(domain_.water.gravity * depth_at_rest(std::ranges::min(bed.values)));
  const double subcells = std::max(subcell_between_readings, cell_between_readings * subcells_);
  reading_interval_ = fastest > 0 ? subcells * std::min(x_.step, y_.step) / fastest : 0;
  sketcher_.emplace(x_.count, y_.count);

  MapFile& file = snapshots_.emplace(options_.folder / "snapshots.nc", options_.title, domain_, x_, y_);
  surface_map_ = file.define("surface", Kind::moving,
                             {{"standard_name", "sea_surface_height_above_mean_sea_level"},
                              {"long_name", "height of the surface"},
                              {"units", "m"}});
  limited_map_ =
      file.define("limited", Kind::moving_flags,
                  {{"long_name", "cells of the subcell limiter"}, {"flag_meanings", "free limited"}});
  add_bed(file, bed_);
}

float Recorder::surface(std::size_t cell, float excess) const {
  const bool wet = excess + depth_at_rest(bed_[cell]) > domain_.water.dry_depth;
  return wet ? excess + std::max(bed_[cell], 0.0F) : NAN;
}

void Recorder::observe(const Sea& sea) {
  throw_if_interrupted();
  const double time = sea.time();
  const double intervals_passed = options_.snapshots * (time / domain_.end_time);
  const bool snapshot_due = intervals_passed >= next_snapshot_;
  if (!snapshot_due && time < next_reading_) return;
  sea.read_excess(excess_);
  if (first_excess_.empty()) {
    first_excess_ = highest_excess_ = excess_;
    float largest = 0;
    for (std::size_t k = 0; k < bed_.size(); ++k)
      largest = std::fmax(largest, std::abs(surface(k, excess_[k])));
    if (largest > 0) height_unit_ = height_unit_share * largest;
  }
  follow_extremes(time);
  next_reading_ = time + reading_interval_;
  if (!snapshot_due) return;
  take_snapshot(sea);
  next_snapshot_ = static_cast<int>(intervals_passed) + 1;
}

void Recorder::follow_extremes(double time) {
  const auto threshold = static_cast<float>(options_.arrival_height);
  const auto now = static_cast<float>(time);
#pragma omp simd
  for (std::size_t k = 0; k < excess_.size(); ++k) {
    const float excess = excess_[k], highest = highest_excess_[k], arrival = arrival_[k];
    const bool moved = std::abs(excess - first_excess_[k]) > threshold;
    highest_excess_[k] = excess > highest ? excess : highest;
    arrival_[k] = std::isnan(arrival) && moved ? now : arrival;
  }
}

Json Recorder::sketch_heights(std::span<const float> heights) const {
  return sketcher_->sketch(heights, [&](double height) {
    const double units = height / height_unit_;
    return std::abs(units) < 0.5 / codes_per_unit ? 0
                                                  : codes_per_unit * std::asinh(units);  // Most round to 0.
  });
}

// It turns excess_ into the maps that it needs, as the next reading sets that anew.
void Recorder::take_snapshot(const Sea& sea) {
  std::vector<std::uint8_t> limited(bed_.size());
  sea.read_limited(limited);
  for (std::size_t k = 0; k < bed_.size(); ++k) excess_[k] = surface(k, excess_[k]);
  snapshots_->add_time(sea.time());
  snapshots_->write(surface_map_, excess_);
  snapshots_->write(limited_map_, limited);

  const double intervals_passed = max_sketched_intervals * (sea.time() / domain_.end_time);
  if (intervals_passed < next_sketch_) return;
  next_sketch_ = static_cast<int>(intervals_passed) + 1;
  const auto limited_cells = static_cast<double>(std::ranges::count(limited, 1));
  Json::Object frame{{"time", sea.time()}};
  frame.emplace_back("surface", sketch_heights(excess_));
  std::ranges::copy(limited, excess_.begin());
  frame.emplace_back("limited",
                     limited_cells > 0 ? sketcher_->sketch(excess_, std::identity()) : sketcher_->blank());
  frame.emplace_back("limited_share", limited_cells / static_cast<double>(limited.size()));
  frames_.emplace_back(std::move(frame));
}

void Recorder::write_maxima(std::span<const float> highest_surface) const {
  MapFile file(options_.folder / "maxima.nc", options_.title, domain_, x_, y_);
  file.write(file.define("max_height", Kind::still, {{"long_name", "highest surface"}, {"units", "m"}}),
             highest_surface);
  const std::string rule =
      fmt::format("when the depth first differed from that at time 0 by over {} m", options_.arrival_height);
  file.write(file.define("arrival_time", Kind::still,
                         {{"long_name", "arrival time"}, {"units", "s"}, {"comment", rule}}),
             arrival_);
  add_bed(file, bed_);
  if (domain_.frame) {
    std::vector<float> longitudes, latitudes;
    for (int j = 0; j < y_.count; ++j) {
      for (int i = 0; i < x_.count; ++i) {
        const Point lonlat = domain_.frame->to_lonlat(Point{x_[i], y_[j]});
        longitudes.push_back(static_cast<float>(lonlat.x));
        latitudes.push_back(static_cast<float>(lonlat.y));
      }
    }
    // No map names them as its coordinates, because ParaView would then wrap it around a unit sphere.
    file.write(file.define("lon", Kind::still, {{"standard_name", "longitude"}, {"units", "degrees_east"}}),
               longitudes);
    file.write(file.define("lat", Kind::still, {{"standard_name", "latitude"}, {"units", "degrees_north"}}),
               latitudes);
  }
  file.finish();
}

Json Recorder::finish() {
  std::vector<float> highest = std::move(highest_excess_);
  for (std::size_t k = 0; k < bed_.size(); ++k) highest[k] = surface(k, highest[k]);
  write_maxima(highest);
  snapshots_->finish();
  const double arrival_step = domain_.end_time / arrival_codes;
  Json::Object maps{
      {"width", sketcher_->width()},
      {"height", sketcher_->height()},
      {"height_unit", height_unit_},
      {"codes_per_unit", codes_per_unit},
      {"arrival_step", arrival_step},
      {"arrival_height", options_.arrival_height},
      {"max_height", sketch_heights(highest)},
      {"arrival", sketcher_->sketch(arrival_, [&](double time) { return time / arrival_step; })}};
  maps.emplace_back("frames", std::move(frames_));
  return maps;
}

}  // namespace shoal::tsunami
