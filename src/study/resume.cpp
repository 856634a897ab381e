#include "study/resume.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "infer/solves.hpp"
#include "study/logged_model.hpp"
#include "study/model_identity.hpp"

namespace shoal::study {
namespace {

struct History {
  std::size_t level;
  std::string identity;
  std::optional<store::EvaluationLog::ModelId> id;
  std::vector<store::LoggedSolve> solves;
  std::optional<Vector> expected;  // The logged outputs at the point that is being solved again.
};

/// Allows for sums that threads add up in another order.
bool agree(const Vector& first, const Vector& second) {
  return std::ranges::equal(
      first, second, [](double a, double b) { return a == b || std::abs(a - b) <= 1e-9 * std::abs(a); });
}

}  // namespace

LoggedProblem resume_from(store::EvaluationLog& log, const ProblemFile& file, const infer::Problem& problem,
                          infer::Observer& observer) {
  LoggedProblem result{.problem = problem};
  infer::Solves probes(problem, observer);
  std::vector<History> histories;
  std::size_t probing = 0;
  for (std::size_t level = 0; level < file.levels.size(); ++level) {
    if (problem.levels[level].is_cheap()) continue;
    History& history = histories.emplace_back(History{level, model_identity(file, level)});
    history.id = log.find_model(history.identity);
    if (!history.id) {
      if (log.has_solves()) {
        result.notes.push_back(fmt::format(
            "Level {} starts afresh: the log is of another command, file, config or fingerprint.", level));
      }
      continue;
    }
    history.solves = log.solves(*history.id);
    if (file.levels[level].fingerprint) continue;
    // The latest solve is the likeliest to lie where the posterior is.
    const auto probe = std::find_if(
        history.solves.rbegin(), history.solves.rend(),
        [&](const store::LoggedSolve& solve) { return problem.likelihood.accepts(join(solve.outputs)); });
    if (probe == history.solves.rend() || join(probe->inputs).size() != problem.prior.size()) {
      history.solves.clear();
      continue;
    }
    history.expected = join(probe->outputs);
    probes.submit(histories.size() - 1, level, join(probe->inputs), probe->seed);
    ++probing;
  }

  if (probing > 0) probes.begin_phase("checking that the model is unchanged", probing);
  for (; probing > 0; --probing) {
    const auto [index, answer] = probes.wait();
    History& history = histories[index];
    if (answer.error) {
      throw Error("level {} now fails at a point that it solved before: {}", history.level, *answer.error);
    }
    if (answer.outputs && agree(*history.expected, *answer.outputs)) continue;
    result.notes.push_back(fmt::format(
        "Level {} starts afresh: it now gives other outputs at a logged point. A model with random outputs "
        "needs a fingerprint to resume.",
        history.level));
    history.id.reset();
    history.solves.clear();
  }

  for (History& history : histories) {
    Evaluator*& evaluator = std::get<infer::Solved>(result.problem.levels[history.level].source).evaluator;
    result.evaluators.push_back(std::make_unique<LoggedModel>(
        *evaluator, log, history.id ? *history.id : log.add_model(history.identity),
        std::move(history.solves)));
    evaluator = result.evaluators.back().get();
  }
  return result;
}

}  // namespace shoal::study
