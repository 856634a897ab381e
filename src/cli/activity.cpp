#include "cli/activity.hpp"

#include "api/activity_reporter.hpp"
#include "campaign/operations.hpp"
#include "cli/form.hpp"
#include "core/interrupt.hpp"

namespace shoal::cli {
namespace {

namespace fs = std::filesystem;

std::string given_activity;

std::optional<fs::path> existing_workspace() try {
  const fs::path workspace = chosen_workspace();
  return campaign::is_workspace(workspace) ? std::optional(workspace) : std::nullopt;
} catch (const std::exception&) {
  return std::nullopt;
}

bool was_interrupted() try {
  throw_if_interrupted();
  return false;
} catch (const Interrupted&) {
  return true;
}

}  // namespace

void add_activity_flag(const Command& command) {
  command.hidden().optional("--activity", given_activity, "How the owner starts an activity");
}

ExitStatus run_as_activity(const std::string& kind, const std::string& name, const fs::path& folder,
                           const Command::Action& work) {
  const std::optional<fs::path> workspace = existing_workspace();
  if (!workspace) return work();
  catch_interrupts();
  std::error_code ignored;
  api::ActivityReporter reporter(*workspace, given_activity,
                                 {kind, name, fs::weakly_canonical(fs::absolute(folder, ignored), ignored)});
  try {
    const ExitStatus status = work();
    reporter.end({.state = kind == "pool" ? "stopped" : "finished", .exit_status = status});
    return status;
  } catch (const std::exception& error) {
    const ExitStatus status = dynamic_cast<const InputError*>(&error) ? wrong_input : failure;
    reporter.end(was_interrupted() ? api::ActivityReporter::Ending{"stopped", status}
                                   : api::ActivityReporter::Ending{"failed", status, error.what()});
    throw;
  }
}

}  // namespace shoal::cli
