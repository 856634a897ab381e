#pragma once

#include <memory>

#include "hyperbolic/ranks.hpp"
#include "hyperbolic/tiles.hpp"
#include "tsunami/observer.hpp"
#include "tsunami/scenario.hpp"

namespace shoal::tsunami {

/// The sea under either scheme, on the grid of a level's subcells. As a Sea it reads this rank's rows.
class Solution : public Sea {
 public:
  virtual void step_towards(double end_time) = 0;
  virtual long steps() const = 0;
  virtual double at(int i, int j, Field field) const = 0;
  virtual void read_bed(std::span<double> cells) const = 0;
};

/// An earthquake under a sea at rest.
struct Event {
  const Domain& domain;
  const Level& level;
  const Raster& bed_before;  ///< The mean in each subcell of this rank's rows.
  const Raster& uplift;
  double largest_uplift;
  Point shift;
};

/// Water sleeps until it is disturbed by this share of the largest uplift.
inline constexpr double wake_share = 1e-5;

std::array<Ticks, 2> subcell_centres(const Domain& domain, const Level& level);

/// The rows of subcells that a rank holds.
hyperbolic::Range subcell_rows(const Level& level, int rank, int ranks);

/// Only ADER-DG is shared among ranks.
std::unique_ptr<Solution> start_solution(const Event& event, int threads, hyperbolic::Ranks& ranks);

}  // namespace shoal::tsunami
