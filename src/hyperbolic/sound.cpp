#include "hyperbolic/systems.hpp"
#include "hyperbolic/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "hyperbolic/sound.cpp"
#include <hwy/foreach_target.h>

#include "hyperbolic/dg_kernel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::hyperbolic::HWY_NAMESPACE {

template <class V>
struct Sound {
  using Value = V;
  using State = std::array<V, 3>;
  static constexpr int unknowns = 3;
  static constexpr std::array<int, 3> along_y{0, 2, 1};

  HWY_INLINE explicit Sound(const Medium& medium)
      : c(medium.sound_speed), stiffness(medium.density * c * c), volume(1 / medium.density) {}

  HWY_INLINE State flux(const State& q) const { return {stiffness * q[1], volume * q[0], 0}; }
  HWY_INLINE std::array<V, 2> speeds(const State& /*q*/) const { return {-c, c}; }
  static HWY_INLINE std::array<V, 1> observed(const State& q) { return {q[0]}; }
  static HWY_INLINE State reflected(const State& q) { return {q[0], -q[1], q[2]}; }

  V c, stiffness, volume;
};

DgKernels sound_kernels(const Medium& medium) {
  return make_dg_kernels<Sound>(medium);
}

}  // namespace shoal::hyperbolic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shoal::hyperbolic {

HWY_EXPORT(sound_kernels);

DgKernels acoustic_equations(const Medium& medium) {
  return HWY_DYNAMIC_DISPATCH(sound_kernels)(medium);
}

}  // namespace shoal::hyperbolic
#endif
