#pragma once

#include <array>
#include <optional>

#include "explore/output_sample.hpp"
#include "explore/solver.hpp"

namespace shoal::explore {

enum class Sampling { quasi_random, random, multilevel };
/// In the problem file's words, and in the order of the enumeration.
inline constexpr std::array<std::string_view, 3> sampling_names{"qmc", "mc", "mlmc"};

struct PropagationPlan {
  Sampling sampling = Sampling::quasi_random;
  Sizes levels{0};      ///< Coarsest first. Only multilevel sampling has several.
  std::size_t samples;  ///< Of each term, before the tolerances ask for more.
  /// Per output, for half the width of the mean's interval; infinite for none. May be empty.
  Vector tolerances;
  Vector costs;  ///< Of a solve on each of the levels, in any unit. If empty, the first samples are timed.
  std::size_t max_solves = 1'000'000;
  std::uint64_t seed = 0;
};

struct Propagation {
  std::vector<std::vector<Term>> outputs;
  std::size_t replicates = 0;  ///< As OutputSample takes it.
  Vector costs;                ///< That the numbers of samples were chosen by.
  bool meets_tolerances = false;

  OutputSample sample(std::size_t output, bool bounds_failures = true) const {
    return {outputs[output], replicates, bounds_failures};
  }
};

/// Samples until the tolerances are met, or `max_solves` is. A sample's point and seed depend only on its
/// level and its number, so a study that decides otherwise still finds its solves in the log.
Propagation propagate(Solver& solver, const PropagationPlan& plan);

/// How far the finest level's mean is likely to lie from that of an exact model, judged by how the last
/// corrections shrink. Nothing for a single term.
std::optional<double> remaining_bias(const std::vector<Term>& terms);

/// The cost of plain Monte Carlo on the finest level for the same tolerances, over that of this sample.
double saving(const Propagation& result, const Vector& tolerances, const Vector& costs);

}  // namespace shoal::explore
