#include "infer/problem.hpp"

namespace shoal::infer {

Sizes Problem::input_indices(std::size_t level) const {
  if (const auto* surrogate = std::get_if<Surrogate>(&levels[level].source)) level = surrogate->of;
  Sizes indices;
  for (std::size_t i = 0; i < prior.size() - (infers_noise_scale ? 1 : 0); ++i) {
    if (i >= first_levels.size() || first_levels[i] <= level) indices.push_back(i);
  }
  return indices;
}

Vector Problem::inputs_at(std::size_t level, const Vector& x) const {
  Vector chosen;
  for (const std::size_t index : input_indices(level)) chosen.push_back(x[index]);
  return chosen;
}

Likelihood Problem::likelihood_on(std::size_t level) const {
  const double factor = levels[level].variance_scale.value_or(1);
  if (level < finest() || !likelihood.has_data()) return likelihood.widened(factor);
  return {likelihood.observed(), likelihood.noise().scaled(factor)};
}

}  // namespace shoal::infer
