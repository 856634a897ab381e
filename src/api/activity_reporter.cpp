#include "api/activity_reporter.hpp"

#include <algorithm>
#include <csignal>

#include "api/marker.hpp"
#include "api/thread_cpu_time.hpp"
#include "campaign/id.hpp"
#include "http/access.hpp"

namespace shoal::api {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto tick = 500ms;
constexpr auto pause_without_owner = 10s;
/// Making a view takes at most one part in this many of a core.
constexpr int pause_per_cost = 50;

void whatever_happens(const std::function<void()>& work) try {
  work();
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a report must not fail the work.
}

/// A server's URL may stand in any message or name.
Json hiding_tokens(const Json& value) {
  if (value.is_string()) return http::without_tokens(value.string());
  if (value.is_array()) {
    Json::Array items;
    items.reserve(value.array().size());
    for (const Json& item : value.array()) items.push_back(hiding_tokens(item));
    return items;
  }
  if (!value.is_object()) return value;
  Json::Object members;
  for (const auto& [key, member] : value.object()) members.emplace_back(key, hiding_tokens(member));
  return members;
}

}  // namespace

ActivityReporter::ActivityReporter(std::filesystem::path workspace, const std::string& id, Subject subject)
    : workspace_(std::move(workspace)), subject_(std::move(subject)), started_at_(campaign::time_now()) {
  whatever_happens([&] {
    process_ = process_mark(getpid());
    entry_ = id.empty() ? ActivityEntry::create(workspace_) : ActivityEntry(workspace_, id);
    thread_ = std::jthread([this](const std::stop_token& stop) { report_until(stop); });
    audience() = this;
  });
}

ActivityReporter::~ActivityReporter() {
  audience() = nullptr;
}

void ActivityReporter::show_progress(Progress progress) {
  const std::lock_guard lock(mutex_);
  progress_ = std::move(progress);
}

void ActivityReporter::show_url(std::string url) {
  const std::lock_guard lock(mutex_);
  url_ = std::move(url);
  has_news_ = true;
  wake_.notify_one();
}

void ActivityReporter::show_view(std::function<Json()> make) {
  wants_view_ = false;
  const std::lock_guard lock(mutex_);
  make_view_ = std::move(make);
  has_news_ = true;
  wake_.notify_one();
}

void ActivityReporter::show_result(Json summary, Json report) {
  const std::lock_guard lock(mutex_);
  result_.emplace(std::move(summary), std::move(report));
}

void ActivityReporter::end(const Ending& ending) {
  if (!thread_.joinable()) return;
  thread_.request_stop();
  thread_.join();
  whatever_happens([&] {
    if (!result_) return;
    replace_privately(entry_->summary_file(), hiding_tokens(result_->first).dump());
    replace_privately(entry_->view_file(), hiding_tokens(Json::Object{{"report", result_->second}}).dump());
  });
  whatever_happens([&] { write_record(ending); });
}

void ActivityReporter::report_until(const std::stop_token& stop) {
  whatever_happens([&] { write_record(std::nullopt); });
  whatever_happens([&] { ActivityEntry::forget_oldest(workspace_); });
  bool has_signalled = false;
  std::optional<Clock::time_point> viewed_at;
  std::chrono::duration<double> pause{};
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    wake_.wait_for(lock, stop, tick, [&] { return std::exchange(has_news_, false); });
    const std::function<Json()> make_view = std::exchange(make_view_, nullptr);
    lock.unlock();
    if (stop.stop_requested()) return;

    if (!has_signalled && entry_->is_asked_to_stop()) has_signalled = kill(getpid(), SIGTERM) == 0;
    if (make_view) {
      viewed_at = Clock::now();
      whatever_happens([&] { pause = write_view(make_view); });
    }
    whatever_happens([&] {
      // Pages need an owner. Without one, a shared file system is spared.
      const bool is_watched = find_owner(workspace_).has_value();
      if (is_watched || campaign::time_now() - written_at_ > pause_without_owner.count())
        write_record(std::nullopt);
      const std::chrono::duration<double> least = is_watched ? tick / 2 : pause_without_owner;
      if (viewed_at && Clock::now() - *viewed_at > std::max(pause, least)) {
        viewed_at.reset();
        wants_view_ = true;
      }
    });
  }
}

void ActivityReporter::write_record(const std::optional<Ending>& ending) {
  std::unique_lock lock(mutex_);
  Json::Object record{{"kind", subject_.kind},
                      {"name", http::without_tokens(subject_.name)},
                      {"folder", subject_.folder.string()},
                      {"url", url_},
                      {"state", ending ? ending->state : "running"},
                      {"exit_status", ending ? Json(ending->exit_status) : Json()},
                      {"error", ending ? hiding_tokens(ending->error) : Json()},
                      {"progress", Json::Object{{"phase", progress_.phase},
                                                {"done", progress_.done},
                                                {"total", progress_.total},
                                                {"text", http::without_tokens(progress_.text)}}},
                      {"started_at", started_at_},
                      {"process", process_}};
  lock.unlock();
  const double now = campaign::time_now();
  const Json news = record;
  if (news == written_ && now - written_at_ < ActivityEntry::heartbeat_seconds) return;
  record.emplace_back("reported_at", now);
  replace_privately(entry_->record_file(), Json(std::move(record)).dump());
  written_ = news;
  written_at_ = now;
}

std::chrono::duration<double> ActivityReporter::write_view(const std::function<Json()>& make) {
  const auto before = thread_cpu_time();
  replace_privately(entry_->view_file(), hiding_tokens(Json::Object{{"live", make()}}).dump());
  return pause_per_cost * (thread_cpu_time() - before);
}

}  // namespace shoal::api
