#include "hyperbolic/systems.hpp"
#include "hyperbolic/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "hyperbolic/euler.cpp"
#include <hwy/foreach_target.h>

#include "hyperbolic/dg_kernel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::hyperbolic::HWY_NAMESPACE {

template <class V>
struct Euler {
  enum Field { density, momentum_x, momentum_y, energy };
  using Value = V;
  using State = std::array<V, 4>;
  static constexpr int unknowns = 4;
  static constexpr std::array<int, 4> along_y{density, momentum_y, momentum_x, energy};

  HWY_INLINE explicit Euler(double heat_capacity_ratio) : gamma(heat_capacity_ratio) {}

  HWY_INLINE V pressure(const State& q) const {
    const V squared = q[momentum_x] * q[momentum_x] + q[momentum_y] * q[momentum_y];
    return (gamma - 1) * (q[energy] - 0.5 * squared * (1 / q[density]));
  }

  HWY_INLINE State flux(const State& q) const {
    const V u = q[momentum_x] * (1 / q[density]), p = pressure(q);
    return {q[momentum_x], u * q[momentum_x] + p, u * q[momentum_y], u * (q[energy] + p)};
  }

  HWY_INLINE std::array<V, 2> speeds(const State& q) const {
    const V u = q[momentum_x] * (1 / q[density]), c = sqrt(gamma * pressure(q) * (1 / q[density]));
    return {u - c, u + c};
  }

  HWY_INLINE typename V::Mask admissible(const State& q) const {
    return (q[density] > 0) & (pressure(q) > 0);
  }
  HWY_INLINE std::array<V, 2> observed(const State& q) const { return {q[density], pressure(q)}; }
  static HWY_INLINE State reflected(const State& q) {
    return {q[density], -q[momentum_x], q[momentum_y], q[energy]};
  }

  V gamma;
};

DgKernels euler_kernels(double heat_capacity_ratio) {
  return make_dg_kernels<Euler>(heat_capacity_ratio);
}

}  // namespace shoal::hyperbolic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shoal::hyperbolic {

HWY_EXPORT(euler_kernels);

DgKernels euler_equations(double heat_capacity_ratio) {
  return HWY_DYNAMIC_DISPATCH(euler_kernels)(heat_capacity_ratio);
}

}  // namespace shoal::hyperbolic
#endif
