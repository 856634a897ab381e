#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "tsunami/observer.hpp"
#include "tsunami/peak.hpp"
#include "tsunami/scenario.hpp"

namespace shoal::tsunami {

struct Outcome {
  std::vector<Peak> peaks;  ///< One for each gauge.
  long steps;
  std::vector<double> times;                ///< 0, and the end of each step.
  std::vector<std::vector<double>> series;  ///< For each gauge, the surface at those times.
};

/// A scenario with its data loaded, ready to be run for any shift of the source, from any thread.
class Simulator {
 public:
  /// Checks the data against every level before it computes anything costly. Throws InputError.
  Simulator(Scenario scenario, int threads);

  const Scenario& scenario() const { return scenario_; }

  Outcome run(std::size_t level, Point shift, Observer* observer = nullptr) const;

  /// The mean height of the bed in each of a level's cells, before the earthquake.
  const Raster& bed_of(std::size_t level) const;

 private:
  struct LevelBed {
    std::once_flag computed;
    std::optional<Raster> heights;
  };

  std::array<Ticks, 2> centres(std::size_t level) const;
  void check_gauge(const Gauge& gauge) const;
  void check_duration() const;
  template <class T>
  Outcome solve(std::size_t level, Point shift, Observer* observer) const;

  Scenario scenario_;
  int threads_;
  Relief bathymetry_;
  std::optional<Raster> uplift_;
  double largest_uplift_ = 0;
  mutable std::deque<LevelBed> beds_;
};

}  // namespace shoal::tsunami
