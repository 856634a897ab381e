#include "study/frame_solver.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "core/interrupt.hpp"

namespace shoal::study {
namespace {

/// A scheduler packs what waits into jobs, so far more must wait than there are slots.
constexpr std::size_t least_window = 4096;
/// A model that fails this often without one value is broken.
constexpr std::size_t patience = 100;
constexpr std::size_t max_names_in_note = 5;
constexpr std::string_view not_finite = "an output was not finite";

}  // namespace

void Verdict::note(const std::vector<std::string>& outputs, std::string_view remark) {
  if (outputs.empty()) return;
  const std::span named(outputs.data(), std::min(outputs.size(), max_names_in_note));
  const std::size_t others = outputs.size() - named.size();
  notes.push_back(fmt::format("For {}{}, {}.", fmt::join(named, ", "),
                              others > 0 ? fmt::format(" and {} more", others) : "", remark));
}

void Verdict::fault(const std::vector<std::string>& outputs, std::string_view remark) {
  note(outputs, remark);
  converged = converged && outputs.empty();
}

Json interval(const explore::Estimate& estimate) {
  return Vector{estimate.low, estimate.high};
}

struct FrameSolver::Run {
  const explore::Batch& batch;
  explore::Answers answers;
  std::map<std::size_t, ModelError> errors;
  double weight = 1;  // Of a solve, in the progress.
  std::size_t submitted = 0;
  std::size_t received = 0;
};

struct FrameSolver::Letter {
  std::size_t run;
  std::size_t question;
  Outcome outcome;
};

FrameSolver::FrameSolver(Frame& frame, const Sizes& levels)
    : frame_(frame),
      levels_(frame.file().levels.size()),
      names_(frame.output_names(levels.back())),
      failures_(names_.size()) {
  for (const std::size_t index : levels) {
    if (const std::size_t count = frame.output_names(index).size(); count != names_.size()) {
      throw InputError("{}: level {} returns {} numbers, but level {} returns {}",
                       frame.file().levels[index].where, index, count, levels.back(), names_.size());
    }
    const infer::Solved solved = frame.logged(index);
    levels_[index] = {solved, solved.evaluator->shape(solved.model, solved.config).inputs,
                      frame.file().problem.input_indices(index)};
  }
  if (names_.empty())
    throw InputError("{}: the model returns nothing", frame.file().levels[levels.back()].where);
}

Vector FrameSolver::even_scales(Vector unit) const {
  const infer::Prior& prior = frame_.file().problem.prior;
  for (std::size_t i = 0; i < unit.size(); ++i) unit[i] = prior[i].even_scale(prior[i].quantile(unit[i]));
  return unit;
}

std::vector<explore::Answers> FrameSolver::solve(const std::string& phase,
                                                 const std::vector<explore::Batch>& batches) {
  std::vector<Run> runs;
  runs.reserve(batches.size());
  for (const explore::Batch& batch : batches)
    runs.push_back(
        {batch, {Vectors(outputs(), Vector(batch.count, explore::not_a_number)), Vector(batch.count)}});
  if (std::ranges::all_of(runs, [&](const Run& run) { return seconds_per_solve(run.batch.level) > 0; })) {
    for (Run& run : runs) run.weight = seconds_per_solve(run.batch.level);
  }
  const auto mailbox = std::make_shared<Mailbox<Letter>>();
  while (std::ranges::any_of(runs, [](const Run& run) { return run.received < run.batch.count; })) {
    Status status{.phase = phase, .detail = counts()};
    for (std::size_t index = 0; index < runs.size(); ++index) {
      submit_more(runs[index], index, mailbox);
      status.done += runs[index].weight * static_cast<double>(runs[index].received);
      status.total += runs[index].weight * static_cast<double>(runs[index].batch.count);
    }
    frame_.show(std::move(status));
    for (auto& [run, question, outcome] : mailbox->collect())
      receive(runs[run], question, std::move(outcome));
    throw_if_interrupted();
  }
  std::vector<explore::Answers> answers;
  for (Run& run : runs) {
    record(run);
    answers.push_back(std::move(run.answers));
  }
  return answers;
}

/// Finer levels go first, so that the last solves of a batch, for which servers wait, are short.
void FrameSolver::submit_more(Run& run, std::size_t index, const std::shared_ptr<Mailbox<Letter>>& mailbox) {
  const Level& level = levels_[run.batch.level];
  const std::size_t window = std::max(least_window, 4 * level.solved.evaluator->slots());
  for (; run.submitted < std::min(run.batch.count, run.received + window); ++run.submitted) {
    const explore::Question question = run.batch.ask(run.submitted);
    Vector inputs;
    for (const std::size_t i : level.input_indices)
      inputs.push_back(frame_.file().problem.prior[i].quantile(question.unit[i]));
    level.solved.evaluator->submit({.model = level.solved.model,
                                    .inputs = split(inputs, level.input_sizes),
                                    .config = level.solved.config,
                                    .seed = question.seed,
                                    .priority = static_cast<int>(run.batch.level)},
                                   [mailbox, index, number = run.submitted](Outcome outcome) {
                                     mailbox->post({index, number, std::move(outcome)});
                                   });
  }
}

void FrameSolver::receive(Run& run, std::size_t question, Outcome outcome) {
  Level& level = levels_[run.batch.level];
  if (const auto* lost = std::get_if<WorkerLost>(&outcome.result)) {
    throw_if_interrupted();  // Ctrl-C may have reached the worker first.
    throw Error("{} gave no answer: {}", frame_.file().levels[run.batch.level].description, lost->message);
  }
  frame_.on_solve(run.batch.level, outcome);
  ++run.received;
  ++level.solves;
  level.seconds += run.answers.seconds[question] = seconds(outcome.finished - outcome.started);

  Vector values;
  if (const auto* error = std::get_if<ModelError>(&outcome.result)) {
    run.errors.emplace(question, *error);
  } else if (values = join(std::get<Vectors>(outcome.result)); values.size() != outputs()) {
    run.errors[question].message = fmt::format("it returned {} numbers, not {}", values.size(), outputs());
  }
  std::size_t finite = 0;
  for (std::size_t k = 0; k < outputs(); ++k) {
    if (values.size() == outputs()) run.answers.values[k][question] = values[k];
    ++(std::isfinite(run.answers.values[k][question]) ? finite : failures_[k]);
  }
  level.failures += finite < outputs() ? 1 : 0;
  level.has_answered = level.has_answered || finite > 0;
  if (!level.has_answered &&
      (level.solves == patience || run.received == std::max<std::size_t>(run.batch.count, 16))) {
    throw Error("the first {} solves of {} all failed; for example: {}", level.solves,
                frame_.file().levels[run.batch.level].description,
                run.errors.empty() ? not_finite : run.errors.begin()->second.message);
  }
}

/// In the order of the questions, which unlike that of the answers is the same on any number of servers.
void FrameSolver::record(const Run& run) {
  Vector values(outputs());
  for (std::size_t i = 0; i < run.batch.count; ++i) {
    throw_if_interrupted();
    for (std::size_t k = 0; k < outputs(); ++k) values[k] = run.answers.values[k][i];
    Outcome outcome{.result = Vectors{values}};
    const auto error = run.errors.find(i);
    if (error != run.errors.end()) outcome.result = error->second;
    if (first_failure_.empty() &&
        !std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
      first_failure_ = error != run.errors.end() ? error->second.message : not_finite;
    const explore::Question question = run.batch.ask(i);
    frame_.record(run.batch.level, question.role, frame_.file().problem.prior.quantiles(question.unit),
                  question.seed, outcome);
  }
}

std::string FrameSolver::counts() const {
  Sizes solves;
  std::size_t failures = 0;
  for (const Level& level : levels_) {
    if (level.solved.evaluator) solves.push_back(level.solves);
    failures += level.failures;
  }
  return fmt::format("solves {}", fmt::join(solves, ", ")) +
         (failures > 0 ? fmt::format(" | failed {}", failures) : "");
}

double FrameSolver::seconds_per_solve(std::size_t level) const {
  return levels_[level].seconds / static_cast<double>(levels_[level].solves);
}

Json FrameSolver::finish(Verdict verdict, bool omits_failures, Json::Object summary, Json::Object report) {
  Json::Array levels;
  std::size_t solves = 0;
  std::size_t failures = 0;
  for (std::size_t index = 0; index < levels_.size(); ++index) {
    solves += levels_[index].solves;
    failures += levels_[index].failures;
    levels.emplace_back(Json::Object{{"description", frame_.file().levels[index].description},
                                     {"evaluations", levels_[index].solves},
                                     {"failures", levels_[index].failures},
                                     {"seconds_per_solve", seconds_per_solve(index)}});
  }
  if (failures > 0) {
    verdict.converged = verdict.converged && omits_failures;
    verdict.notes.insert(
        verdict.notes.begin(),
        fmt::format("{} of {} solves failed, and the estimates rest on the others{}. The first failure: {}",
                    failures, solves,
                    omits_failures ? "" : "; mend the model, or accept that with on_failure = \"omit\"",
                    first_failure_));
  }
  summary.insert(summary.begin(), {{"converged", verdict.converged},
                                   {"notes", verdict.notes},
                                   {"evaluations", solves},
                                   {"failures", failures},
                                   {"levels", levels}});
  return frame_.finish(std::move(summary), std::move(report));
}

}  // namespace shoal::study
