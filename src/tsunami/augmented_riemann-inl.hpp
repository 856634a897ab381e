// Highway includes this file once for each SIMD target.
#if defined(SHOAL_TSUNAMI_AUGMENTED_RIEMANN) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_TSUNAMI_AUGMENTED_RIEMANN
#undef SHOAL_TSUNAMI_AUGMENTED_RIEMANN
#else
#define SHOAL_TSUNAMI_AUGMENTED_RIEMANN
#endif

#include <array>

#include "tsunami/shallow_water-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::tsunami::HWY_NAMESPACE {

/// The augmented Riemann solver of George (2008, J. Comput. Phys. 227, 3089).
///
/// The jump in (h, hu, momentum flux, bed) is split into a stationary wave that carries the step in
/// the bed, two gravity waves (1, s, s^2, 0) at Einfeldt's speeds, and a corrector (0, 0, 1, 0). A
/// shear wave carries the transverse velocity. The stationary wave is subtracted on paper, which
/// leaves the jump in the surface: a lake at rest gives exact zeros, and float loses no digits.
///
/// A branch skips only work that would change no lane, so results do not depend on a vector's width.
template <class V>
struct AugmentedRiemann {
  using Cell = typename ShallowWater<V>::Cell;
  using Mask = typename V::Mask;
  using Waves = std::array<V, 3>;  ///< Slow, shear and fast.
  using Flux = std::array<V, 3>;

  struct Fan {
    Waves speed, strength;
    V momentum_flux;  ///< The left cell's hu^2, and the corrector if it goes left.
    V pressure;       ///< g h times the jump in the surface.
    V half_step;      ///< g / 2 times the step in the bed.
    Mask open;        ///< Whether water may cross.
  };

  static HWY_INLINE void solve(const ShallowWater<V>& water, const Cell& left, const Cell& right, Fan& fan) {
    const Mask subcritical = left.subcritical & right.subcritical;
    if (HWY_LIKELY(all(subcritical))) return split<true>(water, left, right, subcritical, fan);
    split<false>(water, left, right, subcritical, fan);
    close_at_shores(left, right, fan);
  }

  static HWY_INLINE Flux flux(const Cell& left, const Cell& right, Fan& fan, const Waves& leftward,
                              const Waves& drift) {
    // The step in the bed bears the depth of half a time step later, shared by both cells. With the
    // old depth, the scheme would be only first order on a slope.
    const V relief = fan.half_step * (drift[0] + drift[2]);
    fan.pressure = fan.pressure - (relief + relief);
    const V carried = left.hu + leftward[0];
    return {only_if(fan.open, carried + leftward[2]),
            (fan.momentum_flux - relief) + (fan.speed[0] * leftward[0] + fan.speed[2] * leftward[2]),
            carried * left.v + leftward[1] + leftward[2] * right.v};
  }

  static HWY_INLINE Flux source(const Fan& fan) { return {0, fan.pressure, 0}; }

 private:
  template <bool all_subcritical>
  static HWY_INLINE void split(const ShallowWater<V>& water, const Cell& left, const Cell& right,
                               Mask subcritical, Fan& fan) {
    const V mean_h = 0.5 * (left.h + right.h);
    const V mean_c2 = water.gravity * mean_h;
    const V roe_u = (left.c * left.u + right.c * right.u) / (left.c + right.c);
    const V roe_c = sqrt(mean_c2);
    V slow = min(left.u - left.c, roe_u - roe_c);
    V fast = max(right.u + right.c, roe_u + roe_c);
    V surface_jump = right.surface - left.surface;
    if constexpr (!all_subcritical) {
      // Water that runs onto a dry bed is not pushed back by it, and its front moves at u + 2c,
      // with c from the depth above that bed.
      surface_jump = select(right.wet, surface_jump, min(surface_jump, 0));
      surface_jump = select(left.wet, surface_jump, max(surface_jump, 0));
      const V front = 2 * sqrt(water.gravity * min(abs(surface_jump), max(left.h, right.h)));
      slow = select(left.wet, slow, min(slow, right.u - front));
      fast = select(right.wet, fast, max(fast, left.u + front));
    }

    // How moving water makes the stationary wave differ from a level surface.
    const V h_jump = right.h - left.h;
    const V bed_jump = surface_jump - h_jump;
    const V mean_u = 0.5 * (left.u + right.u);
    const V mean_u2 = mean_u * mean_u;
    const V u_product = left.u * right.u;
    V response = bed_jump / (mean_u2 - mean_c2);
    if constexpr (!all_subcritical) {
      // Near a sonic point or a shore there is no such steady state.
      const Mask supercritical = (u_product > 0) & (abs(left.u) > 1.01 * left.c) &
                                 (abs(right.u) > 1.01 * right.c) & (mean_u2 > 1.01 * mean_c2);
      response = only_if(subcritical | supercritical, response);
    }
    // The depth that presses on the step lies between the depths on its two sides.
    const V leeway = 0.5 * abs(h_jump * bed_jump);
    const V bend = clamp(mean_h * response * (max(u_product, 0) - mean_u2), -leeway, leeway);
    const V pressure = mean_c2 * surface_jump + water.gravity * bend;

    const V hu_jump = right.hu - left.hu;
    const auto [slow_h, fast_h] =
        depth_jumps(left, right, slow, fast, surface_jump - response * mean_u2, hu_jump);
    const V slow_wave = slow * slow_h;
    const V fast_wave = fast * fast_h;
    const V advected = left.hu * left.u;
    const V corrector = (right.hu * right.u - advected) + pressure - (slow * slow_wave + fast * fast_wave);
    const V middle_hu = left.hu + slow_wave;
    fan.strength[1] = middle_hu * (right.v - left.v);
    fan.strength[0] = slow_wave;
    fan.strength[2] = fast_wave;
    fan.speed[0] = slow;
    fan.speed[1] = copysign(roe_u, middle_hu);
    fan.speed[2] = fast;
    fan.momentum_flux = advected + only_if(slow + fast < 0, corrector);
    fan.pressure = pressure;
    fan.half_step = 0.5 * water.gravity * bed_jump;
    fan.open = subcritical;
  }

  /// The jumps in depth across the two gravity waves, where `h_jump` is their sum. The stationary
  /// wave gives way as far as needed to leave no negative depth between them.
  static HWY_INLINE std::array<V, 2> depth_jumps(const Cell& left, const Cell& right, V slow, V fast,
                                                 V h_jump, V hu_jump) {
    const V spread = fast - slow;
    const V inverse = 1 / spread;
    const V slow_h = (fast * h_jump - hu_jump) * inverse;
    const V fast_h = (hu_jump - slow * h_jump) * inverse;
    const Mask negative = (left.h + slow_h < 0) | (fast_h > right.h);
    if (HWY_LIKELY(!any(negative))) return {slow_h, fast_h};

    const Mask mend = negative & (slow < 0) & (fast > 0);
    const V bounded = clamp(h_jump, (hu_jump - left.h * spread) / fast, (hu_jump - right.h * spread) / slow);
    return {select(mend, (fast * bounded - hu_jump) * inverse, slow_h),
            select(mend, (hu_jump - slow * bounded) * inverse, fast_h)};
  }

  /// Whether the water of a cell, piled up by its discharge towards a dry neighbour, tops that bed.
  static HWY_INLINE Mask floods(const Cell& cell, V discharge, const Cell& shore) {
    return cell.wet & (max(discharge, 0) > (shore.surface - cell.surface) * cell.c);
  }

  /// A dry bed that the water cannot top is a wall, where the water meets its mirror image.
  static HWY_INLINE void close_at_shores(const Cell& left, const Cell& right, Fan& fan) {
    const Mask open = (left.wet & right.wet) | floods(left, left.hu, right) | floods(right, -right.hu, left);
    const V slow = only_if(left.wet, min(left.u, 0) - left.c);
    const V fast = only_if(right.wet, max(right.u, 0) + right.c);
    const V advected = left.hu * left.u;
    const V pressure = (advected - slow * left.hu) + (fast - right.u) * right.hu;
    fan.speed[0] = select(open, fan.speed[0], slow);
    fan.speed[1] = only_if(open, fan.speed[1]);
    fan.speed[2] = select(open, fan.speed[2], fast);
    fan.strength[0] = select(open, fan.strength[0], -left.hu);
    fan.strength[1] = only_if(open, fan.strength[1]);
    fan.strength[2] = select(open, fan.strength[2], right.hu);
    fan.momentum_flux = select(open, fan.momentum_flux, advected);
    fan.pressure = select(open, fan.pressure, pressure);
    fan.half_step = only_if(left.wet & right.wet, fan.half_step);
    fan.open = open;
  }
};

}  // namespace shoal::tsunami::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
