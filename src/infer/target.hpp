#pragma once

#include <memory>
#include <optional>

#include "infer/emulator.hpp"
#include "infer/envelope.hpp"
#include "infer/likelihood.hpp"

namespace shoal::infer {

/// A level of the problem as the chains see it.
struct Stage {
  std::size_t level = 0;
  Likelihood likelihood;
  std::shared_ptr<const Emulator> correction;  ///< Added to the level's outputs, if there is one.
  std::size_t subchain = 1;
  /// Whether it may be badly wrong somewhere. Its density then never falls far below its stand-in's.
  bool doubtful = false;
  /// By how much its log density typically exceeds that of the stage below.
  double offset = 0;

  double log_likelihood(const Vector& x, Vector outputs) const;
};

/// A point, and what is known about it up to some stage.
struct State {
  Vector x;
  double log_prior = 0;
  Vector log_densities;  ///< Per stage. They are never computed again, so a noisy model stays exact.
  Vector outputs;        ///< Of the last stage; empty until that has been solved.
};

/// The unnormalised densities that chains sample, coarsest first. It never changes while they run.
struct Target {
  const Prior* prior = nullptr;
  std::vector<Stage> stages;
  Envelope envelope;  ///< Of the first stage; needed only if there are more.

  std::size_t top() const { return stages.size() - 1; }

  /// Enters a stage's density into a state that has those of the stages below.
  /// No outputs means that the solve failed.
  void weigh(State& state, std::size_t stage, std::optional<Vector> outputs) const;
};

}  // namespace shoal::infer
