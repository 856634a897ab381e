#pragma once

#include <optional>

#include "core/vectors.hpp"

namespace shoal::surrogate {

/// Maps an output's values to those that the process fits, which lie between -1 and 1.
class OutputScale {
 public:
  /// The values must not all be equal. With a `knee` above zero they first go through asinh(value / knee),
  /// which is a logarithm for large values of either sign.
  OutputScale(const Vector& values, double knee);

  /// A knee to try, if the values span orders of magnitude.
  static std::optional<double> knee_for(Vector values);

  double knee() const { return knee_; }
  double to_latent(double value) const;
  double to_value(double latent) const {
    const double warped = origin_ + unit_ * latent;
    return knee_ > 0 ? unwarp(warped) : warped;
  }
  /// The derivative of `to_value`.
  double slope(double latent) const;

 private:
  double warp(double value) const;
  double unwarp(double warped) const;

  double knee_;
  double origin_;
  double unit_ = 0;
};

}  // namespace shoal::surrogate
