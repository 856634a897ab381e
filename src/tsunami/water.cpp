#include "tsunami/water.hpp"

#include "hyperbolic/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tsunami/water.cpp"
#include <hwy/foreach_target.h>

#include "hyperbolic/kernel-inl.hpp"
#include "tsunami/augmented_riemann-inl.hpp"

namespace shoal::tsunami::HWY_NAMESPACE {

hyperbolic::Kernel<float> float_kernel(const Water& water) {
  return hyperbolic::HWY_NAMESPACE::make_kernel<ShallowWater, AugmentedRiemann, float>(water);
}

hyperbolic::Kernel<double> double_kernel(const Water& water) {
  return hyperbolic::HWY_NAMESPACE::make_kernel<ShallowWater, AugmentedRiemann, double>(water);
}

}  // namespace shoal::tsunami::HWY_NAMESPACE

#if HWY_ONCE
namespace shoal::tsunami {

HWY_EXPORT(float_kernel);
HWY_EXPORT(double_kernel);

template <>
hyperbolic::Kernel<float> shallow_water_kernel(const Water& water) {
  return HWY_DYNAMIC_DISPATCH(float_kernel)(water);
}

template <>
hyperbolic::Kernel<double> shallow_water_kernel(const Water& water) {
  return HWY_DYNAMIC_DISPATCH(double_kernel)(water);
}

}  // namespace shoal::tsunami
#endif
