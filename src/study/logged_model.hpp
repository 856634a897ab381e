#pragma once

#include <atomic>
#include <unordered_map>

#include "core/evaluator.hpp"
#include "store/evaluation_log.hpp"
#include "study/surroundings.hpp"

namespace shoal::study {

/// An evaluator for one model and config that logs each answer, and gives from the log what an earlier
/// run has solved. Since a study asks the same questions each time, that is all it needs to resume.
/// One thread submits, and the log must outlive the inner evaluator.
class LoggedModel final : public Evaluator {
 public:
  LoggedModel(Evaluator& inner, store::EvaluationLog& log, store::EvaluationLog::ModelId id,
              std::vector<store::LoggedSolve> earlier, Surroundings surroundings);

  ModelShape shape(const std::string& model, const Json& config) override {
    return inner_.shape(model, config);
  }
  std::size_t slots() const override { return inner_.slots(); }
  Ticket submit(Request request, Callback done) override;
  void cancel(Ticket ticket) override;

  /// What earlier runs solved, by seed, for a study whose questions depend on the order of the answers.
  const std::unordered_multimap<std::uint64_t, store::LoggedSolve>& earlier() const { return earlier_; }
  /// From now on an error in a value is neither logged nor taken from the log. It stops the study, which
  /// must ask again once the cause is mended.
  void leave_out_errors() { keeps_errors_ = false; }
  /// Call it after each solve. It throws if solves can no longer be logged, since thousands may be waiting,
  /// and learns which files around the model are its output.
  void on_solve();

 private:
  Evaluator& inner_;
  store::EvaluationLog& log_;
  store::EvaluationLog::ModelId id_;
  std::unordered_multimap<std::uint64_t, store::LoggedSolve> earlier_;  // By seed.
  Surroundings surroundings_;
  bool keeps_errors_ = true;
  std::shared_ptr<std::atomic<std::size_t>> finished_ = std::make_shared<std::atomic<std::size_t>>();
  std::size_t looks_ = 0;
  std::size_t next_look_ = 1;  // In finished solves.
};

}  // namespace shoal::study
