#pragma once

#include <array>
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
  /// The steps that this level takes for one proposal to the next finer level.
  std::optional<std::size_t> subchain;

  bool is_cheap() const { return !std::holds_alternative<Solved>(source); }
};

struct Problem {
  Prior prior;
  Likelihood likelihood;
  std::vector<Level> levels;  ///< Coarsest first. Only the last defines the posterior.
  /// Per parameter, the coarsest level whose model takes it. Those past its end go to every level.
  Sizes first_levels;
  /// Whether the last parameter multiplies the noise's standard deviations. No model takes it.
  bool infers_noise_scale = false;

  std::size_t finest() const { return levels.size() - 1; }
  /// Which of the parameters a level's model takes.
  Sizes input_indices(std::size_t level) const;
  std::size_t inputs(std::size_t level) const { return input_indices(level).size(); }
  /// Those parameters, out of a point that has all of them.
  Vector inputs_at(std::size_t level, const Vector& x) const;
  /// What the noise's standard deviations are multiplied by at this point.
  double noise_scale_at(const Vector& x) const { return infers_noise_scale ? x.back() : 1; }
  /// The likelihood of a level as the user stated it, before any learned correction.
  Likelihood likelihood_on(std::size_t level) const;
};

/// How level 0 proposes.
enum class Kernel { automatic, random_walk, pcn, de_mcz, mala, nuts };
/// How a coarser level's outputs are brought close to the finest's.
enum class Remedy { automatic, learned, adaptive, none };

/// In the problem file's words, and in the order of the enumerations.
inline constexpr std::array<std::string_view, 6> kernel_names{"auto",   "random_walk", "pcn",
                                                              "de_mcz", "mala",        "nuts"};
inline constexpr std::array<std::string_view, 4> remedy_names{"auto", "learned", "adaptive", "none"};

constexpr bool uses_gradients(Kernel kernel) {
  return kernel == Kernel::mala || kernel == Kernel::nuts;
}

struct SamplerOptions {
  std::uint64_t seed = 0;
  std::size_t chains = 4;
  std::optional<std::size_t> draws;       ///< Per chain; without it, sampling goes on until converged.
  std::optional<std::size_t> warmup;      ///< Steps on the finest level that each chain discards.
  std::optional<std::size_t> max_solves;  ///< That the chains use on the finest level, warm-up included.
  Kernel proposal = Kernel::automatic;
  Remedy correction = Remedy::automatic;
  bool failure_is_rejection = false;  ///< A failed finest solve means zero likelihood.
  bool solve_ahead = true;            ///< On servers that would stand idle. It changes no draw.
};

}  // namespace shoal::infer
