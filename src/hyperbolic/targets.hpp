#pragma once

// Include this before any Highway header. It leaves out the targets whose vectors have no fixed
// size, and those that would add to the build but not to floating-point speed.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
