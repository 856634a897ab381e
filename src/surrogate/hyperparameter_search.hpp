#pragma once

#include "surrogate/marginal_likelihood.hpp"

namespace shoal::surrogate {

/// The hyperparameters of greatest marginal likelihood, by L-BFGS. The data are as for MarginalLikelihood.
Hyperparameters most_likely_hyperparameters(Family family, const Vectors& points, const Vectors& outputs);

}  // namespace shoal::surrogate
