#include "pool/status.hpp"

#include <fmt/ranges.h>

namespace shoal::pool {
namespace {

const char* state_of(const Server& server) {
  const Supervisor& supervisor = *server.supervisor;
  if (server.draining) return "draining";
  if (supervisor.up()) return server.busy_slots > 0 ? "busy" : "idle";
  return supervisor.failure().empty() ? "starting" : "down";
}

std::array<std::pair<const char*, std::size_t>, 5> outcomes_of(const Tally& tally) {
  return {{{"answered", tally.answered},
           {"errors", tally.errors},
           {"lost", tally.lost},
           {"refused", tally.refused},
           {"dropped", tally.dropped}}};
}

Json status_of(const Server& server) {
  const Supervisor& supervisor = *server.supervisor;
  const auto text_or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  const auto measured = [&](auto member) {
    return supervisor.usage() ? Json(*supervisor.usage().*member) : Json();
  };
  return Json::Object{
      {"name", supervisor.name()},
      {"state", state_of(server)},
      {"address", text_or_null(supervisor.url().authority)},
      {"place", text_or_null(supervisor.place())},
      {"slots", supervisor.offer().slots},
      {"answered", server.answered},
      {"busy_seconds", seconds(server.busy_time)},
      {"cpu_seconds", measured(&Usage::cpu_seconds)},
      {"resident_bytes", measured(&Usage::resident_bytes)},
      {"peak_resident_bytes", measured(&Usage::peak_resident_bytes)},
      {"seconds_left", supervisor.expiry() ? Json(seconds(*supervisor.expiry() - Clock::now())) : Json()},
      {"last_failure", text_or_null(http::without_tokens(supervisor.failure()))}};
}

Json status_of(const Relay& relay) {
  Json::Object pool{{"name", relay.options().name},
                    {"models", relay.fleet().models()},
                    {"min_servers", relay.options().min_servers},
                    {"max_servers", relay.options().max_servers},
                    {"waiting", relay.waiting()},
                    {"waiting_bytes", relay.waiting_bytes()},
                    {"running", relay.busy_slots()}};
  for (const auto& [name, count] : outcomes_of(relay.tally())) pool.emplace_back(name, count);
  pool.emplace_back("retries", relay.tally().retries);
  pool.emplace_back("server_losses", relay.fleet().losses());
  Json::Array servers;
  for (const auto& [id, server] : relay.fleet().servers()) servers.push_back(status_of(server));
  pool.emplace_back("servers", std::move(servers));
  return pool;
}

std::string label(std::string_view name, std::string_view value) {
  std::string text = fmt::format("{}=\"", name);
  for (const char letter : value) {
    if (letter == '\\' || letter == '"' || letter == '\n') text += '\\';
    text += letter == '\n' ? 'n' : letter;
  }
  return text + '"';
}

/// Prometheus wants the samples of one metric to stand together, under its description.
class Metrics {
 public:
  template <class Number>
  void add(std::string_view type, const std::string& name, std::string_view help, std::string_view labels,
           Number value, std::string_view suffix = {}) {
    std::string& text = families_[name];
    if (text.empty()) text = fmt::format("# HELP shoal_{0} {1}\n# TYPE shoal_{0} {2}\n", name, help, type);
    text += fmt::format("shoal_{}{}{{{}}} {}\n", name, suffix, labels, value);
  }

  void add_histogram(const std::string& name, std::string_view help, std::string_view labels,
                     const Histogram& histogram) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < histogram.counts.size(); ++i) {
      const std::string bound = i < Histogram::bounds.size() ? fmt::to_string(Histogram::bounds[i]) : "+Inf";
      count += histogram.counts[i];
      add("histogram", name, help, fmt::format("{},{}", labels, label("le", bound)), count, "_bucket");
    }
    add("histogram", name, help, labels, histogram.total.count(), "_sum");
    add("histogram", name, help, labels, count, "_count");
  }

  std::string text() const {
    std::string all;
    for (const auto& [name, family] : families_) all += family;
    return all;
  }

 private:
  std::map<std::string, std::string> families_;
};

void add_server(Metrics& metrics, const std::string& pool, const Server& server) {
  const std::string labels = pool + ',' + label("server", server.supervisor->name());
  metrics.add("counter", "server_busy_seconds_total", "Time spent on requests that have ended.", labels,
              seconds(server.busy_time));
  if (const auto& usage = server.supervisor->usage()) {
    metrics.add("counter", "server_cpu_seconds_total", "CPU time of its processes.", labels,
                usage->cpu_seconds);
    metrics.add("gauge", "server_resident_bytes", "Memory of its processes.", labels, usage->resident_bytes);
  }
}

void add_pool(Metrics& metrics, const Relay& relay) {
  const std::string pool = label("pool", relay.options().name);
  const Tally& tally = relay.tally();
  for (const auto& [outcome, count] : outcomes_of(tally)) {
    metrics.add("counter", "requests_total", "Evaluations that have ended.",
                pool + ',' + label("outcome", outcome), count);
  }
  metrics.add("counter", "retries_total", "Evaluations put back after a server's loss.", pool, tally.retries);
  metrics.add("counter", "server_losses_total", "Servers that went down.", pool, relay.fleet().losses());
  metrics.add("gauge", "waiting_requests", "Requests in the queue.", pool, relay.waiting());
  metrics.add("gauge", "waiting_bytes", "Size of the requests in the queue.", pool, relay.waiting_bytes());
  metrics.add("gauge", "running_requests", "Requests that servers are working on.", pool, relay.busy_slots());
  metrics.add_histogram("wait_seconds", "From arrival to start.", pool, tally.waits);
  metrics.add_histogram("solve_seconds", "From start to end.", pool, tally.solves);
  std::map<std::string_view, std::size_t> states{
      {"busy", 0}, {"idle", 0}, {"starting", 0}, {"draining", 0}, {"down", 0}};
  for (const auto& [id, server] : relay.fleet().servers()) {
    ++states[state_of(server)];
    add_server(metrics, pool, server);
  }
  for (const auto& [state, count] : states) {
    metrics.add("gauge", "servers", "Servers in each state.", pool + ',' + label("state", state), count);
  }
}

}  // namespace

Json status_of(const Router& router) {
  Json::Array pools;
  for (const Route& route : router.routes()) pools.push_back(status_of(route.relay));
  return Json::Object{{"pools", std::move(pools)}};
}

std::string metrics_of(const Router& router) {
  Metrics metrics;
  for (const Route& route : router.routes()) add_pool(metrics, route.relay);
  return metrics.text();
}

std::string Summary::line(const Router& router, TimePoint now) {
  std::vector<std::string> parts;
  std::size_t failed = 0;
  std::size_t done = 0;
  for (const Route& route : router.routes()) {
    const Relay& relay = route.relay;
    const std::string& name = relay.options().name;
    parts.push_back(fmt::format("{}{}{}/{} up, {} running, {} waiting", name, name.empty() ? "" : ": ",
                                relay.fleet().servers_up(), relay.fleet().servers().size(),
                                relay.busy_slots(), relay.waiting()));
    done += relay.tally().answered;
    failed += relay.tally().errors + relay.tally().lost + relay.tally().refused;
  }
  const double rate =
      (done - std::exchange(last_done_, done)) / seconds(now - std::exchange(last_time_, now));
  parts.push_back(rate >= 10 ? fmt::format("{} done, {:.0f}/s", done, rate) : fmt::format("{} done", done));
  if (failed > 0) parts.push_back(fmt::format("{} failed", failed));
  return fmt::to_string(fmt::join(parts, " | "));
}

}  // namespace shoal::pool
