#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "api/activity_entry.hpp"
#include "core/audience.hpp"

namespace shoal::api {

/// This process's audience for as long as it exists. A thread of its own keeps the activity's entry fresh,
/// and sends the process SIGTERM when it is asked to stop. If the entry cannot be written, the work goes on.
class ActivityReporter final : public Audience {
 public:
  struct Subject {
    std::string kind;  ///< "pool", or the study's command.
    std::string name;
    std::filesystem::path folder;
  };
  struct Ending {
    std::string state;
    int exit_status = 0;
    std::optional<std::string> error;
  };

  /// `id` names the entry that the owner made for a process that it started, and is otherwise empty.
  ActivityReporter(std::filesystem::path workspace, const std::string& id, Subject subject);
  ActivityReporter(const ActivityReporter&) = delete;
  ActivityReporter& operator=(const ActivityReporter&) = delete;
  ~ActivityReporter() override;

  void show_progress(Progress progress) override;
  void show_url(std::string url) override;
  bool wants_view() const override { return wants_view_; }
  void show_view(std::function<Json()> make) override;
  void show_result(Json summary, Json report) override;

  /// Writes the last report.
  void end(const Ending& ending);

 private:
  void report_until(const std::stop_token& stop);
  void write_record(const std::optional<Ending>& ending);
  /// Returns how long the next view should wait.
  std::chrono::duration<double> write_view(const std::function<Json()>& make);

  std::filesystem::path workspace_;
  Subject subject_;
  double started_at_;
  Json process_;
  std::optional<ActivityEntry> entry_;
  Json written_;
  double written_at_ = 0;
  std::atomic<bool> wants_view_ = true;

  std::mutex mutex_;
  std::condition_variable_any wake_;
  bool has_news_ = false;
  Progress progress_{.phase = "starting"};
  std::optional<std::string> url_;
  std::function<Json()> make_view_;
  std::optional<std::pair<Json, Json>> result_;

  std::jthread thread_;
};

}  // namespace shoal::api
