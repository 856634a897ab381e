#include "hyperbolic/acoustics.hpp"

#include "hyperbolic/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "hyperbolic/acoustics.cpp"
#include <hwy/foreach_target.h>

#include "hyperbolic/kernel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::acoustics::HWY_NAMESPACE {

template <class V>
struct Acoustics {
  using Value = V;
  using State = std::array<V, 3>;
  using Cell = State;
  static constexpr int unknowns = 3;
  static constexpr std::array<int, 3> along_y{0, 2, 1};

  explicit Acoustics(double sound_speed) : c(sound_speed) {}
  static void derive(const State& state, Cell& cell) { cell = state; }
  static State reflected(const State& state) { return {state[0], -state[1], state[2]}; }

  V c;
};

template <class V>
struct ExactRiemann {
  using Triple = std::array<V, 3>;
  using Pair = std::array<V, 2>;
  struct Fan {
    Pair speed, strength;
  };

  // The flux (c^2 u, p) jumps by multiples of (-c, 1) and (c, 1).
  static void solve(const Acoustics<V>& sound, const Triple& left, const Triple& right, Fan& fan) {
    const V pressure = right[0] - left[0];
    const V velocity = sound.c * (right[1] - left[1]);
    fan = {{-sound.c, sound.c}, {0.5 * (pressure - velocity), 0.5 * (pressure + velocity)}};
  }
  static Triple flux(const Triple& left, const Triple& /*right*/, const Fan& fan, const Pair& leftward,
                     const Pair& /*drift*/) {
    const V c = fan.speed[1];
    return {c * (c * left[1] + leftward[1] - leftward[0]), left[0] + leftward[0] + leftward[1], 0};
  }
  static Triple source(const Fan& /*fan*/) { return {0, 0, 0}; }
};

hyperbolic::Kernel<double> make(double sound_speed) {
  return hyperbolic::HWY_NAMESPACE::make_kernel<Acoustics, ExactRiemann, double>(sound_speed);
}

}  // namespace shoal::acoustics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shoal::acoustics {

HWY_EXPORT(make);

hyperbolic::Kernel<double> kernel(double sound_speed) {
  return HWY_DYNAMIC_DISPATCH(make)(sound_speed);
}

}  // namespace shoal::acoustics
#endif
