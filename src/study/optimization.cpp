#include "study/optimization.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "study/mailbox.hpp"
#include "study/optimization_results.hpp"

namespace shoal::study {
namespace {

using explore::Role;
using explore::Trial;

/// A model may crash its server at some points, but so many in a row are an outage.
constexpr std::size_t most_lost_in_a_row = 20;

/// A solve's seed holds its index and role, so the log alone tells a resumed search what each solve was, and
/// which belong to another goal or --seed.
class Seeds {
 public:
  Seeds(std::uint64_t seed, std::uint64_t signature)
      : origin_(RandomStream("optimization", {.seed = seed, .chain = signature}).bits()) {}

  std::uint64_t of(const Trial& trial) const {
    return origin_ + stride * (trial.index * roles + static_cast<std::uint64_t>(trial.role));
  }

  std::optional<Trial> trial_of(std::uint64_t seed) const {
    const std::uint64_t place = (seed - origin_) * inverse;
    if (place >> 28 != 0 || place % roles >= explore::role_names.size()) return std::nullopt;
    return Trial{.index = place / roles, .role = static_cast<Role>(place % roles)};
  }

 private:
  static constexpr std::uint64_t roles = 8;
  static constexpr std::uint64_t stride = 0x9E3779B97F4A7C15;
  static constexpr std::uint64_t inverse = 0xF1DE83E19937733D;
  static_assert(stride * inverse == 1);

  std::uint64_t origin_;
};

/// Passes points from the search to the model, and values back.
class Driver {
 public:
  Driver(Frame& frame, const OptimizationTable& table)
      : frame_(frame),
        level_(table.level()),
        names_(frame.output_names(level_)),
        goal_(table.goal(names_)),
        search_(table.options(goal_, frame.setup().seed)),
        seeds_(frame.setup().seed, goal_.signature()),
        model_(frame.logged(level_)),
        input_sizes_(model_.evaluator->shape(model_.model, model_.config).inputs) {}

  void recall();
  void search();
  Json finish();

 private:
  struct Answer {
    Trial trial;
    Vector inputs;
    Outcome outcome;
  };

  void submit(Trial trial, Vector inputs);
  void receive_all();
  void receive(Answer& answer);
  void show();

  Frame& frame_;
  std::size_t level_;
  std::vector<std::string> names_;
  Goal goal_;
  explore::Search search_;
  Seeds seeds_;
  infer::Solved model_;
  Sizes input_sizes_;
  std::shared_ptr<Mailbox<Answer>> mailbox_ = std::make_shared<Mailbox<Answer>>();
  Goal::Scored least_{{}, explore::not_a_number};
  Vector least_outputs_;
  Vector confirmed_;  // The parameters of the latest solve that confirmed a point.
  std::size_t failures_ = 0;
  std::size_t lost_in_a_row_ = 0;
  std::string first_failure_;
};

void Driver::recall() {
  std::map<std::size_t, std::pair<Trial, const store::LoggedSolve*>> in_order;
  for (const auto& [seed, solve] : frame_.logged_model(level_).earlier()) {
    if (const auto trial = seeds_.trial_of(seed)) in_order.try_emplace(trial->index, *trial, &solve);
  }
  for (auto& [index, logged] : in_order) {
    Vector inputs = join(logged.second->inputs);
    logged.first.point = goal_.unit_of(inputs);
    submit(logged.first, std::move(inputs));
    receive_all();
  }
  if (in_order.empty() && !frame_.logged_model(level_).earlier().empty())
    print_note("The search starts afresh: the logged solves had another --seed, goal, range or data.");

  std::map<std::size_t, std::pair<Trial, Vector>> unlogged;
  for (auto& [seed, inputs] : frame_.ordered(level_)) {
    const std::optional<Trial> trial = seeds_.trial_of(seed);
    if (trial && !in_order.contains(trial->index))
      unlogged.try_emplace(trial->index, *trial, std::move(inputs));
  }
  for (auto& [index, left] : unlogged) {
    left.first.point = goal_.unit_of(left.second);
    search_.adopt(left.first);
    submit(left.first, std::move(left.second));
  }
}

void Driver::search() {
  while (true) {
    const std::size_t slots = std::max<std::size_t>(1, model_.evaluator->slots());
    // A point that waits is chosen without the latest values. That is worth it only where solves are so
    // short that the way to a server counts.
    const std::size_t wanted = search_.optimiser() == explore::Optimiser::evolution ? 2 * slots : slots;
    while (search_.running() < wanted) {
      const std::optional<Trial> trial = search_.ask(slots);
      if (!trial) break;
      submit(*trial, goal_.inputs_at(trial->point));
      throw_if_interrupted();
    }
    show();
    if (search_.running() == 0) return;
    receive_all();
  }
}

void Driver::submit(Trial trial, Vector inputs) {
  Request request{.model = model_.model,
                  .inputs = split(inputs, input_sizes_),
                  .config = model_.config,
                  .seed = seeds_.of(trial)};
  model_.evaluator->submit(std::move(request),
                           [mailbox = mailbox_, trial = std::move(trial), inputs = std::move(inputs)](
                               Outcome outcome) { mailbox->post({trial, inputs, std::move(outcome)}); });
}

void Driver::receive_all() {
  std::vector<Answer> answers = mailbox_->collect();
  throw_if_interrupted();  // Ctrl-C may have reached a worker first.
  for (Answer& answer : answers) receive(answer);
}

void Driver::receive(Answer& answer) {
  auto& [trial, inputs, outcome] = answer;
  Vector outputs;
  std::string failure = "its value was not finite";
  if (const auto* values = std::get_if<Vectors>(&outcome.result)) {
    outputs = join(*values);
    if (outputs.size() != names_.size()) {
      outcome.result =
          ModelError{.message = fmt::format("it returned {} numbers, not {}", outputs.size(), names_.size())};
      outputs.clear();
    }
  }
  if (const auto* error = std::get_if<ModelError>(&outcome.result)) failure = error->message;
  if (const auto* lost = std::get_if<WorkerLost>(&outcome.result)) {
    failure = lost->message;
    if (++lost_in_a_row_ == most_lost_in_a_row)
      throw Error("{} gave no answer {} times in a row: {}", frame_.file().levels[level_].description,
                  most_lost_in_a_row, failure);
  } else {
    lost_in_a_row_ = 0;
    frame_.on_solve(level_, outcome);
    trial.seconds = seconds(outcome.finished - outcome.started);
  }

  const Goal::Scored scored = goal_.score(inputs, outputs);
  frame_.record(level_, explore::role_names[static_cast<std::size_t>(trial.role)], scored.parameters,
                seeds_.of(trial), outcome);
  trial.value = goal_.sign() * scored.value;
  if (trial.failed()) {
    if (failures_++ == 0) first_failure_ = failure;
  } else {
    if (trial.role == Role::confirm) confirmed_ = scored.parameters;
    if (!(trial.value >= goal_.sign() * least_.value))
      std::tie(least_, least_outputs_) = std::tie(scored, outputs);
  }
  search_.tell(std::move(trial));
}

void Driver::show() {
  const std::size_t solves = search_.trials().size();
  constexpr std::array phases{"covering the region", "Bayesian optimisation", "differential evolution"};
  Status status{.phase = phases[static_cast<std::size_t>(search_.optimiser())],
                .done = static_cast<double>(solves),
                .total = static_cast<double>(search_.planned_solves()),
                .detail = fmt::format("solves {}", solves)};
  if (failures_ > 0) status.detail += fmt::format(" | failed {}", failures_);
  if (failures_ < solves)
    status.detail += fmt::format(" | {} {:.7g}", search_.is_noisy() ? "luckiest" : "best", least_.value);
  frame_.show(std::move(status));
}

Json Driver::finish() {
  const std::optional<explore::Best> best = search_.best();
  if (!best) {
    throw Error("all {} solves of {} failed; for example: {}", failures_,
                frame_.file().levels[level_].description, first_failure_);
  }
  const bool is_confirmed = best->confirmations > 0;
  const Optimized found{frame_.file(),
                        level_,
                        names_,
                        goal_,
                        search_,
                        is_confirmed ? confirmed_ : least_.parameters,
                        is_confirmed ? Vector() : least_outputs_,
                        first_failure_};
  return frame_.finish(found.summary(), found.report());
}

}  // namespace

Json run_optimization(ProblemFile& file, const Setup& setup, const OptimizationFlags& flags) {
  const OptimizationTable table(file, flags);
  // Starting servers may mean hours in a queue, so what can be refused without them is refused now.
  if (!file.output_names.empty()) table.goal(file.output_names);
  table.options({file.problem, table.level(), Goal::Kind::minimum, 0}, setup.seed).check();
  file.keep_only({table.level()});
  Frame frame(file, setup);
  Driver driver(frame, table);
  driver.recall();
  driver.search();
  return driver.finish();
}

}  // namespace shoal::study
