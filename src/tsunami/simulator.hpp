#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "hyperbolic/ranks.hpp"
#include "tsunami/observer.hpp"
#include "tsunami/peak.hpp"
#include "tsunami/placement.hpp"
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
  /// With several ranks, rank 0 runs one solve at a time while the others `follow`.
  Simulator(Scenario scenario, int threads, hyperbolic::Ranks& ranks = hyperbolic::single_rank());

  const Scenario& scenario() const { return scenario_; }

  /// The source's magnitude and uplift, and the sea's depth, in which a wrong unit shows.
  std::string describe_inputs() const;
  /// A sentence for each error that a level's cells or a gauge's place are known to bring.
  std::vector<std::string> notes(std::size_t level) const {
    return footprint_.notes(scenario_, scenario_.levels[level]);
  }

  /// Whether a shift moves much of the source out of the domain. `check_shift` then throws InputError.
  bool cuts_source(Point shift) const { return footprint_.is_cut(scenario_.domain, bathymetry_, shift); }
  void check_shift(Point shift) const { footprint_.check(scenario_, bathymetry_, shift); }

  Outcome run(std::size_t level, Point shift, Observer* observer = nullptr) const;

  /// Takes part in rank 0's runs of ADER-DG, until that calls `dismiss_followers`.
  void follow() const;
  void dismiss_followers() const;

  /// The mean height of the bed before the earthquake, in this rank's subcells of a level.
  const Raster& bed_of(std::size_t level) const;

 private:
  struct LevelBed {
    std::once_flag computed;
    std::optional<Raster> heights;
  };

  std::array<Ticks, 2> centres(std::size_t level) const;
  void check_size(std::size_t level) const;
  std::optional<std::size_t> level_with_land_at(Point p) const;
  std::string nearby_sea(Point p) const;
  void check_gauge(const Gauge& gauge) const;
  void check_duration() const;
  Raster load_uplift();
  hyperbolic::Ranks& ranks_of(std::size_t level) const;
  Outcome solve(std::size_t level, Point shift, bool observed, Observer* observer) const;

  Scenario scenario_;
  int threads_;
  hyperbolic::Ranks& ranks_;
  Relief bathymetry_;
  std::optional<Raster> uplift_;
  double largest_uplift_ = 0;
  std::optional<double> magnitude_;
  Footprint footprint_;
  mutable std::deque<LevelBed> beds_;
};

}  // namespace shoal::tsunami
