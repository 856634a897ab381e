#pragma once

#include <chrono>
#include <string>

namespace shoal {

/// Writes a line to stderr, in place of the status line if one is showing. Thread-safe.
void print_note(const std::string& note);

/// A line on stderr that is redrawn on a terminal, and elsewhere printed anew now and then.
class StatusLine {
 public:
  explicit StatusLine(std::chrono::seconds log_interval);
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine();

  /// News reaches a log at once. If nobody reads stderr, the line is dropped.
  void show(const std::string& text, bool is_news = false);

 private:
  bool on_terminal_;
  std::chrono::seconds log_interval_;
  std::chrono::steady_clock::time_point last_logged_ = std::chrono::steady_clock::now();
  std::string logged_;
};

}  // namespace shoal
