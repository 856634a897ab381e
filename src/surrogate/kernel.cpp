#include "surrogate/kernel.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "core/error.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "surrogate/kernel.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shoal::surrogate::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<double, block / 2> d;
using Lanes = hn::Vec<decltype(d)>;

/// a + b x. Not MulAdd, which rounds once on some targets and twice on others.
HWY_INLINE Lanes line(Lanes a, Lanes b, Lanes x) {
  return hn::Add(a, hn::Mul(b, x));
}

HWY_INLINE Lanes line(double a, double b, Lanes x) {
  return line(hn::Set(d, a), hn::Set(d, b), x);
}

/// exp(-x) for x from 0 to 700, as a power of two times Taylor's series. Highway's Exp uses MulAdd.
HWY_INLINE Lanes decay_of(Lanes x) {
  constexpr double rounder = 0x1.8p52 + 1023;  // Adding it leaves a whole, biased exponent in the low bits.
  constexpr double ln2_head = 0x1.62e42feep-1;
  constexpr double ln2_tail = 0x1.a39ef35793c76p-33;
  const Lanes biased = line(rounder, -std::numbers::log2e, x);
  const Lanes halvings = hn::Sub(hn::Set(d, rounder), biased);
  const Lanes r = line(hn::Sub(hn::Mul(halvings, hn::Set(d, ln2_head)), x), hn::Set(d, ln2_tail), halvings);
  const Lanes r2 = hn::Mul(r, r);
  const Lanes r4 = hn::Mul(r2, r2);
  const Lanes low = line(line(1.0 / 2, 1.0 / 6, r), line(1.0 / 24, 1.0 / 120, r), r2);
  const Lanes middle = line(line(1.0 / 720, 1.0 / 5040, r), line(1.0 / 40320, 1.0 / 362880, r), r2);
  const Lanes high = line(line(1.0 / 3628800, 1.0 / 39916800, r), hn::Set(d, 1.0 / 479001600), r2);
  const Lanes series = hn::Add(hn::Set(d, 1.0), line(r, line(low, line(middle, high, r4), r4), r2));
  const hn::RebindToUnsigned<decltype(d)> bits;
  return hn::Mul(series, hn::BitCast(d, hn::ShiftLeft<52>(hn::BitCast(bits, biased))));
}

void correlate_lanes(Family family, const double* x, const Vector& stretches, const Matrix& coordinates,
                     std::size_t first, double* correlations, double* slopes) {
  const std::size_t size = coordinates.rows();
  // Two short loops overlap better than one long chain of dependent operations.
  for (std::size_t i = first; i < size; i += hn::Lanes(d)) {
    Lanes squared = hn::Zero(d);
    for (std::size_t axis = 0; axis < stretches.size(); ++axis) {
      const Lanes gap =
          hn::Sub(hn::Load(d, coordinates.column(axis) + i), hn::Set(d, x[axis] * stretches[axis]));
      squared = line(squared, gap, gap);
    }
    // Beyond this the correlation is zero for every purpose, and products would turn subnormal.
    const Lanes exponent = hn::Min(family == Family::rbf ? squared : hn::Sqrt(squared), hn::Set(d, 100.0));
    hn::StoreU(exponent, d, correlations + i);
  }
  for (std::size_t i = first; i < size; i += hn::Lanes(d)) {
    const Lanes s = hn::LoadU(d, correlations + i);
    const Lanes decay = decay_of(s);
    Lanes value = hn::Set(d, 1.0);
    Lanes slope = hn::Set(d, 2.0);
    if (family == Family::matern52) {
      value = line(value, line(1.0, 1.0 / 3, s), s);
      slope = line(1.0 / 3, 1.0 / 3, s);
    } else if (family == Family::matern32) {
      slope = value;
      value = hn::Add(value, s);
    }
    hn::StoreU(hn::Mul(value, decay), d, correlations + i);
    if (slopes) hn::StoreU(hn::Mul(slope, decay), d, slopes + i);
  }
}

}  // namespace shoal::surrogate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shoal::surrogate {

HWY_EXPORT(correlate_lanes);

Family family_named(std::string_view name) {
  const auto* found = std::ranges::find(family_names, name);
  if (found == family_names.end()) {
    throw InputError("there is no kernel \"{:.40}\"; the kernels are {}", name,
                     fmt::join(family_names, ", "));
  }
  return static_cast<Family>(found - family_names.begin());
}

Kernel::Kernel(Family family, const Vectors& points, const Vector& length_scales)
    : family_(family), size_(points.size()), coordinates_(points.size(), length_scales.size()) {
  const double squared_unit = family == Family::rbf ? 0.5 : family == Family::matern32 ? 3 : 5;
  for (std::size_t axis = 0; axis < length_scales.size(); ++axis) {
    stretches_.push_back(std::sqrt(squared_unit) / length_scales[axis]);
    for (std::size_t i = 0; i < size_; ++i) coordinates_(i, axis) = points[i][axis] * stretches_[axis];
  }
}

void Kernel::correlate(std::span<const double> x, std::size_t first, double* correlations,
                       double* slopes) const {
  HWY_DYNAMIC_DISPATCH(correlate_lanes)
  (family_, x.data(), stretches_, coordinates_, first - first % block, correlations, slopes);
  std::fill(correlations + size_, correlations + padded_size(), 0);
  if (slopes) std::fill(slopes + size_, slopes + padded_size(), 0);
}

}  // namespace shoal::surrogate
#endif
