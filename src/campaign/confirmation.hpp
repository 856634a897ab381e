#pragma once

#include "campaign/fields.hpp"
#include "campaign/operations.hpp"
#include "campaign/schema.hpp"
#include "core/text.hpp"

namespace shoal::campaign {

/// Throws NeedsConfirmation if any of these jobs has begun, unless the request is confirmed.
inline void ask_before_erasing(const Fields& request, const Counts& runs, const Counts& analyses) {
  const auto begun = [](const Counts& counts) { return counts.total() - counts[Status::created]; };
  if (request.flag("confirmed") || begun(runs) + begun(analyses) == 0) return;
  std::string what;
  if (begun(runs) > 0) what = counted(begun(runs), "run");
  if (begun(analyses) > 0) what += (what.empty() ? "" : " and ") + counted(begun(analyses), "analysis");
  throw NeedsConfirmation("this erases the results and files of {}", what);
}

}  // namespace shoal::campaign
