#pragma once

#include "infer/problem.hpp"

namespace shoal::study {

/// Solves the model at all the points side by side, with progress on stderr. Each outcome is a value or
/// the model's error: a lost worker throws.
std::vector<Outcome> solve_all(const infer::Solved& model, const Vectors& points,
                               const std::vector<std::uint64_t>& seeds, const std::string& activity,
                               const std::function<void()>& after_each = {});

}  // namespace shoal::study
