#pragma once

#include "infer/explorer.hpp"

namespace shoal::infer {

/// The least share of its stand-in's density that a stage keeps if it may be badly wrong somewhere.
inline constexpr double share_if_doubted = 0.4;

/// Solves every level at a few well-spread points of the posterior, and learns from them how each
/// coarser level's outputs differ from the finest's. Returns the coarser stages that are worth
/// running, corrected and frozen, and leaves the explorer tuned to the first of them.
/// A level that it leaves out gets a note.
std::vector<Stage> learn_corrections(Workshop& shop, Explorer& explorer);

/// Up to `count` of the candidates, each as far as can be from the others and from the points `taken`.
Sizes spread_out(Vectors candidates, Vectors taken, std::size_t count, const Covariance& shape);

/// The factor on a posterior's covariance that reaches a little beyond its bulk, in any dimension.
double outreach(const Prior& prior);

}  // namespace shoal::infer
