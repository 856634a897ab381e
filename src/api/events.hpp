#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <thread>

#include "api/source.hpp"
#include "http/listener.hpp"

namespace shoal::api {

/// Server-sent events. While anybody listens, one thread looks for changes, and the loop sends the same bytes
/// to all. Use it on the loop's thread.
class Events {
 public:
  static constexpr std::size_t most_listeners = 2000;

  /// `before_change` is called before listeners learn of one.
  Events(http::Loop& loop, Source& source, Privilege privilege, std::function<void()> before_change);

  void add(const std::shared_ptr<http::Exchange>& exchange);
  /// Books the CPU time of a page's refetch. Events slow down so that those get a small share of one core.
  void charge(std::chrono::nanoseconds cost);
  void close();

 private:
  using Time = std::chrono::steady_clock::time_point;
  struct Listener {
    std::shared_ptr<http::Exchange> exchange;
    std::string backlog;
    bool is_new = true;
    bool is_busy = false;
  };
  struct News {
    std::map<std::string, std::string> states;  ///< By event. Only the latest of each matters.
    std::string notifications;
  };
  class Lookout;

  void keep_watch(const std::stop_token& stop);
  void publish(const News& news);
  void send(const std::shared_ptr<Listener>& listener, std::string_view text);
  void drop(const std::shared_ptr<Listener>& listener);

  http::Loop& loop_;
  Source& source_;
  Privilege privilege_;
  std::function<void()> before_change_;
  std::list<std::shared_ptr<Listener>> listeners_;
  std::map<std::string, std::string> published_;
  Time last_change_;
  Time last_sent_;
  std::chrono::nanoseconds cost_{0};

  std::mutex mutex_;
  std::condition_variable_any woken_;
  bool has_listeners_ = false;
  bool has_newcomer_ = false;
  std::jthread thread_;
};

}  // namespace shoal::api
