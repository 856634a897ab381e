#pragma once

#include <map>
#include <optional>

#include "core/random.hpp"
#include "explore/trial.hpp"

namespace shoal::explore {

/// Differential evolution without generations: current-to-pbest/1 with an archive, whose step and crossover
/// rate follow their successes (JADE, Zhang and Sanderson, 2009). Trial i competes with member i modulo the
/// size whenever it ends, so no solve waits for another, and a search resumes by being told its log.
/// A population that has collapsed starts again.
class Evolution {
 public:
  static std::size_t size_for(std::size_t dimensions);

  explicit Evolution(std::size_t dimensions) : members_(size_for(dimensions)) {}

  /// Nothing if that trial's member awaits a point of the design.
  std::optional<Vector> propose(std::size_t index, bool is_noisy, RandomStream random);
  void tell(const Trial& trial);

 private:
  struct Member {
    Vector point;  // Empty until it has one.
    double mean = std::numeric_limits<double>::infinity();
    double solves = 0;
  };

  struct Rates {
    double step = 0.5;
    double crossover = 0.7;
  };

  void learn(const Rates& winner);
  bool has_collapsed() const;

  std::vector<Member> members_;
  Vectors archive_;
  std::size_t replaced_ = 0;
  Rates typical_;
  double mean_step_ = 0.5;
  double mean_squared_step_ = 0.25;
  std::map<std::size_t, Rates> running_;
};

}  // namespace shoal::explore
