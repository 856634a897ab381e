#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>

#include "shoal/model.hpp"

// Multilevel delayed acceptance in this process. The names mean what they do in a problem file.
namespace shoal {

/// The prior of one parameter.
struct Prior {
  enum class Family { uniform, normal, lognormal, half_normal, half_cauchy };

  static Prior uniform(double low, double high) { return {Family::uniform, low, high}; }
  static Prior normal(double mean, double sd) { return {Family::normal, mean, sd}; }
  static Prior lognormal(double mu, double sigma) { return {Family::lognormal, mu, sigma}; }
  static Prior half_normal(double sd) { return {Family::half_normal, sd}; }
  static Prior half_cauchy(double scale) { return {Family::half_cauchy, scale}; }
  Prior bounded(double from, double to) const { return {family, first, second, from, to}; }

  Family family;
  double first = 0;
  double second = 0;
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
};

struct Level {
  /// Without one, the level is a surrogate of the next level that has one.
  std::shared_ptr<const Model> model = nullptr;
  Json config = Json::Object{};
  /// For a model that takes microseconds: the sampler calls it itself, and not through its threads. It must
  /// have one input vector, one output vector and no config.
  bool is_cheap = false;
  std::size_t surrogate_points = 512;
  std::optional<std::size_t> subchain = {};
};

struct InverseProblem {
  std::vector<Prior> priors = {};
  std::vector<Level> levels = {};  ///< Coarsest first. Only the last defines the posterior.
  Vector data = {};                ///< Without any, the models return a log-likelihood.
  Vector sd = {};                  ///< Of the noise in each value,
  Vectors covariance = {};         ///< or else this.
};

struct SamplerOptions {
  std::uint64_t seed = 0;
  std::size_t threads = 1;  ///< How many solves run at once. It changes no draw.
  std::size_t chains = 4;
  std::optional<std::size_t> draws = {};  ///< Per chain; without it, until converged.
  std::optional<std::size_t> warmup = {};
  std::optional<std::size_t> max_solves = {};
  std::string proposal = "auto";
  std::string correction = "auto";
  bool failure_is_rejection = false;
};

struct Posterior {
  struct Parameter {
    double mean, sd, mcse, ess_bulk, r_hat;
    double multilevel_mean, multilevel_mcse;
    Vectors draws;  ///< By chain.
  };

  bool converged = false;
  std::vector<std::string> notes;  ///< What went wrong, and what to try.
  std::vector<Parameter> parameters;
  Sizes evaluations;  ///< By level.
};

/// Throws InputError for a problem whose parts do not fit, and Error if the finest model fails.
Posterior sample(const InverseProblem& problem, const SamplerOptions& options = {});

}  // namespace shoal
