#pragma once

#include "core/settings.hpp"
#include "infer/likelihood.hpp"
#include "infer/prior.hpp"

// The tables of a problem file that state distributions.
namespace shoal::study {

struct Parameters {
  std::vector<std::string> names;
  std::vector<infer::Distribution> priors;
  Sizes first_levels;
};

/// [parameters]: each number that the finest model takes, in the order written.
Parameters read_parameters(const Settings& table, std::size_t levels);

/// [data]: the observed values and their noise.
infer::Likelihood read_data(const Settings& table);

/// If [data] has a noise scale to infer, adds it as the last parameter and returns true.
bool read_noise_scale(const Settings& table, Parameters& parameters);

}  // namespace shoal::study
