#include "tsunami/simulator.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "tsunami/subfaults.hpp"

namespace shoal::tsunami {
namespace {

using hyperbolic::FiniteVolume;

constexpr double max_steps = 1e6;
constexpr double max_samples_per_side = 16;
/// Water sleeps until it is disturbed by this share of the largest uplift.
constexpr double wake_share = 1e-5;
/// Anything within ten times that may be an artefact of the sleeping.
constexpr double noise_share = 10 * wake_share;
/// The fastest waves of the ocean in m/s, which turn a height into the discharge that it carries.
constexpr double ocean_wave_speed = 200;

Raster load_uplift(const Scenario& scenario, int threads) {
  const Source& source = scenario.source;
  const auto check_place = [&](const Box& extent) {
    if (extent.overlaps(scenario.domain.box)) return;
    throw InputError("{}: the source lies outside the domain, around ({:.4g}, {:.4g}) m",
                     source.file.path.string(), (extent.low.x + extent.high.x) / 2,
                     (extent.low.y + extent.high.y) / 2);
  };
  if (source.is_grid) {
    Raster uplift = Relief::read(source.file, scenario.domain.frame, std::nullopt).on_frame(threads);
    check_place(uplift.extent());
    return uplift;
  }
  const auto subfaults = read_subfaults(source.file.path, *scenario.domain.frame, source.reference);
  check_place(uplift_extent(subfaults, source.margin));
  return uplift_of(subfaults, source.margin, threads);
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

/// Reads the surface at a point, bilinearly from those of the four cells around it that are sea.
class Probe {
 public:
  Probe(const Raster& bed_heights, Point p) {
    const auto [i, s] = bed_heights.x.locate(p.x);
    const auto [j, t] = bed_heights.y.locate(p.y);
    for (const Cell cell : {Cell{i, j, (1 - s) * (1 - t)},
                            {i + 1, j, s * (1 - t)},
                            {i, j + 1, (1 - s) * t},
                            {i + 1, j + 1, s * t}}) {
      if (bed_heights(cell.i, cell.j) >= 0) continue;
      cells_.push_back(cell);
      total_weight_ += cell.weight;
    }
  }

  template <class T>
  double surface(const FiniteVolume<T>& solver) const {
    double sum = 0;
    for (const auto [i, j, weight] : cells_) {
      sum += weight * (solver.at(i, j, excess) + std::max(solver.at(i, j, bed), 0.0));
    }
    return sum / total_weight_;
  }

 private:
  struct Cell {
    int i, j;
    double weight;
  };
  std::vector<Cell> cells_;
  double total_weight_ = 0;
};

template <class T>
class FiniteVolumeSea : public Sea {
 public:
  FiniteVolumeSea(const FiniteVolume<T>& solver, std::array<int, 2> cells) : solver_(solver), cells_(cells) {}

  double time() const override { return solver_.time(); }
  void read_excess(std::span<float> cells) const override { read(excess, cells); }
  void read_limited(std::span<std::uint8_t> cells) const override { std::ranges::fill(cells, 0); }

  template <class Value>
  void read(Field field, std::span<Value> cells) const {
    auto next = cells.begin();
    for (int j = 0; j < cells_[1]; ++j) {
      for (int i = 0; i < cells_[0]; ++i) *next++ = static_cast<Value>(solver_.at(i, j, field));
    }
  }

 private:
  const FiniteVolume<T>& solver_;
  std::array<int, 2> cells_;
};

/// The earthquake moves the bed at once, and the water on it keeps its depth.
std::array<std::vector<double>, 4> initial_state(const Raster& bed_before, const Raster& uplift) {
  std::array<std::vector<double>, 4> fields;
  for (auto& field : fields) field.resize(uplift.values.size());
  for (std::size_t k = 0; k < uplift.values.size(); ++k) {
    const double bed_after = bed_before.values[k] + uplift.values[k];
    fields[bed][k] = bed_after;
    fields[excess][k] = depth_at_rest(bed_before.values[k]) - depth_at_rest(bed_after);
  }
  return fields;
}

}  // namespace

Simulator::Simulator(Scenario scenario, int threads)
    : scenario_(std::move(scenario)),
      threads_(threads),
      bathymetry_(Relief::read(scenario_.bathymetry, scenario_.domain.frame, scenario_.domain.box)),
      beds_(scenario_.levels.size()) {
  if (std::ranges::count(scenario_.levels, Scheme::ader_dg, &Level::scheme) > 0) {
    throw InputError(R"("ader-dg" is not available in this version; use "fv")");
  }
  for (const Gauge& gauge : scenario_.gauges) check_gauge(gauge);
  check_duration();
  uplift_ = load_uplift(scenario_, threads);
  if (scenario_.source.smoothing > 0) uplift_ = smoothed(*uplift_, scenario_.source.smoothing);
  for (const double value : uplift_->values) largest_uplift_ = std::max(largest_uplift_, std::abs(value));
}

std::array<Ticks, 2> Simulator::centres(std::size_t level) const {
  const Box& box = scenario_.domain.box;
  const auto [nx, ny] = scenario_.levels[level].cells;
  return {Ticks::centres(box.low.x, box.high.x, nx), Ticks::centres(box.low.y, box.high.y, ny)};
}

void Simulator::check_gauge(const Gauge& gauge) const {
  const double height = bathymetry_.at(gauge.xy);
  if (height >= 0) {
    throw InputError("{}: gauge \"{}\" is on land, {:.4g} m above the sea", gauge.where, gauge.name, height);
  }
  for (std::size_t level = 0; level < scenario_.levels.size(); ++level) {
    const auto ticks = centres(level);
    const auto nearest = [](const Ticks& axis, double coordinate) {
      const auto [index, fraction] = axis.locate(coordinate);
      return axis[fraction < 0.5 ? index : index + 1];
    };
    if (CellMean(bathymetry_, ticks)({nearest(ticks[0], gauge.xy.x), nearest(ticks[1], gauge.xy.y)}) >= 0) {
      throw InputError(
          "{}: gauge \"{}\" is on land in the cells of level {}; move it out to sea, or use more cells",
          gauge.where, gauge.name, level);
    }
  }
}

void Simulator::check_duration() const {
  const double fastest = std::sqrt(scenario_.domain.water.gravity * depth_at_rest(bathymetry_.lowest()));
  for (std::size_t level = 0; level < scenario_.levels.size(); ++level) {
    const auto [x, y] = centres(level);
    const double steps = scenario_.domain.end_time * fastest / std::min(x.step, y.step);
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
    cached.heights = tabulate(ticks[0], ticks[1], threads_, CellMean(bathymetry_, ticks));
  });
  return *cached.heights;
}

template <class T>
Outcome Simulator::solve(std::size_t level, Point shift, Observer* observer) const {
  const Domain& domain = scenario_.domain;
  const Raster& bed_heights = bed_of(level);
  auto [x, y] = centres(level);
  x.first -= shift.x;
  y.first -= shift.y;
  const double wake = wake_share * largest_uplift_;
  FiniteVolume<T> solver(
      {scenario_.levels[level].cells, {x.step, y.step}, domain.ends}, shallow_water_kernel<T>(domain.water),
      initial_state(bed_heights, cell_means(*uplift_, x, y)),
      {.threads = threads_, .wake_above = {wake, wake * ocean_wave_speed, wake * ocean_wave_speed}});

  const FiniteVolumeSea<T> sea(solver, scenario_.levels[level].cells);
  if (observer) {
    Raster bed_after(bed_heights.x, bed_heights.y);
    sea.read(bed, std::span(bed_after.values));
    observer->begin(bed_after);
  }

  std::vector<Probe> probes;
  probes.reserve(scenario_.gauges.size());
  for (const Gauge& gauge : scenario_.gauges) probes.emplace_back(bed_heights, gauge.xy);
  std::vector<double> times;
  std::vector<std::vector<double>> series(probes.size());
  while (true) {
    times.push_back(solver.time());
    for (std::size_t k = 0; k < probes.size(); ++k) {
      series[k].push_back(probes[k].surface(solver));
      if (!std::isfinite(series[k].back())) throw Error("the solution blew up at time {:.6g}", solver.time());
    }
    if (observer) observer->observe(sea);
    if (solver.time() >= domain.end_time) break;
    if (static_cast<double>(solver.steps()) > 2 * max_steps) {
      throw Error("the time step collapsed at time {:.6g}", solver.time());
    }
    solver.step_towards(domain.end_time);
  }

  Outcome outcome{.steps = solver.steps()};
  for (const auto& heights : series) {
    outcome.peaks.push_back(find_peak(times, heights, noise_share * largest_uplift_));
  }
  outcome.times = std::move(times);
  outcome.series = std::move(series);
  return outcome;
}

Outcome Simulator::run(std::size_t level, Point shift, Observer* observer) const {
  if (!std::isfinite(shift.x) || !std::isfinite(shift.y)) {
    throw InputError("the shift must be finite, not ({}, {})", shift.x, shift.y);
  }
  return scenario_.levels[level].precision == Precision::float32 ? solve<float>(level, shift, observer)
                                                                 : solve<double>(level, shift, observer);
}

}  // namespace shoal::tsunami
