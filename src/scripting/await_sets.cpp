#include <algorithm>
#include <thread>

#include "campaign/selection.hpp"
#include "scripting/operations.hpp"

namespace shoal::scripting {
namespace {

using namespace std::chrono_literals;
using campaign::Id;

constexpr double longest_wait_seconds = 2;  // An owner that is to leave waits longer for its operations.

/// Sets that are waited for together.
struct Group {
  std::vector<Id> sets;
  bool needs_runs = false;
  bool is_empty = false;

  bool is_done(const campaign::View& view) {
    // The newest are the likeliest to be pending.
    for (auto set = sets.rbegin(); set != sets.rend(); ++set) {
      const campaign::Counts counts = view.counts(campaign::simulator_with_set(view, *set), *set);
      is_empty = needs_runs && counts.total() == 0;
      if (is_empty || counts.pending() > 0) {
        std::iter_swap(set, sets.rbegin());
        return false;
      }
    }
    return true;
  }
};

Json troubles_of(campaign::Workspace& workspace, const std::vector<Group>& groups) {
  Json::Array troubles = campaign::status(workspace, Json::Object{}).at("troubles").array();
  if (const auto empty = std::ranges::find(groups, true, &Group::is_empty); empty != groups.end())
    troubles.emplace_back(fmt::format("the set {} has no runs yet", empty->sets.back().text()));
  return troubles;
}

}  // namespace

Json await_sets(campaign::Workspace& workspace, const Json& request) {
  const campaign::Fields fields(request, {"groups", "seconds"});
  std::vector<Group> groups;
  for (const Json& given : fields.list("groups")) {
    const campaign::Fields group(given, {"sets", "needs_runs"});
    groups.push_back({campaign::ids_in(group, "sets"), group.flag("needs_runs")});
  }
  const std::chrono::duration<double> patience(
      std::min(fields.duration("seconds").value_or(0), longest_wait_seconds));
  const TimePoint start = Clock::now();
  for (std::optional<std::uint64_t> seen;;) {
    const TimePoint before = Clock::now();
    Json::Array done;
    if (const std::uint64_t now = campaign::revision(workspace); now != std::exchange(seen, now)) {
      const campaign::Snapshot view(workspace);
      for (std::size_t i = 0; i < groups.size(); ++i) {
        if (groups[i].is_done(view)) done.emplace_back(i);
      }
    }
    if (!done.empty()) return Json::Object{{"done", done}, {"troubles", Json::Array{}}};
    const TimePoint after = Clock::now();
    if (after - start >= patience)
      return Json::Object{{"done", done}, {"troubles", troubles_of(workspace, groups)}};
    // Short waits end promptly, long ones wake seldom, and checking takes at most a tenth of a core.
    std::this_thread::sleep_for(std::max<Clock::duration>({1ms, (after - start) / 50, 9 * (after - before)}));
  }
}

}  // namespace shoal::scripting
