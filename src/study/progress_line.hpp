#pragma once

#include "core/terminal.hpp"
#include "infer/progress.hpp"

namespace shoal::study {

/// A duration in the unit that suits it, such as "12 ms" or "3.5 h".
std::string format_duration(double seconds);

/// How far a study of any method has come.
struct Status {
  std::string phase;
  /// The work of this phase, in any unit. `total` may be a forecast, or 0 if there is none.
  double done = 0;
  double total = 0;
  std::string detail;      ///< For the end of the line.
  std::size_t reused = 0;  ///< Solves that came from a log.
};

Status status_of(const infer::Progress& progress);

/// Shows a study's progress on stderr: one line that is redrawn on a terminal, and otherwise a new
/// line for each phase and every ten seconds.
class ProgressLine : public infer::Observer {
 public:
  void show(const Status& status);
  void on_progress(const infer::Progress& progress) override { show(status_of(progress)); }

 private:
  std::string describe(const Status& status) const;

  StatusLine line_{std::chrono::seconds(10)};
  std::string phase_;
  // Time left is judged by the pace since here, which is the end of any solves taken from the log.
  TimePoint measured_since_;
  double done_before_ = 0;
  std::size_t reused_ = 0;
};

}  // namespace shoal::study
