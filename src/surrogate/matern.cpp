#include "surrogate/matern.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "surrogate/matern.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace shoal::surrogate::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void correlate_lanes(const double* x, const Vector& stretches, const double* coordinates, std::size_t first,
                     std::size_t size, double* correlations, double* slopes) {
  const hn::CappedTag<double, 8> d;
  const auto one = hn::Set(d, 1.0);
  const auto third = hn::Set(d, 1.0 / 3);
  // Two short loops overlap better than one long chain of dependent operations.
  for (std::size_t i = first; i < size; i += hn::Lanes(d)) {
    auto squared = hn::Zero(d);
    for (std::size_t axis = 0; axis < stretches.size(); ++axis) {
      const auto gap =
          hn::Sub(hn::LoadU(d, coordinates + axis * size + i), hn::Set(d, x[axis] * stretches[axis]));
      squared = hn::MulAdd(gap, gap, squared);
    }
    // Beyond this the correlation is zero for every purpose, and products would turn subnormal.
    hn::StoreU(hn::Min(hn::Sqrt(squared), hn::Set(d, 100.0)), d, correlations + i);
  }
  for (std::size_t i = first; i < size; i += hn::Lanes(d)) {
    const auto s = hn::LoadU(d, correlations + i);
    const auto decay = hn::Exp(d, hn::Neg(s));
    hn::StoreU(hn::Mul(hn::MulAdd(hn::MulAdd(s, third, one), s, one), decay), d, correlations + i);
    if (slopes) hn::StoreU(hn::Mul(hn::MulAdd(s, third, third), decay), d, slopes + i);
  }
}

}  // namespace shoal::surrogate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shoal::surrogate {
namespace {

constexpr std::size_t widest_vector = 8;

}  // namespace

HWY_EXPORT(correlate_lanes);

Matern::Matern(const Vectors& points, const Vector& length_scales)
    : padded_size_((points.size() + widest_vector - 1) / widest_vector * widest_vector),
      coordinates_(length_scales.size() * padded_size_) {
  for (std::size_t axis = 0; axis < length_scales.size(); ++axis) {
    stretches_.push_back(std::sqrt(5.0) / length_scales[axis]);
    for (std::size_t i = 0; i < points.size(); ++i) {
      coordinates_[axis * padded_size_ + i] = points[i][axis] * stretches_[axis];
    }
  }
}

void Matern::correlate(std::span<const double> x, std::size_t first, double* correlations,
                       double* slopes) const {
  HWY_DYNAMIC_DISPATCH(correlate_lanes)
  (x.data(), stretches_, coordinates_.data(), first - first % widest_vector, padded_size_, correlations,
   slopes);
}

}  // namespace shoal::surrogate
#endif
