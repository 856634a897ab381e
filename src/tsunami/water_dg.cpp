#include "tsunami/water_dg.hpp"

#include <cmath>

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

bool is_coast(const Water& water, std::span<const double> subcells) {
  double lowest = INFINITY, highest = -INFINITY, most_excess = 0;
  for (; !subcells.empty(); subcells = subcells.subspan(4)) {
    if (subcells[excess] + depth_at_rest(subcells[bed]) <= water.coast_depth) return true;
    lowest = std::min(lowest, subcells[bed]);
    highest = std::max(highest, subcells[bed]);
    most_excess = std::max(most_excess, subcells[excess]);
  }
  // The excess has a kink where the bed passes zero, as its polynomial may even if no subcell does.
  const double relief = highest - lowest;
  return most_excess > water.coast_depth && lowest < relief && highest > -relief;
}

}  // namespace shoal::tsunami
#endif
