#pragma once

#include "study/logged_model.hpp"
#include "surrogate/training_data.hpp"

namespace shoal::study {

/// A Latin hypercube over the prior, as inputs of a level's model.
Vectors spread_over_prior(const infer::Problem& problem, std::size_t level, std::size_t count,
                          std::uint64_t seed);

/// The model's outputs at those of the points where all are finite. Says on stderr how many others there
/// are, and throws if fewer than two are left. The names are not filled in.
surrogate::TrainingData solve_for_training(const ServedModel& model, LoggedModel& logged,
                                           const Vectors& points, std::uint64_t seed);

struct TrainingPlan {
  std::optional<std::size_t> level;  ///< Else the last.
  std::size_t points;
  std::uint64_t seed = 0;
  std::filesystem::path log;  ///< Where solves are kept, and found again.
  bool same_model = false;
};

/// Starts the problem's servers, and solves a level all over the prior.
surrogate::TrainingData gather_training_data(const ProblemFile& file, const TrainingPlan& plan);

}  // namespace shoal::study
