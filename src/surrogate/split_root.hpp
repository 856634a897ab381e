#pragma once

#include <optional>

#include "surrogate/marginal_likelihood.hpp"

namespace shoal::surrogate {

/// The inverse Cholesky factor of a noisy fit in about half the bytes, since reading it is what a variance
/// costs. A few pivots, the head, explain nearly all of the signal and need doubles. What they leave is
/// close to the noise alone and so well conditioned that floats do for its factor, the tail.
class SplitRoot {
 public:
  /// The floats change no variance by more than this share, and so no sd by more than half of it.
  static constexpr double tolerance = 2e-3;

  /// Nothing unless a short head leaves a well-conditioned tail.
  static std::optional<SplitRoot> make(Vectors points, const Hyperparameters& hyperparameters);

  /// The share of the signal's variance that the data leave at a point with these correlations. Nothing if
  /// the bound on the floats' round-off exceeds the tolerance there.
  std::optional<double> unexplained(const double* correlations) const;

 private:
  /// Two cache lines of one column.
  template <class T>
  struct alignas(64) Strip : std::array<T, 128 / sizeof(T)> {};

  void pack_head(const Matrix& factor, const Matrix& inverse_root);
  void pack_tail(const Matrix& inverse_root);

  std::size_t size_ = 0;
  double nugget_ = 0;
  Sizes pivots_;  // Point j was swapped with point pivots_[j].
  std::vector<Strip<double>> head_;
  std::vector<Strip<float>> tail_;
  double error_gain_ = 0;  // Bounds the error of the tail's image, per unit length of its argument.
};

}  // namespace shoal::surrogate
