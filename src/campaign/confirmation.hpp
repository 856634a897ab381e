#pragma once

#include "campaign/fields.hpp"
#include "campaign/operations.hpp"
#include "campaign/schema.hpp"

namespace shoal::campaign {

/// Throws NeedsConfirmation if any of these jobs has begun, unless the request is confirmed.
inline void ask_before_erasing(const Fields& request, const Counts& runs, const Counts& analyses) {
  const auto begun = [](const Counts& counts) { return counts.total() - counts[Status::created]; };
  if (request.flag("confirmed") || begun(runs) + begun(analyses) == 0) return;
  std::string what;
  if (begun(runs) > 0) what = fmt::format("{} run{}", begun(runs), begun(runs) == 1 ? "" : "s");
  if (begun(analyses) > 0) {
    what += fmt::format("{}{} analys{}s", what.empty() ? "" : " and ", begun(analyses),
                        begun(analyses) == 1 ? 'i' : 'e');
  }
  throw NeedsConfirmation("this erases the results and files of {}", what);
}

}  // namespace shoal::campaign
