#include "api/events.hpp"

#include <algorithm>
#include <ranges>

#include "api/replies.hpp"
#include "api/shapes.hpp"

namespace shoal::api {
namespace {

using namespace std::chrono_literals;

constexpr auto usual_gap = 500ms;
constexpr auto longest_gap = 10s;
constexpr int rest_per_work = 30;  // So refetches get 3% of a core.
constexpr auto heartbeat = 15s;    // Proxies close what is silent for a minute.
constexpr std::size_t most_backlog_bytes = std::size_t{1} << 20;

std::string event(std::string_view name, const Json& data) {
  return fmt::format("event: {}\ndata: {}\n\n", name, data.dump());
}

}  // namespace

/// Finds the news, for as long as somebody listens.
class Events::Lookout {
 public:
  Lookout(Source& source, Privilege privilege) : source_(source), privilege_(privilege) {}

  News look() {
    News news;
    // A source that fails tells each page so when it asks.
    const auto attempt = [](const auto& step) {
      try {
        step();
      } catch (const std::exception&) {
        return;
      }
    };
    attempt([&] {
      std::string revision = source_.revision();
      if (revision == revision_) return;
      // By the clock, so that it also rises when the server or the owner starts anew.
      const std::int64_t now = std::chrono::system_clock::now().time_since_epoch() / 1ms;
      number_ = std::max(number_ + 1, now);
      news.notifications = notifications();
      revision_ = std::move(revision);
    });
    attempt([&] {
      Json::Object status = call("status").object();
      status.emplace_back("revision", number_);
      news.states["status"] = event("status", status);
    });
    attempt([&] { news.states["activities"] = event("activities", call("list_activities")); });
    return news;
  }

 private:
  Json call(std::string_view route) {
    return veiled(route_named(route), source_.call(route, {}), privilege_);
  }

  std::string notifications() {
    const Json page = call("list_notifications");
    const Json::Array& items = page.at("items").array();
    std::string events;
    for (const Json& item : items | std::views::reverse) {
      if (newest_ && item.at("id").integer() > *newest_) events += event("notification", item);
    }
    newest_ = items.empty() ? 0 : items.front().at("id").integer();
    return events;
  }

  Source& source_;
  Privilege privilege_;
  std::string revision_;
  std::int64_t number_ = 0;
  std::optional<std::int64_t> newest_;
};

Events::Events(http::Loop& loop, Source& source, Privilege privilege, std::function<void()> before_change)
    : loop_(loop), source_(source), privilege_(privilege), before_change_(std::move(before_change)) {}

void Events::add(const std::shared_ptr<http::Exchange>& exchange) {
  if (listeners_.size() >= most_listeners) {
    return exchange->reply(
        http::error_response(503, "Overloaded", fmt::format("{} clients listen already", most_listeners)));
  }
  if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { keep_watch(stop); });
  http::Headers headers;
  headers.add("Content-Type", "text/event-stream");
  headers.add("X-Accel-Buffering", "no");  // For nginx.
  add_caution(headers);
  if (!exchange->start_stream(200, headers)) return;
  const auto listener = listeners_.emplace_back(std::make_shared<Listener>(exchange));
  exchange->on_departure([this, weak = std::weak_ptr(listener)] { drop(weak.lock()); });
  send(listener, "retry: 2000\n\n");
  const std::scoped_lock lock(mutex_);
  has_listeners_ = has_newcomer_ = true;
  woken_.notify_one();
}

void Events::charge(std::chrono::nanoseconds cost) {
  cost_ += cost;
}

void Events::close() {
  while (!listeners_.empty()) drop(std::shared_ptr(listeners_.front()));
}

void Events::keep_watch(const std::stop_token& stop) {
  std::optional<Lookout> lookout;
  std::unique_lock lock(mutex_);
  while (woken_.wait(lock, stop, [&] { return has_listeners_; }) && !stop.stop_requested()) {
    has_newcomer_ = false;
    lock.unlock();
    if (!lookout) lookout.emplace(source_, privilege_);
    loop_.post([this, news = lookout->look()] { publish(news); });
    lock.lock();
    woken_.wait_for(lock, stop, usual_gap / 10, [] { return false; });
    woken_.wait_for(lock, stop, usual_gap * 9 / 10, [&] { return has_newcomer_; });
    if (!has_listeners_) lookout.reset();
  }
}

void Events::publish(const News& news) {
  const Time now = std::chrono::steady_clock::now();
  const auto gap =
      std::clamp<std::chrono::nanoseconds>(cost_ * rest_per_work, usual_gap * 9 / 10, longest_gap);
  const bool is_due = now - last_change_ >= gap;
  std::string all, changes;
  for (const auto& [name, text] : news.states) {
    all += text;
    if (is_due && published_[name] != text) changes += published_[name] = text;
  }
  if (!changes.empty()) {
    before_change_();
    last_change_ = now;
    cost_ = {};
  }
  changes += news.notifications;
  if (changes.empty() && now - last_sent_ > heartbeat) changes = ":\n\n";
  if (!changes.empty()) last_sent_ = now;
  for (const auto& listener : std::list(listeners_))
    send(listener, std::exchange(listener->is_new, false) ? all + news.notifications : changes);
}

void Events::send(const std::shared_ptr<Listener>& listener, std::string_view text) {
  // A page that has fallen this far behind does better to connect again.
  if (listener->backlog.size() > most_backlog_bytes) return drop(listener);
  if (listener->backlog.append(text).empty() || listener->is_busy) return;
  listener->is_busy = true;
  listener->exchange->stream(std::exchange(listener->backlog, {}),
                             [this, weak = std::weak_ptr(listener)](bool taken) {
                               const auto same = weak.lock();
                               if (!same) return;
                               same->is_busy = false;
                               taken ? send(same, {}) : drop(same);
                             });
}

void Events::drop(const std::shared_ptr<Listener>& listener) {
  if (listeners_.remove(listener) == 0) return;
  listener->exchange->break_stream();
  const std::scoped_lock lock(mutex_);
  has_listeners_ = !listeners_.empty();
}

}  // namespace shoal::api
