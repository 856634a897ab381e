#pragma once

#include "infer/explorer.hpp"

namespace shoal::infer {

/// Looks for holes in the coarser stages' densities: places beside their posterior that they rule out.
/// No chain would go there, so no diagnostic could tell if they are wrong. It solves the finest level in
/// a few, and returns the stages that it finds blind, finest first, each with a note.
/// `starts` are typical states, solved on every stage.
Sizes blind_stages(const Target& target, const std::vector<State>& starts, Workshop& shop);

}  // namespace shoal::infer
