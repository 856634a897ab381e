#include "surrogate/output_scale.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/portable_math.hpp"

namespace shoal::surrogate {

// Taking out the first value keeps a large offset from drowning the variation in round-off.
OutputScale::OutputScale(const Vector& values, double knee) : knee_(knee), origin_(warp(values.front())) {
  const auto [least, most] = std::ranges::minmax(values);
  unit_ = std::max(warp(most) - origin_, origin_ - warp(least));
  if (!std::isfinite(unit_)) throw InputError("values from {} to {} are too far apart to fit", least, most);
}

std::optional<double> OutputScale::knee_for(Vector values) {
  const auto [least, most] = std::ranges::minmax(values);
  for (double& value : values) value = std::abs(value);
  std::erase(values, 0);
  std::ranges::sort(values);
  if (values.size() < 8 || values.back() <= 100 * values[values.size() / 4]) return std::nullopt;
  // Values of one sign get their logarithm. Others need a stretch around zero on which they cross it.
  const double knee = least > 0 || most < 0 ? values.front() / 100 : values[values.size() / 10];
  return std::max(knee, 1e-200 * values.back());
}

double OutputScale::warp(double value) const {
  return knee_ > 0 ? portable::asinh(value / knee_) : value;
}

double OutputScale::unwarp(double warped) const {
  return std::clamp(knee_ * portable::sinh(warped), -1e300, 1e300);
}

double OutputScale::to_latent(double value) const {
  return (warp(value) - origin_) / unit_;
}

double OutputScale::slope(double latent) const {
  if (knee_ == 0) return unit_;
  const double value = std::abs(to_value(latent));
  const auto [less, more] = std::minmax(value, knee_);
  return unit_ * more * std::sqrt(1 + (less / more) * (less / more));
}

}  // namespace shoal::surrogate
