#pragma once

#include "infer/explorer.hpp"

namespace shoal::infer {

/// Everything before the first draw: trains the surrogates, tunes the proposal, learns the corrections,
/// checks them, and takes the first steps. Nothing adapts in the chains that it returns.
std::unique_ptr<Ensemble> warm_up(Workshop& shop);

}  // namespace shoal::infer
