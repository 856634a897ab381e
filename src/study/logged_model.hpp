#pragma once

#include <unordered_map>

#include "core/evaluator.hpp"
#include "store/evaluation_log.hpp"

namespace shoal::study {

/// An evaluator for one model and config that logs each value, and answers from the log what an
/// earlier run has solved. Since a study asks the same questions each time, that is all it needs to
/// resume. Errors are not logged: their cause may have been mended.
/// The log must outlive the inner evaluator.
class LoggedModel final : public Evaluator {
 public:
  LoggedModel(Evaluator& inner, store::EvaluationLog& log, store::EvaluationLog::ModelId id,
              std::vector<store::LoggedSolve> earlier);

  ModelShape shape(const std::string& model, const Json& config) override {
    return inner_.shape(model, config);
  }
  std::size_t slots() const override { return inner_.slots(); }
  Ticket submit(Request request, Callback done) override;
  void cancel(Ticket ticket) override;

 private:
  Evaluator& inner_;
  store::EvaluationLog& log_;
  store::EvaluationLog::ModelId id_;
  std::unordered_multimap<std::uint64_t, store::LoggedSolve> earlier_;  // By seed.
};

}  // namespace shoal::study
