#include "hyperbolic/forced_burgers.hpp"

#include "hyperbolic/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "hyperbolic/forced_burgers.cpp"
#include <hwy/foreach_target.h>

#include "hyperbolic/dg_kernel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::burgers::HWY_NAMESPACE {

template <class V>
struct ForcedBurgers {
  using Value = V;
  using State = std::array<V, 1>;
  static constexpr int unknowns = 1;
  static constexpr std::array<int, 1> along_y{0};

  explicit ForcedBurgers(double /*no_constants*/) {}

  static State flux(const State& u) { return {0.25 * u[0] * u[0]}; }
  static State product(const State& u, const State& slope) { return {0.5 * u[0] * slope[0]}; }
  static std::array<V, 2> speeds(const State& u) { return {u[0], u[0]}; }
  static State observed(const State& u) { return u; }
  static State reflected(const State& u) { return u; }

  static State source(const State& u, V x, V y, double t) {
    constexpr double turn = 2 * std::numbers::pi;
    alignas(64) std::array<typename V::Scalar, V::count> lanes;
    (x + y - t).store(lanes.data());
    for (auto& lane : lanes) lane = 0.3 * turn * std::cos(turn * lane);
    return {(2 * u[0] - 1) * V::load(lanes.data())};
  }
};

hyperbolic::DgKernels make() {
  return hyperbolic::HWY_NAMESPACE::make_dg_kernels<ForcedBurgers>(0.0);
}

}  // namespace shoal::burgers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shoal::burgers {

HWY_EXPORT(make);

hyperbolic::DgKernels equations() {
  return HWY_DYNAMIC_DISPATCH(make)();
}

}  // namespace shoal::burgers
#endif
