#include "study/resume.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "infer/solves.hpp"
#include "study/logged_model.hpp"
#include "study/model_identity.hpp"
#include "surrogate/design.hpp"

namespace shoal::study {
namespace {

using store::LoggedSolve;

constexpr std::size_t most_probes = 6;
constexpr std::size_t solves_per_probe = 20;

/// The latest model with this identity, unless any version will do. Else the version with the most solves.
std::optional<store::LoggedVersion> closest_version(store::EvaluationLog& log, const std::string& identity,
                                                    bool any_version) {
  std::optional<store::LoggedVersion> closest;
  for (const store::LoggedVersion& version : log.models()) {
    if (version.identity == identity && !any_version) return version;
    if (is_version_of(version.identity, identity) && version.solves > (closest ? closest->solves : 0))
      closest = version;
  }
  return closest;
}

/// Spread over the later half of the solves, which lie where the posterior is.
std::vector<const LoggedSolve*> choose_probes(const std::vector<LoggedSolve>& solves,
                                              const infer::Problem& problem) {
  std::vector<const LoggedSolve*> usable;
  for (const LoggedSolve& solve : solves) {
    if (join(solve.inputs).size() == problem.prior.size() &&
        problem.likelihood.accepts(join(solve.outputs))) {
      usable.push_back(&solve);
    }
  }
  usable.erase(usable.begin(), usable.begin() + std::ssize(usable) / 2);
  Vectors points(usable.size());
  std::ranges::transform(usable, points.begin(),
                         [](const LoggedSolve* solve) { return join(solve->inputs); });
  Vectors axes = transposed(points);
  for (Vector& axis : axes) {
    const auto [low, high] = std::ranges::minmax(axis);
    for (double& value : axis) value = high > low ? (value - low) / (high - low) : 0;
  }
  const std::size_t count = std::clamp<std::size_t>(solves.size() / solves_per_probe, 1, most_probes);
  const std::vector<std::size_t> chosen = surrogate::farthest_points(transposed(axes), {}, count);
  std::vector<const LoggedSolve*> probes(chosen.size());
  std::ranges::transform(chosen, probes.begin(), [&](std::size_t index) { return usable[index]; });
  return probes;
}

/// Allows for sums that threads add up in another order.
bool agree(const Vector& first, const Vector& second) {
  return std::ranges::equal(
      first, second, [](double a, double b) { return a == b || std::abs(a - b) <= 1e-9 * std::abs(a); });
}

bool is_unchanged(std::size_t level, const std::vector<LoggedSolve>& logged, const infer::Problem& problem,
                  infer::Solves& solves) {
  const std::vector<const LoggedSolve*> probes = choose_probes(logged, problem);
  if (probes.empty()) return false;
  solves.begin_phase(fmt::format("checking that level {} is unchanged", level), probes.size());
  std::vector<std::shared_ptr<const infer::Solve>> started(probes.size());
  for (std::size_t i = 0; i < probes.size(); ++i)
    started[i] = solves.start({level, join(probes[i]->inputs)}, probes[i]->seed);
  bool unchanged = true;
  for (std::size_t index = 0; index < probes.size(); ++index) {
    const infer::Answer answer = solves.finish(*started[index]);
    if (answer.error)
      throw Error("level {} now fails at a point that it solved before: {}", level, *answer.error);
    unchanged = unchanged && answer.outputs && agree(join(probes[index]->outputs), *answer.outputs);
  }
  return unchanged;
}

}  // namespace

LoggedProblem resume_from(store::EvaluationLog& log, const ProblemFile& file, const infer::Problem& problem,
                          bool same_model, infer::Observer& observer) {
  LoggedProblem result{.problem = problem};
  infer::Solves probes(problem, observer);
  for (std::size_t level = 0; level < file.levels.size(); ++level) {
    if (problem.levels[level].is_cheap()) continue;
    const std::string identity = model_identity(file, level);
    std::optional<store::LoggedVersion> version = closest_version(log, identity, same_model);
    std::vector<LoggedSolve> solves;
    if (version && version->identity != identity && !same_model) {
      result.notes.push_back(
          fmt::format("Level {} starts afresh: {} has changed. If it computes the same, stop, and add "
                      "--same-model to keep its {} solves.",
                      level, first_difference(version->identity, identity), version->solves));
      version.reset();
    }
    if (version) solves = log.solves(version->id);
    if (!solves.empty() && !file.levels[level].fingerprint && !is_unchanged(level, solves, problem, probes)) {
      result.notes.push_back(fmt::format(
          "Level {} starts afresh: it now gives other outputs at a logged point. A model with random outputs "
          "needs a fingerprint to resume.",
          level));
      version.reset();
      solves.clear();
    }
    if (version && same_model) log.relabel(version->id, identity);

    Evaluator*& evaluator = std::get<infer::Solved>(result.problem.levels[level].source).evaluator;
    result.evaluators.push_back(std::make_unique<LoggedModel>(
        *evaluator, log, version ? version->id : log.add_model(identity), std::move(solves)));
    evaluator = result.evaluators.back().get();
  }
  return result;
}

}  // namespace shoal::study
