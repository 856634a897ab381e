#include "study/logged_model.hpp"

#include <limits>

namespace shoal::study {
namespace {

constexpr auto answered_at_once = std::numeric_limits<Evaluator::Ticket>::max();

}  // namespace

LoggedModel::LoggedModel(Evaluator& inner, store::EvaluationLog& log, store::EvaluationLog::ModelId id,
                         std::vector<store::LoggedSolve> earlier)
    : inner_(inner), log_(log), id_(id) {
  for (store::LoggedSolve& solve : earlier) {
    const std::uint64_t seed = solve.seed;
    earlier_.emplace(seed, std::move(solve));
  }
}

Evaluator::Ticket LoggedModel::submit(Request request, Callback done) {
  if (request.operation != Operation::evaluate) return inner_.submit(std::move(request), std::move(done));
  for (auto [entry, end] = earlier_.equal_range(request.seed); entry != end; ++entry) {
    const store::LoggedSolve& solve = entry->second;
    if (solve.inputs != request.inputs) continue;
    const auto duration =
        std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(solve.seconds));
    done({.result = solve.outputs, .finished = TimePoint(duration), .reused = true});
    return answered_at_once;
  }

  log_.check_health();
  store::LoggedSolve solve{.inputs = request.inputs, .seed = request.seed};
  return inner_.submit(std::move(request), [&log = log_, id = id_, solve = std::move(solve),
                                            done = std::move(done)](Outcome outcome) mutable {
    if (const auto* outputs = std::get_if<Vectors>(&outcome.result)) {
      solve.outputs = *outputs;
      solve.seconds = seconds(outcome.finished - outcome.started);
      log.append(id, std::move(solve));
    }
    done(std::move(outcome));
  });
}

void LoggedModel::cancel(Ticket ticket) {
  if (ticket != answered_at_once) inner_.cancel(ticket);
}

}  // namespace shoal::study
