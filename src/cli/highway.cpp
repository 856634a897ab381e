// Highway 1.0 spends 4 ms on timing the clock whenever it is loaded. The program calls only these two of its
// functions, and so defines them to load it at the first kernel.
#ifdef SHOAL_HWY_SONAME

#include <hwy/targets.h>

#include "core/on_demand.hpp"

namespace {

constexpr shoal::OnDemandLibrary highway{SHOAL_HWY_SONAME, "solve or fit anything"};
constinit const shoal::OnDemand<decltype(&hwy::GetChosenTarget)> chosen(highway,
                                                                        "_ZN3hwy15GetChosenTargetEv");
constinit const shoal::OnDemand<decltype(&hwy::SupportedTargets)> supported(highway,
                                                                            "_ZN3hwy16SupportedTargetsEv");

}  // namespace

hwy::ChosenTarget& hwy::GetChosenTarget() {
  return chosen();
}

std::int64_t hwy::SupportedTargets() {
  return supported();
}

#endif
