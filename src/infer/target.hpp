#pragma once

#include <memory>
#include <optional>

#include "infer/emulator.hpp"
#include "infer/modes.hpp"
#include "infer/problem.hpp"

namespace shoal::infer {

/// What is added to a coarser level's outputs: a constant, a Gaussian process, or nothing.
struct Correction {
  Vector shift;
  std::shared_ptr<const Emulator> process;

  Remedy kind() const { return process ? Remedy::learned : shift.empty() ? Remedy::none : Remedy::adaptive; }
  void add(const Vector& x, Vector& outputs) const;
};

/// Where the finest level puts a parameter that a stage knows nothing of. On that stage, a Student's t
/// in the free coordinate takes the prior's place, and so becomes the parameter's own proposal.
struct Guide {
  std::size_t parameter;
  double centre;
  double width;
};

/// A level of the problem as the chains see it.
struct Stage {
  std::size_t level = 0;
  Likelihood likelihood;
  Correction correction;
  std::size_t subchain = 1;
  std::vector<Guide> guides;
  /// If it may be badly wrong somewhere, its density never falls below this share of its stand-in's.
  double least_share = 0;
  /// By how much its log density typically exceeds that of the stage below.
  double offset = 0;
  /// Per mode, if any: what is added to its log density there, so that it weighs them as the finest does.
  Vector lifts;
};

/// A point, and what is known about it up to some stage. Densities are those of the free coordinates.
struct State {
  Vector u;
  Vector x;
  double log_prior = 0;
  /// Per stage, as corrected; empty where the solve failed. It is never repeated, so a noisy model stays
  /// exact.
  Vectors outputs;
  Vector log_densities;  ///< Per stage.
  Vector gradient;       ///< Of the first stage's log density; empty until it is needed.
};

/// The unnormalised densities that chains sample, coarsest first. It never changes while they run.
struct Target {
  const Problem* problem = nullptr;
  std::vector<Stage> stages;
  Envelope envelope;  ///< Of the first stage; needed only if there are more.
  Modes modes;        ///< If there are any, their envelopes take its place.

  std::size_t top() const { return stages.size() - 1; }

  const Envelope& envelope_at(const Vector& u) const {
    return modes.empty() ? envelope : modes[modes.index_at(u)].envelope;
  }
  double lift(std::size_t stage, const Vector& u) const {
    return stages[stage].lifts.empty() ? 0 : stages[stage].lifts[modes.index_at(u)];
  }
  /// The first stage's log density, as the envelopes have it.
  double likeness(const Vector& u) const { return envelope_at(u).log_density(u) + lift(0, u); }

  /// Makes the state that of its `u`, with nothing solved. Returns whether the prior admits it.
  bool place(State& state) const;
  /// Enters a stage's solve into a state that has those of the stages below. No outputs means that it failed.
  void enter(State& state, std::size_t stage, std::optional<Vector> outputs) const;
  /// Computes the densities again from the stored outputs, after anything but a correction has changed.
  void reweigh(State& state) const;
  /// Before any stand-in; minus infinity where the solve failed.
  double own_log_density(const State& state, std::size_t stage) const;

  /// The first stage's log-likelihood's gradient, unless its model has no say in the density here.
  std::optional<Likelihood::Gradient> sensitivity(const State& state) const;
  /// Sets the state's gradient, given the model's for that sensitivity. Where either is missing, another
  /// fixed function of the point serves, which keeps the chain exact.
  void differentiate(State& state, const std::optional<Likelihood::Gradient>& sensitivity,
                     std::optional<Vector> by_parameters) const;

 private:
  void weigh(State& state, std::size_t stage) const;
};

}  // namespace shoal::infer
