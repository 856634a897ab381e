#pragma once

#include "infer/explorer.hpp"

namespace shoal::infer {

/// Solves every level at a few well-spread points of the posterior, and learns from them how each
/// coarser level's outputs differ from the finest's. Returns the coarser stages that are worth
/// running, corrected and frozen, and leaves the explorer tuned to the first of them.
/// A level that it leaves out gets a note.
std::vector<Stage> learn_corrections(const Problem& problem, const Plan& plan, Explorer& explorer,
                                     Solves& solves, std::vector<std::string>& notes);

}  // namespace shoal::infer
