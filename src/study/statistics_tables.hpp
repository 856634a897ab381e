#pragma once

#include "core/settings.hpp"
#include "infer/likelihood.hpp"
#include "infer/prior.hpp"

// The tables of a problem file that state distributions.
namespace shoal::study {

/// [parameters]: the name and the prior of each number that the model takes, in the order written.
std::pair<std::vector<std::string>, infer::Prior> read_parameters(const Settings& table);

/// [data]: the observed values and their noise.
infer::Likelihood read_data(const Settings& table);

}  // namespace shoal::study
