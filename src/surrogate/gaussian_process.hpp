#pragma once

#include "surrogate/kernel_group.hpp"

namespace shoal::surrogate {

struct FitOptions {
  Family family = Family::matern52;
  bool shared_kernel = false;  ///< Even for a few outputs.
};

/// Regression with a constant mean and a kernel that has a length scale per input and a nugget, all chosen
/// by marginal likelihood. An output that spans orders of magnitude is fitted on a logarithmic scale if
/// that predicts it better. Fits and predictions have the same bits on every CPU.
class GaussianProcess {
 public:
  static constexpr std::size_t max_points = surrogate::max_points;
  /// Up to this many outputs get a kernel each. More share one, which keeps long outputs cheap.
  static constexpr std::size_t max_separate_kernels = 8;

  /// `values[i]` holds every output at `points[i]`. All must be finite, and there must be a point.
  GaussianProcess(const Vectors& points, const Vectors& values, const FitOptions& options = {});
  /// Repeats a fit without its search. Throws InputError unless the choices suit the data.
  static GaussianProcess restore(const Vectors& points, const Vectors& values,
                                 const std::vector<GroupChoice>& choices);

  std::size_t outputs() const { return constants_.size(); }
  /// Adds the prediction at `x` to `sums`. If given, `variances` gets those of a new value about each
  /// prediction, noise included.
  void add_prediction(std::span<const double> x, std::span<double> sums,
                      std::span<double> variances = {}) const;
  /// Adds the gradient of the sum of sens[k] times prediction k.
  void add_gradient(std::span<const double> x, std::span<const double> sens,
                    std::span<double> gradient) const;
  /// Adds each prediction's derivative along a direction.
  void add_slopes(std::span<const double> x, std::span<const double> direction, std::span<double> sums) const;

  /// Per output and training point: the value, less what the other points predict for it.
  const Vectors& leave_one_out() const { return leave_one_out_; }
  /// The log marginal likelihood of the outputs that vary, in their own units.
  double log_likelihood() const;
  const std::vector<KernelGroup>& groups() const { return groups_; }

 private:
  explicit GaussianProcess(const Vectors& values);
  void add(KernelGroup group);

  Vector constants_;  // Zero for an output that varies.
  std::vector<KernelGroup> groups_;
  Vectors leave_one_out_;
};

}  // namespace shoal::surrogate
