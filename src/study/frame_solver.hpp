#pragma once

#include "explore/solver.hpp"
#include "explore/statistics.hpp"
#include "study/frame.hpp"
#include "study/mailbox.hpp"

namespace shoal::study {

/// What a study of sensitivity or propagation tells its user besides the estimates.
struct Verdict {
  bool converged = true;
  std::vector<std::string> notes;

  /// Notes what holds for these outputs, if there are any.
  void note(const std::vector<std::string>& outputs, std::string_view remark);
  /// The same, and the study has not converged.
  void fault(const std::vector<std::string>& outputs, std::string_view remark);
};

/// As `Bounds` in web/src/report/exploration.ts.
Json interval(const explore::Estimate& estimate);

/// Solves batches through a study's log, with progress, a row of solves.csv for each, and a count of
/// failures.
class FrameSolver final : public explore::Solver {
 public:
  /// Starts the servers. The levels must all return equally many numbers.
  FrameSolver(Frame& frame, const Sizes& levels);

  std::size_t dimensions() const override { return frame_.file().problem.prior.size(); }
  std::size_t outputs() const override { return names_.size(); }
  std::vector<explore::Answers> solve(const std::string& phase,
                                      const std::vector<explore::Batch>& batches) override;
  Vector even_scales(Vector unit) const override;
  void announce(const std::string& phase) override { frame_.show({.phase = phase, .detail = counts()}); }

  const std::vector<std::string>& output_names() const { return names_; }
  /// How many solves gave no finite value for this output.
  std::size_t failures(std::size_t output) const { return failures_[output]; }
  double seconds_per_solve(std::size_t level) const;

  /// Adds the verdict, the failures and the levels to the summary, and finishes the study.
  Json finish(Verdict verdict, bool omits_failures, Json::Object summary, Json::Object report);

 private:
  struct Level {
    infer::Solved solved;
    Sizes input_sizes;
    Sizes input_indices;
    std::size_t solves = 0;
    std::size_t failures = 0;  // With an error, or any output that is not finite.
    bool has_answered = false;
    double seconds = 0;
  };
  struct Run;
  struct Letter;

  void submit_more(Run& run, std::size_t index, const std::shared_ptr<Mailbox<Letter>>& mailbox);
  void receive(Run& run, std::size_t question, Outcome outcome);
  void record(const Run& run);
  std::string counts() const;

  Frame& frame_;
  std::vector<Level> levels_;
  std::vector<std::string> names_;
  Sizes failures_;
  std::string first_failure_;
};

}  // namespace shoal::study
