#include "infer/solves.hpp"

#include <fmt/ranges.h>

#include <condition_variable>
#include <deque>
#include <mutex>

#include "core/interrupt.hpp"

namespace shoal::infer {
namespace {

constexpr auto report_interval = std::chrono::milliseconds(100);

}  // namespace

struct Solves::Inbox {
  std::mutex mutex;
  std::condition_variable arrived;
  std::deque<std::pair<std::size_t, Outcome>> outcomes;
};

Solves::Solves(const Problem& problem, Observer& observer)
    : problem_(problem), observer_(observer), inbox_(std::make_shared<Inbox>()) {
  for (const Level& level : problem.levels) {
    const auto* direct = std::get_if<Direct>(&level.source);
    const auto* solved = std::get_if<Solved>(&level.source);
    direct_.push_back(direct ? direct->model : nullptr);
    input_sizes_.push_back(solved ? solved->evaluator->shape(solved->model, solved->config).inputs : Sizes{});
  }
  progress_.levels.resize(problem.levels.size());
}

Solves::~Solves() {
  for (const auto& [tag, solve] : pending_) {
    std::get_if<Solved>(&problem_.levels[solve.level].source)->evaluator->cancel(solve.ticket);
  }
}

void Solves::install(std::size_t level, std::shared_ptr<const Model> model) {
  direct_[level] = std::move(model);
}

Answer Solves::tally(std::size_t level, const Vector& x, Answer answer) {
  LevelTally& tally = progress_.levels[level];
  ++tally.evaluations;
  if (answer.outputs && problem_.likelihood.accepts(*answer.outputs)) return answer;
  ++tally.failures;
  tally.last_failure = fmt::format("at [{:.6g}], {}", fmt::join(x, ", "),
                                   answer.error.value_or("the model returned a number that is not finite"));
  answer.outputs.reset();
  return answer;
}

Answer Solves::call(std::size_t level, const Vector& x) {
  static const Json no_config = Json::Object{};
  direct_inputs_[0] = x;
  // Reading the clock for every call would cost as much as a cheap model does.
  constexpr std::size_t calls_per_timing = 16;
  const bool timed = progress_.levels[level].evaluations % calls_per_timing == 1;
  const TimePoint started = timed ? Clock::now() : TimePoint{};
  Answer answer;
  try {
    answer.outputs = std::move(direct_[level]->evaluate(direct_inputs_, no_config).front());
  } catch (const std::exception& error) {
    answer.error = error.what();
  }
  if (timed) progress_.levels[level].seconds += calls_per_timing * seconds(Clock::now() - started);
  return tally(level, x, std::move(answer));
}

void Solves::submit(std::size_t tag, std::size_t level, const Vector& x, std::uint64_t seed) {
  const auto& solved = std::get<Solved>(problem_.levels[level].source);
  Request request{
      .model = solved.model, .inputs = split(x, input_sizes_[level]), .config = solved.config, .seed = seed};
  const auto ticket = solved.evaluator->submit(std::move(request), [inbox = inbox_, tag](Outcome outcome) {
    const std::scoped_lock lock(inbox->mutex);
    inbox->outcomes.emplace_back(tag, std::move(outcome));
    inbox->arrived.notify_one();
  });
  pending_.emplace(tag, Pending{level, ticket, x});
}

std::pair<std::size_t, Answer> Solves::wait() {
  std::unique_lock lock(inbox_->mutex, std::defer_lock);
  while (!lock) {
    tick();
    lock.lock();
    if (!inbox_->arrived.wait_for(lock, report_interval, [this] { return !inbox_->outcomes.empty(); }))
      lock.unlock();
  }
  const auto [tag, outcome] = std::move(inbox_->outcomes.front());
  inbox_->outcomes.pop_front();
  lock.unlock();

  const Pending solve = std::move(pending_.extract(tag).mapped());
  if (const auto* lost = std::get_if<WorkerLost>(&outcome.result)) {
    throw_if_interrupted();  // Ctrl-C may have reached the worker first.
    throw Error("level {} gave no answer at {}: {}", solve.level, solve.x, lost->message);
  }
  observer_.on_solve(solve.level, outcome);
  progress_.reused += outcome.reused;
  progress_.levels[solve.level].seconds += seconds(outcome.finished - outcome.started);
  Answer answer;
  if (const auto* outputs = std::get_if<Vectors>(&outcome.result)) {
    answer.outputs = join(*outputs);
    if (answer.outputs->size() != problem_.likelihood.outputs()) {
      throw Error("level {} returned {} numbers at {}, not {}", solve.level, answer.outputs->size(), solve.x,
                  problem_.likelihood.outputs());
    }
  } else {
    answer.error = std::get<ModelError>(outcome.result).message;
  }
  return {tag, tally(solve.level, solve.x, std::move(answer))};
}

std::vector<Answer> Solves::solve_all(std::size_t level, const Vectors& points, RandomStream seeds) {
  std::vector<Answer> answers(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (is_direct(level)) {
      answers[i] = call(level, points[i]);
      ++progress_.done;
    } else {
      submit(i, level, points[i], seeds.bits());
    }
  }
  for (; !pending_.empty(); ++progress_.done) {
    auto [index, answer] = wait();
    answers[index] = std::move(answer);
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
