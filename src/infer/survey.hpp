#pragma once

#include "infer/climb.hpp"
#include "infer/explorer.hpp"

namespace shoal::infer {

/// Searches one stage's density for the peaks that may hold a share of the posterior.
class Survey {
 public:
  /// Thrown when level 0 is the finest, and the search would take most of what max_solves leaves for draws.
  struct OutOfSolves {};

  struct Summit {
    Peak peak;
    std::size_t finders = 0;  ///< How many of the climbs from the prior ended here.
  };

  /// `shape` is the covariance of some mode. The target must outlive the survey.
  Survey(const Target& target, Covariance shape, Workshop& shop);

  /// Climbs from these points, and returns the peaks that they reach. Each counts for that many finders.
  std::vector<Peak> climb_from(const Vectors& starts, std::size_t finders = 0);
  /// Climbs from a Latin hypercube over the prior.
  void scout(std::size_t count);

  /// Those that matter, with a valley between each and its nearest; the highest first.
  const std::vector<Summit>& summits() const { return summits_; }
  /// Whether it is high or wide enough, beside the best so far.
  bool matters(const Peak& peak) const;
  /// Whether no valley lies between the peak and the nearest point of the sample.
  bool reaches(const Peak& peak, const Vectors& sample);
  /// Whether every chain went to and fro among all the summits. `spread` is that of all their points.
  bool is_toured_by(const std::vector<Vectors>& paths, const Covariance& spread) const;
  Covariance covariance_at(const Peak& peak) const;
  /// Throws unless that many more solves of level 0 are affordable.
  void afford(std::size_t solves) const;

 private:
  StreamKey fresh_key();
  Vector heights(const Vectors& points);
  bool is_joined(const Peak& peak, const Vector& other);
  Vectors summit_points() const;
  void enter(std::vector<Peak> peaks, std::size_t finders);

  const Target& target_;
  Covariance shape_;
  Workshop& shop_;
  std::vector<Summit> summits_;
  double highest_ = -infinity;
  double heaviest_ = -infinity;
};

}  // namespace shoal::infer
