#pragma once

#include <span>

#include "surrogate/marginal_likelihood.hpp"
#include "surrogate/matern.hpp"

namespace shoal::surrogate {

/// Regression with a constant mean and a Matern 5/2 kernel that has a length scale per input and a
/// nugget, all chosen by marginal likelihood.
class GaussianProcess {
 public:
  static constexpr std::size_t max_points = 4096;
  /// Up to this many outputs get a kernel each. More share one, which keeps long outputs cheap.
  static constexpr std::size_t max_separate_kernels = 8;

  /// `values[i]` holds every output at `points[i]`. All must be finite, and there must be a point.
  GaussianProcess(const Vectors& points, const Vectors& values);

  std::size_t outputs() const { return means_.size(); }
  /// Adds the predicted mean at `x` to `sums`.
  void add_prediction(std::span<const double> x, std::span<double> sums) const;
  /// Per output and training point: the value, less what the other points predict for it.
  const Vectors& leave_one_out() const { return leave_one_out_; }

 private:
  struct Group {
    Matern kernel;
    std::vector<std::size_t> outputs;
    Vectors weights;
  };

  void fit(const Vectors& points, const Vectors& values, const std::vector<std::size_t>& outputs);

  Vector means_;
  std::vector<Group> groups_;
  Vectors leave_one_out_;
};

}  // namespace shoal::surrogate
