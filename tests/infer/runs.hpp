#pragma once

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/model_threads.hpp"
#include "infer/known_problems.hpp"
#include "infer/sampler.hpp"
#include "support/fixtures.hpp"

// What the tests of whole runs share.
namespace shoal::infer {

using namespace shoal::testing;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

inline constexpr std::array every_kernel{Kernel::automatic, Kernel::random_walk, Kernel::pcn,
                                         Kernel::de_mcz,    Kernel::mala,        Kernel::nuts};

inline std::string_view name_of(Kernel kernel) {
  return kernel_names[static_cast<std::size_t>(kernel)];
}

inline Result run(const Problem& problem, const SamplerOptions& options) {
  Observer nobody;
  return sample(problem, options, nobody);
}

/// Both estimates of the mean, and the variance, must lie within four standard errors, each taken from its
/// own series.
inline void expect_truth(const Result& result, const Truth& truth) {
  constexpr double rounding = 1e-6;  // Of the truth.
  EXPECT_TRUE(result.converged) << ::testing::PrintToString(result.notes);
  for (std::size_t i = 0; i < truth.means.size(); ++i) {
    EXPECT_NEAR(result.parameters[i].moments.mean, truth.means[i], 4 * result.parameters[i].mcse) << i;
    const Estimate multilevel = result.parameter_means[i].multilevel;
    EXPECT_NEAR(multilevel.mean, truth.means[i], 4 * multilevel.mcse + rounding) << i;
    Vectors squares = result.draws[i];
    for (Vector& chain : squares) {
      for (double& x : chain) x = std::pow(x - truth.means[i], 2);
    }
    const Diagnostics variance = diagnose(squares);
    EXPECT_NEAR(variance.moments.mean, std::pow(truth.sds[i], 2), 4 * variance.mcse) << i;
  }
}

/// One parameter with a standard normal prior, which a model that returns log-likelihoods leaves as it is.
inline Problem flat_problem(const std::vector<FunctionModel::Function>& log_likelihoods) {
  Problem problem{.prior = Prior({Distribution::normal(0, 1)})};
  for (const auto& function : log_likelihoods) {
    problem.levels.push_back(direct_level(1, 1, function));
    problem.levels.back().subchain = 3;
  }
  return problem;
}

inline Vector flat(const Vector& /*x*/) {
  return {0};
}

inline Vector undefined_above_half(const Vector& x) {
  return {x[0] > 0.5 ? std::nan("") : 0};
}

inline Vector fails_above_half(const Vector& x) {
  if (x[0] > 0.5) throw Error("the mesh is tangled");
  return {0};
}

/// Moves the levels from `first` on from inside the sampler onto threads, as if they were costly.
/// A solve of the finest then takes `delay`.
inline std::unique_ptr<ModelThreads> put_on_threads(Problem& problem, std::size_t threads,
                                                    std::size_t first = 0,
                                                    std::chrono::microseconds delay = {}) {
  std::vector<std::shared_ptr<const Model>> models;
  for (std::size_t level = first; level < problem.levels.size(); ++level) {
    models.push_back(std::make_shared<Differentiable>(
        std::to_string(level), problem.inputs(level), problem.likelihood.outputs(),
        [model = std::get<Direct>(problem.levels[level].source).model, delay,
         finest = level == problem.finest()](const Vector& x) {
          if (finest) std::this_thread::sleep_for(delay);
          return model->evaluate({x}, {})[0];
        }));
  }
  auto evaluator = std::make_unique<ModelThreads>(models, threads);
  for (std::size_t level = first; level < problem.levels.size(); ++level) {
    problem.levels[level].source = Solved{evaluator.get(), std::to_string(level)};
  }
  return evaluator;
}

}  // namespace shoal::infer
