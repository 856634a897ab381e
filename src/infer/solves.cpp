#include "infer/solves.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "core/interrupt.hpp"

namespace shoal::infer {
namespace {

constexpr auto report_interval = std::chrono::milliseconds(100);

}  // namespace

bool Solve::answers(const Question& question) const {
  return level == question.level && x == question.x &&
         (question.weights ? weights == *question.weights : !weights);
}

struct Solves::Inbox {
  std::mutex mutex;
  std::condition_variable arrived;
  std::deque<std::pair<std::uint64_t, Outcome>> outcomes;
};

Solves::Solves(const Problem& problem, Observer& observer)
    : problem_(problem), observer_(observer), inbox_(std::make_shared<Inbox>()) {
  for (const Level& level : problem.levels) {
    Source source{.solved = std::get_if<Solved>(&level.source),
                  .indices = problem.input_indices(sources_.size())};
    if (const auto* direct = std::get_if<Direct>(&level.source)) source.direct = direct->model;
    if (const Solved* solved = source.solved)
      source.shape = solved->evaluator->shape(solved->model, solved->config);
    sources_.push_back(std::move(source));
  }
  progress_.levels.resize(problem.levels.size());
}

void Solves::abandon() {
  for (const auto& [tag, pending] : pending_) {
    sources_[pending.solve->level].solved->evaluator->cancel(pending.ticket);
    LevelTally& tally = progress_.levels[pending.solve->level];
    if (pending.solve->weights) continue;
    ++tally.evaluations;
    ++tally.unused;
  }
  pending_.clear();
  busy_.clear();
  inbox_ = std::make_shared<Inbox>();
}

void Solves::install(std::size_t level, std::shared_ptr<const Model> model) {
  sources_[level].direct = std::move(model);
}

/// Drops numbers that say nothing.
void Solves::screen(bool is_gradient, Answer& answer) const {
  if (!answer.outputs) return;
  const bool usable = is_gradient
                          ? std::ranges::all_of(*answer.outputs, [](double x) { return std::isfinite(x); })
                          : problem_.likelihood.accepts(*answer.outputs);
  if (!usable || answer.error) answer.outputs.reset();
}

void Solves::count_failure(const Question& question, const Answer& answer) {
  LevelTally& tally = progress_.levels[question.level];
  if (question.weights) {
    ++tally.gradient_failures;
    return;
  }
  ++tally.failures;
  tally.last_failure =
      fmt::format("at [{:.6g}], {}", fmt::join(problem_.inputs_at(question.level, question.x), ", "),
                  answer.error.value_or("the model returned a number that is not finite"));
}

Answer Solves::peek(const Question& question) {
  static const Json no_config = Json::Object{};
  const Source& source = sources_[question.level];
  Vector& inputs = direct_inputs_[0];
  inputs.resize(source.indices.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = question.x[source.indices[i]];
  Answer answer;
  try {
    if (question.weights) {
      const Vector slopes = source.direct->differentiate(Operation::gradient, {.sens = *question.weights},
                                                         direct_inputs_, no_config);
      answer.outputs.emplace(question.x.size());
      for (std::size_t i = 0; i < inputs.size(); ++i) (*answer.outputs)[source.indices[i]] = slopes[i];
    } else {
      answer.outputs = std::move(source.direct->evaluate(direct_inputs_, no_config).front());
    }
  } catch (const std::exception& error) {
    answer.error = error.what();
  }
  screen(question.weights != nullptr, answer);
  return answer;
}

Answer Solves::call(const Question& question) {
  LevelTally& tally = progress_.levels[question.level];
  // Reading the clock for every call would cost as much as a cheap model does.
  constexpr std::size_t calls_per_timing = 16;
  const bool timed = !question.weights && tally.evaluations % calls_per_timing == 1;
  const TimePoint started = timed ? Clock::now() : TimePoint{};
  Answer answer = peek(question);
  if (timed) tally.seconds += calls_per_timing * seconds(Clock::now() - started);
  ++(question.weights ? tally.gradients : tally.evaluations);
  if (!answer.outputs) count_failure(question, answer);
  return answer;
}

void Solves::submit(Request request, Pending pending) {
  Evaluator& evaluator = *sources_[pending.solve->level].solved->evaluator;
  const std::uint64_t tag = next_tag_++;
  pending.ticket = evaluator.submit(std::move(request), [inbox = inbox_, tag](Outcome outcome) {
    const std::scoped_lock lock(inbox->mutex);
    inbox->outcomes.emplace_back(tag, std::move(outcome));
    inbox->arrived.notify_one();
  });
  ++pending.solve->open_requests;
  ++busy_[&evaluator];
  pending_.emplace(tag, std::move(pending));
}

std::shared_ptr<const Solve> Solves::start(const Question& question, std::uint64_t seed, bool ahead) {
  const Source& source = sources_[question.level];
  const auto solve = std::make_shared<Solve>(Solve{.level = question.level, .x = question.x});
  Request request{.model = source.solved->model,
                  .inputs = split(problem_.inputs_at(question.level, question.x), source.shape.inputs),
                  .config = source.solved->config,
                  .seed = seed,
                  .priority = ahead ? -1 : 0};
  if (!question.weights) {
    submit(std::move(request), {solve});
    return solve;
  }

  solve->weights = *question.weights;
  solve->answer.outputs.emplace(question.x.size());
  request.operation = Operation::gradient;
  const Vectors weights = split(*question.weights, source.shape.outputs);
  for (std::size_t in = 0, first = 0; in < source.shape.inputs.size(); first += source.shape.inputs[in++]) {
    for (std::size_t out = 0; out < weights.size(); ++out) {
      request.derivative = {.out_wrt = out, .in_wrt = in, .sens = weights[out]};
      solve->parts.push_back({});
      submit(request, {.solve = solve,
                       .part = solve->parts.size() - 1,
                       .first_input = first,
                       .inputs = source.shape.inputs[in]});
    }
  }
  return solve;
}

void Solves::take_in(const Pending& pending, Outcome outcome) {
  Solve& solve = *pending.solve;
  const Source& source = sources_[solve.level];
  --busy_[source.solved->evaluator];
  --solve.open_requests;
  if (const auto* lost = std::get_if<WorkerLost>(&outcome.result)) {
    solve.lost = lost->message;
    solve.answer.outputs.reset();
    return;
  }
  observer_.on_solve(solve.level, outcome);
  progress_.reused += outcome.reused;
  LevelTally& tally = progress_.levels[solve.level];
  if (solve.weights) {
    ++tally.gradients;
  } else {
    ++tally.evaluations;
    ++tally.unused;
    tally.seconds += seconds(outcome.finished - outcome.started);
  }

  if (const auto* error = std::get_if<ModelError>(&outcome.result)) {
    if (solve.weights && error->type == "UnsupportedFeature") {
      throw InputError(
          "the proposal needs gradients, which the model of level {} does not offer. Choose another "
          "proposal, or make level 0 a surrogate",
          solve.level);
    }
    solve.answer.error = error->message;
  } else {
    Vector numbers = join(std::get<Vectors>(outcome.result));
    const std::size_t wanted = solve.weights ? pending.inputs : problem_.likelihood.outputs();
    if (numbers.size() != wanted) {
      throw Error("level {} returned {}{} numbers at {}, not {}", solve.level,
                  solve.weights ? "a gradient of " : "", numbers.size(),
                  problem_.inputs_at(solve.level, solve.x), wanted);
    }
    if (solve.weights) {
      Vector& slopes = solve.parts[pending.part];
      slopes.resize(solve.x.size());
      for (std::size_t i = 0; i < wanted; ++i) slopes[source.indices[pending.first_input + i]] = numbers[i];
    } else {
      solve.answer.outputs = std::move(numbers);
    }
  }
  if (!solve.is_done() || !solve.answer.outputs) return;
  for (const Vector& slopes : solve.parts) add_multiple(1, slopes, *solve.answer.outputs);
  screen(solve.weights.has_value(), solve.answer);
}

bool Solves::poll() {
  tick();
  std::unique_lock lock(inbox_->mutex);
  if (inbox_->outcomes.empty()) return false;
  auto [tag, outcome] = std::move(inbox_->outcomes.front());
  inbox_->outcomes.pop_front();
  lock.unlock();
  take_in(pending_.extract(tag).mapped(), std::move(outcome));
  return true;
}

void Solves::wait() {
  while (!poll()) {
    std::unique_lock lock(inbox_->mutex);
    inbox_->arrived.wait_for(lock, report_interval, [this] { return !inbox_->outcomes.empty(); });
  }
}

Answer Solves::use(const Solve& solve) {
  if (solve.lost) {
    throw_if_interrupted();  // Ctrl-C may have reached the worker first.
    throw Error("level {} gave no answer at {}: {}", solve.level, problem_.inputs_at(solve.level, solve.x),
                *solve.lost);
  }
  if (!solve.weights) --progress_.levels[solve.level].unused;
  if (!solve.answer.outputs)
    count_failure({solve.level, solve.x, solve.weights ? &*solve.weights : nullptr}, solve.answer);
  return solve.answer;
}

Answer Solves::finish(const Solve& solve) {
  while (!solve.is_done()) wait();
  return use(solve);
}

std::size_t Solves::slots(std::size_t level) const {
  return sources_[level].solved->evaluator->slots();
}

bool Solves::has_idle_slot(std::size_t level) const {
  const auto found = busy_.find(sources_[level].solved->evaluator);
  return (found == busy_.end() ? 0 : found->second) < slots(level);
}

std::vector<Answer> Solves::solve_all(std::size_t level, const Vectors& points, RandomStream seeds) {
  std::vector<std::shared_ptr<const Solve>> started;
  if (!is_direct(level)) {
    for (const Vector& x : points) started.push_back(start({level, x}, seeds.bits()));
  }
  std::vector<Answer> answers;
  for (std::size_t i = 0; i < points.size(); ++i, ++progress_.done) {
    answers.push_back(is_direct(level) ? call({level, points[i]}) : finish(*started[i]));
  }
  return answers;
}

void Solves::begin_phase(std::string name, std::size_t total) {
  progress_.phase = std::move(name);
  progress_.done = 0;
  progress_.total = static_cast<double>(total);
  next_report_ = {};
  tick();
}

void Solves::tick() {
  throw_if_interrupted();
  if (const TimePoint now = Clock::now(); now >= next_report_) {
    next_report_ = now + report_interval;
    observer_.on_progress(progress_);
  }
}

}  // namespace shoal::infer
