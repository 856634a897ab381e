#pragma once

#include <memory>
#include <optional>

#include "core/evaluator.hpp"
#include "infer/likelihood.hpp"
#include "infer/prior.hpp"

namespace shoal::infer {

/// A model whose solves go through an evaluator.
struct Solved {
  Evaluator* evaluator = nullptr;
  std::string model;
  Json config = Json::Object{};
};

/// A model so cheap that the sampler calls it itself. It has one input vector and one output vector.
struct Direct {
  std::shared_ptr<const Model> model;
};

/// A Gaussian process that is trained on another level before sampling starts.
struct Surrogate {
  std::size_t of = 0;
  std::size_t points = 512;
};

struct Level {
  std::variant<Solved, Direct, Surrogate> source;
  /// Multiplies the noise covariance on this level.
  std::optional<double> variance_scale;
  /// The most steps that this level takes for one proposal to the next finer level.
  std::optional<std::size_t> subchain;

  bool is_cheap() const { return !std::holds_alternative<Solved>(source); }
};

struct Problem {
  Prior prior;
  Likelihood likelihood;
  std::vector<Level> levels;  ///< Coarsest first. Only the last defines the posterior.

  std::size_t finest() const { return levels.size() - 1; }
  /// How many of the parameters a level's model takes.
  std::size_t inputs(std::size_t /*level*/) const { return prior.size(); }
  /// Those parameters, out of a point that has all of them.
  Vector inputs_at(std::size_t /*level*/, Vector x) const { return x; }
  /// What the noise's standard deviations are multiplied by at this point.
  double noise_scale_at(const Vector& /*x*/) const { return 1; }
  /// The likelihood of a level as the user stated it, before any learned correction.
  Likelihood likelihood_on(std::size_t level) const {
    return likelihood.widened(levels[level].variance_scale.value_or(1));
  }
};

struct SamplerOptions {
  std::uint64_t seed = 0;
  std::size_t chains = 4;
  std::optional<std::size_t> draws;       ///< Per chain; without it, sampling goes on until converged.
  std::optional<std::size_t> warmup;      ///< Steps on the finest level that each chain discards.
  std::optional<std::size_t> max_solves;  ///< Of the finest level, warm-up included.
  bool learn_correction = true;
  bool failure_is_rejection = false;  ///< A failed finest solve means zero likelihood.
};

}  // namespace shoal::infer
