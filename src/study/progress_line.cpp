#include "study/progress_line.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "core/audience.hpp"

namespace shoal::study {

std::string format_duration(double seconds) {
  const auto in = [&](double unit, std::string_view name) {
    return fmt::format("{:.{}f} {}", seconds / unit, seconds / unit < 9.95 ? 1 : 0, name);
  };
  if (seconds < 1e-3) return in(1e-6, "µs");
  if (seconds < 1) return in(1e-3, "ms");
  if (seconds < 120) return in(1, "s");
  if (seconds < 7200) return in(60, "min");
  return seconds < 172800 ? in(3600, "h") : in(86400, "days");
}

Status status_of(const infer::Progress& progress) {
  std::vector<std::string> solves;
  std::vector<std::string> acceptance;
  for (const infer::LevelTally& level : progress.levels) {
    solves.push_back(level.evaluations < 100'000 ? fmt::format("{}", level.evaluations)
                                                 : fmt::format("{}k", level.evaluations / 1000));
    acceptance.push_back(level.steps > 0 ? fmt::format("{:.2f}", level.acceptance()) : "-");
  }
  std::string detail;
  if (std::isfinite(progress.ess))
    detail = fmt::format("ESS {:.0f} | R-hat {:.3f} | ", progress.ess, progress.r_hat);
  detail += fmt::format("solves {}", fmt::join(solves, ", "));
  if (progress.levels.back().steps > 0) detail += fmt::format(" | accepted {}", fmt::join(acceptance, ", "));
  return {progress.phase, progress.done, progress.total, detail, progress.reused};
}

std::string ProgressLine::describe(const Status& status) const {
  std::string line = status.phase;
  if (const double done = status.done - done_before_; done > 0 && status.total > status.done) {
    const double left = seconds(Clock::now() - measured_since_) / done * (status.total - status.done);
    line += fmt::format(", {} left", format_duration(std::max(left, 1.0)));
  }
  return status.detail.empty() ? line : line + " | " + status.detail;
}

void ProgressLine::show(const Status& status) {
  const bool new_phase = std::exchange(phase_, status.phase) != status.phase;
  if (std::exchange(reused_, status.reused) != status.reused || new_phase) {
    measured_since_ = Clock::now();
    done_before_ = status.done;
  }
  const std::string text = describe(status);
  line_.show(text, new_phase);
  if (audience()) audience()->show_progress({status.phase, status.done, status.total, text});
}

}  // namespace shoal::study
