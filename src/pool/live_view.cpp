#include "pool/live_view.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/audience.hpp"

namespace shoal::pool {
namespace {

using namespace std::chrono_literals;

struct Bar {
  std::size_t lane;
  Served served;
};

/// A copy of what the view shows, for another thread to put in order.
struct Moment {
  TimePoint began;
  Json status;
  std::deque<LiveView::Sample> history;
  std::vector<std::string> lanes;
  std::vector<Bar> bars;
  /// Before this, some pool has forgotten messages.
  TimePoint known_since = began;

  void add(const Relay& relay, TimePoint now) {
    std::map<std::pair<Server::Id, std::size_t>, std::size_t> places;
    const auto lane_of = [&](Server::Id id, std::size_t slot) {
      const auto [place, is_new] = places.emplace(std::pair(id, slot), lanes.size());
      if (!is_new) return place->second;
      const auto server = relay.fleet().servers().find(id);
      const std::string& pool = relay.options().name;
      lanes.push_back((pool.empty() ? "" : pool + ": ") +
                      (server == relay.fleet().servers().end() ? "a server that left"
                                                               : server->second.supervisor->name()) +
                      (slot == 0 ? "" : fmt::format(" slot {}", slot)));
      return place->second;
    };
    for (const auto& [id, server] : relay.fleet().servers()) {
      for (std::size_t slot = 0; slot < server.slots.size(); ++slot) lane_of(id, slot);
    }
    std::size_t ended = 0;
    TimePoint first_end = now;
    for (const Served& served : relay.recent(now)) {
      bars.push_back({lane_of(served.server, served.slot), served});
      ended += served.outcome != Served::running;
      first_end = std::min(first_end, served.end);
    }
    if (ended == Relay::remembered) known_since = std::max(known_since, first_end);
  }

  double time_of(TimePoint time) const { return std::round(seconds(time - began) * 1e7) / 1e7; }

  Json to_json() {
    std::erase_if(bars, [&](const Bar& bar) { return bar.served.end < known_since; });
    std::ranges::sort(bars, {}, [](const Bar& bar) { return bar.served.start; });
    const auto column = [](const auto& rows, auto cell) {
      Json::Array cells;
      for (const auto& row : rows) cells.emplace_back(std::invoke(cell, row));
      return cells;
    };
    using Sample = LiveView::Sample;
    return Json::Object{
        {"pools", status.at("pools")},
        {"history", Json::Object{{"time", column(history, &Sample::time)},
                                 {"waiting", column(history, &Sample::waiting)},
                                 {"running", column(history, &Sample::running)},
                                 {"slots", column(history, &Sample::slots)},
                                 {"done", column(history, &Sample::done)}}},
        {"lanes", lanes},
        {"known_since", time_of(known_since)},
        {"timeline",
         Json::Object{{"servers", lanes.size()},
                      {"server", column(bars, &Bar::lane)},
                      {"level", column(bars, [](const Bar& bar) { return int{bar.served.outcome}; })},
                      {"start", column(bars, [&](const Bar& bar) { return time_of(bar.served.start); })},
                      {"end", column(bars, [&](const Bar& bar) { return time_of(bar.served.end); })},
                      {"omitted", 0}}}};
  }
};

}  // namespace

LiveView::LiveView(http::Loop& loop, const Router& router) : router_(router), next_(loop) {
  if (audience()) show();
}

void LiveView::serve_at(const std::string& url) {
  phase_ = "serving";
  if (!audience()) return;
  show();
  audience()->show_url(url.substr(0, url.find("/t/")));
}

void LiveView::show() {
  const TimePoint now = Clock::now();
  Sample& sample = history_.emplace_back(Sample{.time = std::round(seconds(now - began_) * 1e3) / 1e3});
  for (const Route& route : router_.routes()) {
    sample.waiting += route.relay.waiting();
    sample.running += route.relay.busy_slots();
    sample.slots += route.relay.slots_up();
    sample.done += route.relay.tally().answered;
  }
  audience()->show_progress(
      {.phase = phase_, .done = static_cast<double>(sample.done), .text = summary_.line(router_, now)});
  if (history_.size() > remembered) history_.pop_front();
  if (audience()->wants_view()) {
    Moment moment{.began = began_, .status = status_of(router_), .history = history_};
    for (const Route& route : router_.routes()) moment.add(route.relay, now);
    audience()->show_view([moment = std::move(moment)]() mutable { return moment.to_json(); });
  }
  next_.after(1s, [this] { show(); });
}

}  // namespace shoal::pool
