// Highway includes this file once for each SIMD target.
#if defined(SHOAL_HYPERBOLIC_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_HYPERBOLIC_LANES
#undef SHOAL_HYPERBOLIC_LANES
#else
#define SHOAL_HYPERBOLIC_LANES
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "hyperbolic/tiles.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::hyperbolic::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A vector of independent numbers that reads like one number. Pointwise physics uses nothing but
/// what is here, so it names no instruction set. Each operation rounds alike on every target,
/// but for `mul_add`, which is fused where the CPU can.
template <class T>
struct Lanes {
  using Scalar = T;
  using Tag = hn::CappedTag<T, tile_side>;
  static constexpr int count = static_cast<int>(hn::MaxLanes(Tag()));

  /// A truth value for each lane.
  struct Mask {
    decltype(hn::FirstN(Tag(), 0)) raw;
  };

  Lanes() = default;
  HWY_INLINE Lanes(double value) : raw(hn::Set(Tag(), static_cast<T>(value))) {}
  HWY_INLINE Lanes(hn::Vec<Tag> vector) : raw(vector) {}

  static HWY_INLINE Mask first(int lanes) { return {hn::FirstN(Tag(), std::min(lanes, int{count}))}; }
  static HWY_INLINE Lanes load(const T* aligned) { return hn::Load(Tag(), aligned); }
  static HWY_INLINE Lanes load_unaligned(const T* values) { return hn::LoadU(Tag(), values); }
  static HWY_INLINE Lanes counting() { return hn::Iota(Tag(), 0); }
  HWY_INLINE void store(T* aligned) const { hn::Store(raw, Tag(), aligned); }
  HWY_INLINE T largest() const { return hn::GetLane(hn::MaxOfLanes(Tag(), raw)); }

  hn::Vec<Tag> raw;
};

// These are plain functions, so that a number converts to Lanes. As friends inside the class, g++
// would compile them without the target's instructions.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
// clang-format off
#define SHOAL_LANE_OPERATIONS(V)                                                                 \
  HWY_INLINE V operator+(V a, V b) { return hn::Add(a.raw, b.raw); }                             \
  HWY_INLINE V operator-(V a, V b) { return hn::Sub(a.raw, b.raw); }                             \
  HWY_INLINE V operator*(V a, V b) { return hn::Mul(a.raw, b.raw); }                             \
  HWY_INLINE V operator/(V a, V b) { return hn::Div(a.raw, b.raw); }                             \
  HWY_INLINE V operator-(V a) { return hn::Neg(a.raw); }                                         \
  HWY_INLINE V mul_add(V a, V b, V c) { return hn::MulAdd(a.raw, b.raw, c.raw); }                \
  HWY_INLINE V min(V a, V b) { return hn::Min(a.raw, b.raw); }                                   \
  HWY_INLINE V max(V a, V b) { return hn::Max(a.raw, b.raw); }                                   \
  HWY_INLINE V clamp(V a, V low, V high) { return min(max(a, low), high); }                      \
  HWY_INLINE V abs(V a) { return hn::Abs(a.raw); }                                               \
  HWY_INLINE V sqrt(V a) { return hn::Sqrt(a.raw); }                                             \
  HWY_INLINE V copysign(V size, V sign) { return hn::CopySign(size.raw, sign.raw); }             \
  HWY_INLINE V::Mask operator<(V a, V b) { return {hn::Lt(a.raw, b.raw)}; }                      \
  HWY_INLINE V::Mask operator==(V a, V b) { return {hn::Eq(a.raw, b.raw)}; }                     \
  HWY_INLINE V::Mask operator>(V a, V b) { return b < a; }                                       \
  HWY_INLINE V::Mask operator&(V::Mask a, V::Mask b) { return {hn::And(a.raw, b.raw)}; }         \
  HWY_INLINE V::Mask operator|(V::Mask a, V::Mask b) { return {hn::Or(a.raw, b.raw)}; }          \
  HWY_INLINE V::Mask operator!(V::Mask a) { return {hn::Not(a.raw)}; }                           \
  HWY_INLINE bool all(V::Mask a) { return hn::AllTrue(V::Tag(), a.raw); }                        \
  HWY_INLINE bool any(V::Mask a) { return !hn::AllFalse(V::Tag(), a.raw); }                      \
  HWY_INLINE V select(V::Mask a, V yes, V no) { return hn::IfThenElse(a.raw, yes.raw, no.raw); } \
  HWY_INLINE V only_if(V::Mask a, V yes) { return hn::IfThenElseZero(a.raw, yes.raw); }
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)
SHOAL_LANE_OPERATIONS(Lanes<float>)
SHOAL_LANE_OPERATIONS(Lanes<double>)
#undef SHOAL_LANE_OPERATIONS

/// Transposes a square of vectors. Each pass separates even from odd lanes, which rotates the bits
/// of a number's place in the square by one.
template <class V>
HWY_INLINE void transpose([[maybe_unused]] std::array<V, V::count>& square) {
#if HWY_TARGET != HWY_SCALAR
  const typename V::Tag tag;
#pragma GCC unroll 4
  for (int pass = 1; pass < V::count; pass *= 2) {
    const std::array<V, V::count> old = square;
#pragma GCC unroll 8
    for (int k = 0; k < V::count / 2; ++k) {
      square[k] = hn::ConcatEven(tag, old[2 * k + 1].raw, old[2 * k].raw);
      square[k + V::count / 2] = hn::ConcatOdd(tag, old[2 * k + 1].raw, old[2 * k].raw);
    }
  }
#endif
}

}  // namespace shoal::hyperbolic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
