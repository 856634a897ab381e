#include "api/notifier.hpp"

#include <algorithm>
#include <condition_variable>
#include <set>

#include "api/log.hpp"
#include "api/pace.hpp"
#include "api/webhook.hpp"
#include "campaign/job_row.hpp"
#include "campaign/workspace.hpp"

namespace shoal::api {
namespace {

using namespace std::chrono_literals;
using campaign::Counts;
using campaign::Executable;
using campaign::Id;
using campaign::JobRow;
using campaign::Key;
using campaign::Snapshot;
using campaign::Status;

constexpr std::size_t most_told_singly = 5;

/// Like events that wait to be told: each by itself while they are few, and else only their number.
struct Tidings {
  void add(Notification notification, bool has_failed) {
    failed += has_failed ? 1 : 0;
    if (++count <= most_told_singly) first.push_back(std::move(notification));
  }

  std::vector<Notification> first;
  std::size_t count = 0;
  std::size_t failed = 0;
};

std::string outcome_of(const Counts& counts) {
  std::string text = fmt::format("{} finished", counts[Status::finished]);
  for (const Status status : {Status::failed, Status::cancelled}) {
    if (counts[status] > 0) text += fmt::format(", {} {}", counts[status], name_of(status));
  }
  return text;
}

/// Of its runs and their analyses, in the whole simulator or in one set.
Counts all_counts(const Snapshot& view, const Executable& simulator, const auto&... set) {
  Counts counts = view.counts(simulator, set...);
  for (const Executable* analyzer : view.catalog().analyzers_of(simulator))
    counts += view.counts(*analyzer, set...);
  return counts;
}

}  // namespace

class Notifier::State {
 public:
  State(campaign::Workspace& workspace, std::string public_url)
      : workspace_(workspace), public_url_(std::move(public_url)), revision_(campaign::revision(workspace)) {
    const Snapshot view(workspace_);
    for (const Executable& simulator : view.catalog().simulators)
      last_[simulator.key] = all_counts(view, simulator);
  }

  void look(bool is_last) try {
    log_troubles();
    const std::uint64_t revision = campaign::revision(workspace_);
    if (revision == revision_ && done_.empty() && details_.empty()) return;
    NotificationSettings settings = NotificationSettings::of(workspace_);
    if (settings.public_url.empty()) settings.public_url = public_url_;
    {
      const Snapshot view(workspace_);
      note_simulators(view);
      if (settings.level >= 2) note_jobs(view, settings.level);
      if (settings.level < 2) included_ = campaign::time_now();
    }
    revision_ = revision;
    const std::vector<Notification> due = take_due(is_last);
    if (due.empty() || settings.level == 0) return;
    for (const Notification& each : due) log(each.text);
    store_notifications(workspace_, due);
    if (!settings.webhook_url.empty()) post_to_webhook(settings, due);
  } catch (const std::exception& error) {
    log(fmt::format("a notification was not sent: {}", error.what()));
  }

 private:
  void log_troubles() {
    const std::vector<std::string> known = std::exchange(troubles_, workspace_.crew().troubles());
    for (const std::string& trouble : troubles_) {
      if (std::ranges::count(known, trouble) == 0) log(trouble);
    }
  }

  std::vector<campaign::Touch> touches() const {
    return workspace_.journal().since(revision_).value_or(std::vector<campaign::Touch>());
  }

  /// Imported jobs raise the counts too, but they ended long ago.
  bool has_collected(const Snapshot& view) const {
    return std::ranges::any_of(touches(), [&](const campaign::Touch& touch) {
      const auto row = JobRow::find(view.database(), touch.job);
      return row && row->real(JobRow::included_at) >= started_;
    });
  }

  void note_simulators(const Snapshot& view) {
    const auto ended = [](const Counts& counts) { return counts[Status::finished] + counts[Status::failed]; };
    for (const Executable& simulator : view.catalog().simulators) {
      const Counts now = all_counts(view, simulator);
      const Counts before = std::exchange(last_[simulator.key], now);
      if (now.pending() > 0) {
        done_.erase(simulator.name);
      } else if (now.total() > 0 &&
                 (before.pending() > 0 || (ended(now) > ended(before) && has_collected(view)))) {
        const std::int64_t failed_analyses = now[Status::failed] - view.counts(simulator)[Status::failed];
        done_[simulator.name] = fmt::format(
            "{} is done: {}{}.", simulator.name, outcome_of(view.counts(simulator)),
            failed_analyses > 0 ? fmt::format("; {} of the analyses failed", failed_analyses) : "");
      }
    }
  }

  /// The journal says which jobs to look at, and the time of inclusion whether their end is news.
  void note_jobs(const Snapshot& view, int level) {
    std::set<Id> touched;
    for (const campaign::Touch& touch : touches()) touched.insert(touch.job);
    std::set<std::pair<Key, Id>> sets;
    const double known = included_;
    for (const Id& id : touched) {
      const auto row = JobRow::find(view.database(), id);
      if (!row || (row->status() != Status::finished && row->status() != Status::failed)) continue;
      if (row->real(JobRow::included_at) <= known) continue;
      included_ = std::max(included_, row->real(JobRow::included_at));
      const campaign::JobRef job = row->ref();
      const Executable& executable = view.catalog().executable(job.executable);
      const Executable& simulator = view.catalog().simulator_of(executable);
      sets.emplace(simulator.key, job.set);
      if (level < 3) continue;
      const bool is_run = !executable.is_analyzer();
      details_[{simulator.name, "jobs"}].add({fmt::format("{} {} of {} {}.", is_run ? "Run" : "Analysis",
                                                          id.text(), executable.name, name_of(job.status)),
                                              (is_run ? "#/runs/" : "#/analyses/") + id.text()},
                                             job.status == Status::failed);
    }
    for (const auto& [key, set] : sets) {
      const Executable& simulator = view.catalog().executable(key);
      const Counts all = all_counts(view, simulator, set);
      if (all.pending() > 0) continue;
      details_[{simulator.name, "sets"}].add(
          {fmt::format("Set {} of {} is done: {}.", set.text(), simulator.name,
                       outcome_of(view.counts(simulator, set))),
           "#/sets/" + set.text()},
          all[Status::failed] > 0);
    }
  }

  /// The end of a long sweep does not wait for the slow pace that its jobs have set.
  std::vector<Notification> take_due(bool is_last) {
    const auto now = std::chrono::steady_clock::now();
    const bool tells_all = is_last || (!done_.empty() && done_pace_.take(now));
    std::vector<Notification> due;
    if (!tells_all && (details_.empty() || !detail_pace_.take(now))) return due;
    for (const auto& [subject, tidings] : std::exchange(details_, {})) {
      const auto& [simulator, noun] = subject;
      if (tidings.count <= most_told_singly) {
        due.insert(due.end(), tidings.first.begin(), tidings.first.end());
      } else {
        due.push_back({fmt::format("{} {} of {} have ended, {} with a failure.", tidings.count, noun,
                                   simulator, tidings.failed),
                       fmt::format("#/simulators/{}/{}", simulator, noun == "sets" ? "sets" : "runs")});
      }
    }
    if (!tells_all) return due;
    for (const auto& [simulator, text] : std::exchange(done_, {}))
      due.push_back({text, "#/simulators/" + simulator});
    return due;
  }

  campaign::Workspace& workspace_;
  std::string public_url_;
  std::uint64_t revision_;
  const double started_ = campaign::time_now();
  double included_ = started_;
  std::map<Key, Counts> last_;
  std::map<std::string, std::string> done_;                         // By simulator.
  std::map<std::pair<std::string, std::string>, Tidings> details_;  // By simulator and noun.
  std::vector<std::string> troubles_;
  Pace done_pace_;
  Pace detail_pace_;
};

Notifier::Notifier(campaign::Workspace& workspace, std::string public_url)
    : state_(std::make_unique<State>(workspace, std::move(public_url))),
      thread_([this](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        for (bool is_last = false; !is_last;) {
          std::condition_variable_any().wait_for(lock, stop, 500ms, [] { return false; });
          is_last = stop.stop_requested();
          state_->look(is_last);
        }
      }) {}

Notifier::~Notifier() = default;

}  // namespace shoal::api
