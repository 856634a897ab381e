#pragma once

#include "surrogate/marginal_likelihood.hpp"

namespace shoal::surrogate {

/// The hyperparameters of greatest marginal likelihood, by L-BFGS. The arguments are as for `condition`.
Hyperparameters most_likely_hyperparameters(const Vectors& points, const Vectors& outputs);

}  // namespace shoal::surrogate
