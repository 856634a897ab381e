#include "tsunami/water_dg.hpp"

#include "hyperbolic/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tsunami/water_dg.cpp"
#include <hwy/foreach_target.h>

#include "hyperbolic/dg_kernel-inl.hpp"
#include "tsunami/augmented_riemann-inl.hpp"

namespace shoal::tsunami::HWY_NAMESPACE {

hyperbolic::DgKernels dg_kernels(const Water& water) {
  return hyperbolic::HWY_NAMESPACE::make_dg_kernels<ShallowWater, AugmentedRiemann>(water);
}

}  // namespace shoal::tsunami::HWY_NAMESPACE

#if HWY_ONCE
namespace shoal::tsunami {

HWY_EXPORT(dg_kernels);

hyperbolic::DgKernels shallow_water_equations(const Water& water) {
  return HWY_DYNAMIC_DISPATCH(dg_kernels)(water);
}

}  // namespace shoal::tsunami
#endif
