#pragma once

#include "core/terminal.hpp"
#include "infer/progress.hpp"

namespace shoal::study {

/// A duration in the unit that suits it, such as "12 ms" or "3.5 h".
std::string format_duration(double seconds);

/// Shows a study's progress on stderr: one line that is redrawn on a terminal, and otherwise a new
/// line for each phase and every ten seconds.
class ProgressLine : public infer::Observer {
 public:
  void on_progress(const infer::Progress& progress) override;

 private:
  std::string describe(const infer::Progress& progress) const;

  StatusLine line_{std::chrono::seconds(10)};
  std::string phase_;
  // Time left is judged by the pace since here, which is the end of any solves taken from the log.
  TimePoint measured_since_;
  double done_before_ = 0;
  std::size_t reused_ = 0;
};

}  // namespace shoal::study
