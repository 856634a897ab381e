#include "study/logged_model.hpp"

#include <limits>

namespace shoal::study {
namespace {

constexpr auto answered_at_once = std::numeric_limits<Evaluator::Ticket>::max();
constexpr std::size_t most_looks = 6;

std::string derivative_of(const Request& request) {
  if (request.operation == Operation::evaluate) return {};
  const auto& [out_wrt, in_wrt, in_wrt2, sens, vec] = request.derivative;
  return Json(Json::Array{static_cast<int>(request.operation), out_wrt, in_wrt, in_wrt2, sens, vec})
      .dump(Json::NonFinite::as_words);
}

Outcome outcome_of(const store::LoggedSolve& solve) {
  const auto duration =
      std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(solve.seconds));
  Outcome outcome{.result = solve.outputs, .finished = TimePoint(duration), .reused = true};
  if (solve.error) outcome.result = *solve.error;
  return outcome;
}

}  // namespace

LoggedModel::LoggedModel(Evaluator& inner, store::EvaluationLog& log, store::EvaluationLog::ModelId id,
                         std::vector<store::LoggedSolve> earlier, Surroundings surroundings)
    : inner_(inner), log_(log), id_(id), surroundings_(std::move(surroundings)) {
  for (store::LoggedSolve& solve : earlier) {
    const std::uint64_t seed = solve.seed;
    earlier_.emplace(seed, std::move(solve));
  }
  log_.set_surroundings(id_, surroundings_.dump());
}

Evaluator::Ticket LoggedModel::submit(Request request, Callback done) {
  store::LoggedSolve solve{
      .inputs = request.inputs, .seed = request.seed, .derivative = derivative_of(request)};
  const bool keeps_error = keeps_errors_ || !solve.derivative.empty();
  for (auto [entry, end] = earlier_.equal_range(request.seed); entry != end; ++entry) {
    const store::LoggedSolve& known = entry->second;
    if (known.inputs != solve.inputs || known.derivative != solve.derivative || (known.error && !keeps_error))
      continue;
    done(outcome_of(known));
    return answered_at_once;
  }

  log_.check_health();
  return inner_.submit(std::move(request),
                       [&log = log_, id = id_, finished = finished_, keeps_error, solve = std::move(solve),
                        done = std::move(done)](Outcome outcome) mutable {
                         solve.seconds = seconds(outcome.finished - outcome.started);
                         if (const auto* outputs = std::get_if<Vectors>(&outcome.result)) {
                           solve.outputs = *outputs;
                           log.append(id, solve);
                         } else if (const auto* error = std::get_if<ModelError>(&outcome.result)) {
                           solve.error = *error;
                           if (keeps_error && error->type != "UnsupportedFeature") log.append(id, solve);
                         }
                         ++*finished;
                         done(std::move(outcome));
                       });
}

void LoggedModel::on_solve() {
  log_.check_health();
  if (looks_ == most_looks || *finished_ < next_look_) return;
  ++looks_;
  next_look_ = *finished_ + looks_ * looks_;
  if (surroundings_.look_for_outputs()) log_.set_surroundings(id_, surroundings_.dump());
}

void LoggedModel::cancel(Ticket ticket) {
  if (ticket != answered_at_once) inner_.cancel(ticket);
}

}  // namespace shoal::study
