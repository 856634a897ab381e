#pragma once

#include <memory>
#include <mutex>

#include "surrogate/marginal_likelihood.hpp"
#include "surrogate/output_scale.hpp"
#include "surrogate/split_root.hpp"

namespace shoal::surrogate {

constexpr std::size_t max_points = 4096;

/// All that a search chose for some outputs. With the data, it fixes their predictions.
struct GroupChoice {
  std::vector<std::size_t> outputs;
  Vector knees;  ///< For each of those, as OutputScale takes it.
  Hyperparameters hyperparameters;
};

/// The outputs of a Gaussian process that share a kernel. Spans are indexed by all the process's outputs.
class KernelGroup {
 public:
  /// `columns` holds every output's values at the points; none that is chosen may be constant.
  KernelGroup(const Vectors& points, const Vectors& columns, GroupChoice choice);
  /// Searches for the choice's hyperparameters, of which only the family is given.
  static KernelGroup fit(const Vectors& points, const Vectors& columns, GroupChoice choice);

  void add_prediction(std::span<const double> x, std::span<double> sums, std::span<double> variances) const;
  void add_gradient(std::span<const double> x, std::span<const double> sens,
                    std::span<double> gradient) const;
  void add_slopes(std::span<const double> x, std::span<const double> direction, std::span<double> sums) const;

  const GroupChoice& choice() const { return choice_; }
  /// Per output of this group, and point.
  const Vectors& leave_one_out() const { return leave_one_out_; }
  /// The log density of the values, in their own units.
  double log_likelihood() const { return log_likelihood_; }

 private:
  /// It takes the square of the points in memory, so it is made only if a variance is asked for.
  struct InverseRoot {
    Vectors points;
    std::once_flag split_tried;
    std::optional<SplitRoot> split;
    std::once_flag made;
    Matrix upper;  ///< For the points that `split` cannot answer for.
  };

  double unexplained(const double* correlations) const;
  double latent(std::size_t k, const double* correlations) const;
  /// The derivative of an output by its latent value.
  double slope(std::size_t k, const double* correlations) const;

  GroupChoice choice_;
  Kernel kernel_;
  std::vector<OutputScale> scales_;
  Conditioned process_;
  Vectors leave_one_out_;
  double log_likelihood_;
  std::shared_ptr<InverseRoot> inverse_root_ = std::make_shared<InverseRoot>();
};

}  // namespace shoal::surrogate
