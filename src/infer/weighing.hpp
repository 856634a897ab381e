#pragma once

#include "infer/explorer.hpp"

namespace shoal::infer {

/// Solves every stage at a few points of each of the target's modes. From those it estimates the modes'
/// shares on the finest level, and lifts the coarser stages' densities so that they propose each mode about
/// that often. `samples` holds level 0's points in each mode.
void weigh_modes(Target& target, const std::vector<Vectors>& samples, Workshop& shop);

}  // namespace shoal::infer
