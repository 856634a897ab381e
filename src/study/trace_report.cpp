#include "study/trace_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "infer/diagnostics.hpp"
#include "study/page.hpp"
#include "study/progress_line.hpp"
#include "study/timeline.hpp"

namespace shoal::study {
namespace {

using Entry = TraceFile::Request;

Json statistics(Vector durations) {
  if (durations.empty()) return Json::Object{{"count", 0}};
  std::ranges::sort(durations);
  return Json::Object{{"count", durations.size()},
                      {"median", infer::quantile_of_sorted(durations, 0.5)},
                      {"mean", std::reduce(durations.begin(), durations.end()) / durations.size()},
                      {"p99", infer::quantile_of_sorted(durations, 0.99)},
                      {"longest", durations.back()}};
}

std::string row(std::string_view title, const Json& statistics) {
  std::string text = fmt::format("{:<28}{:>9}", title, statistics.at("count").integer());
  for (const char* key : {"median", "mean", "p99", "longest"}) {
    const Json* value = statistics.find(key);
    text += fmt::format("{:>10}", value ? format_duration(value->number()) : "-");
  }
  return text + '\n';
}

}  // namespace

Json trace_summary(const TraceFile& trace) {
  Vector waits;
  Vector solves;
  Vector gaps;
  Vector gaps_with_queue;
  std::vector<std::optional<double>> last_end(trace.servers.size());
  double end = 0;
  for (const Entry& request : trace.requests) {
    waits.push_back(request.start - request.arrival);
    solves.push_back(request.end - request.start);
    end = std::max(end, request.end);
    if (const auto idle_since = std::exchange(last_end[request.server], request.end)) {
      gaps.push_back(request.start - *idle_since);
      if (request.arrival <= *idle_since) gaps_with_queue.push_back(gaps.back());
    }
  }
  const double period = trace.requests.empty() ? 0 : end - trace.requests.front().start;
  std::size_t points = 0;
  double held = 0;  // Servers come and go, so each counts only while it was there.
  for (const TraceFile::Server& server : trace.servers) {
    points += server.points;
    held += std::max(0.0, std::min(server.last_seen, end) - std::max(server.first_seen, end - period));
  }
  return Json::Object{{"began", trace.began},
                      {"requests", trace.requests.size()},
                      {"points", points},
                      {"lost", trace.lost},
                      {"servers", trace.servers.size()},
                      {"clients", trace.clients.size()},
                      {"period_seconds", period},
                      {"utilisation", held > 0 ? std::reduce(solves.begin(), solves.end()) / held : 0.0},
                      {"waits", statistics(std::move(waits))},
                      {"solves", statistics(std::move(solves))},
                      {"idle_gaps", statistics(std::move(gaps))},
                      {"idle_gaps_with_queue", statistics(std::move(gaps_with_queue))}};
}

std::string trace_text(const TraceFile& trace) {
  const Json summary = trace_summary(trace);
  return fmt::format("Requests {} (points {}, lost {}) | clients {} | servers {}, busy {:.1f}% of {}\n\n",
                     trace.requests.size(), summary.at("points").integer(), trace.lost, trace.clients.size(),
                     trace.servers.size(), 100 * summary.at("utilisation").number(),
                     format_duration(summary.at("period_seconds").number())) +
         fmt::format("{:>37}{:>10}{:>10}{:>10}{:>10}\n", "count", "median", "mean", "99%", "longest") +
         row("Waits", summary.at("waits")) + row("Solves", summary.at("solves")) +
         row("Idle gaps", summary.at("idle_gaps")) +
         row("  while a request waited", summary.at("idle_gaps_with_queue"));
}

std::string trace_html(const TraceFile& trace) {
  const std::span listed(trace.requests.data(), std::min(trace.requests.size(), Timeline::max_listed));
  const auto column = [&](auto member) {
    Json::Array values;
    for (const Entry& request : listed) values.emplace_back(request.*member);
    return values;
  };
  // A config that holds a seed makes each request a kind of its own.
  const auto names_in_use = [&](const std::vector<std::string>& names, auto member) {
    std::size_t used = 0;
    for (const Entry& request : listed) used = std::max<std::size_t>(used, request.*member + 1);
    return std::vector(names.begin(), names.begin() + used);
  };
  Json::Array servers;
  for (const TraceFile::Server& server : trace.servers) {
    servers.emplace_back(Json::Object{{"name", server.name},
                                      {"points", server.points},
                                      {"cpu_seconds", server.cpu_seconds},
                                      {"peak_resident_bytes", server.peak_resident_bytes}});
  }
  const Json::Object timeline{
      {"servers", trace.servers.size()},  {"server", column(&Entry::server)},
      {"level", column(&Entry::kind)},    {"start", column(&Entry::start)},
      {"end", column(&Entry::end)},       {"arrival", column(&Entry::arrival)},
      {"client", column(&Entry::client)}, {"omitted", trace.requests.size() - listed.size()}};
  return page_html(Json::Object{{"title", trace.name},
                                {"version", SHOAL_VERSION},
                                {"trace", trace_summary(trace)},
                                {"servers", std::move(servers)},
                                {"clients", names_in_use(trace.clients, &Entry::client)},
                                {"kinds", names_in_use(trace.kinds, &Entry::kind)},
                                {"timeline", timeline}});
}

}  // namespace shoal::study
