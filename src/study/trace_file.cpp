#include "study/trace_file.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <map>
#include <numeric>

#include "core/error.hpp"

namespace shoal::study {
namespace {

constexpr std::size_t max_line_bytes = 1 << 20;

double time_in(const Json& line, std::string_view key) {
  const double time = line.at(key).number();
  if (!(std::abs(time) < 1e10)) throw InputError("{} is no time", key);
  return time;
}

/// Numbers names in the order in which they first come.
class Numbering {
 public:
  template <class Item>
  std::uint32_t of(const std::string& name, std::vector<Item>& items) {
    const auto [found, added] = numbers_.emplace(name, items.size());
    if (added) items.push_back({name});
    return found->second;
  }

 private:
  std::map<std::string, std::uint32_t> numbers_;
};

void see(TraceFile::Server& server, double time) {
  server.first_seen = std::min(server.first_seen, time);
  server.last_seen = std::max(server.last_seen, time);
}

struct Run {
  void add(const Json& line) {
    if (line.find("arrival")) return add_request(line);
    const double cpu_seconds = line.at("cpu_seconds").number();
    const double resident_bytes = line.at("resident_bytes").number();
    TraceFile::Server& server = trace.servers[server_in(line, 0)];
    see(server, time_in(line, "time"));
    server.cpu_seconds = cpu_seconds;
    server.peak_resident_bytes = std::max(server.peak_resident_bytes.value_or(0), resident_bytes);
  }

  void add_request(const Json& line) {
    const std::string& call = line.at("call").string();
    const Json& config = line.at("config");
    const std::string kind = (call == "Evaluate" ? "" : call + " of ") + line.at("model").string() +
                             (config.is_null() || config == Json::Object{} ? "" : ' ' + config.dump());
    const bool lost = line.at("outcome") == "lost";
    const std::int64_t points = line.at("points").integer();
    trace.requests.push_back({time_in(line, "arrival"), time_in(line, "start"), time_in(line, "end"),
                              server_in(line, line.at("slot").integer()),
                              clients.of(line.at("client").string(), trace.clients),
                              kinds.of(kind, trace.kinds)});
    TraceFile::Server& server = trace.servers[trace.requests.back().server];
    see(server, trace.requests.back().start);
    see(server, trace.requests.back().end);
    server.points += lost ? 0 : points;
    trace.lost += lost ? 1 : 0;
  }

  std::uint32_t server_in(const Json& line, std::int64_t slot) {
    const std::string& pool = line.at("pool").string();
    return servers.of((pool.empty() ? "" : pool + ": ") + line.at("server").string() +
                          (slot == 0 ? "" : fmt::format(" slot {}", slot)),
                      trace.servers);
  }

  TraceFile trace;
  Numbering servers;
  Numbering clients;
  Numbering kinds;
};

/// By pool, and "server 2" before "server 10".
void sort_servers(TraceFile& trace) {
  std::vector<std::uint32_t> order(trace.servers.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) {
    return strverscmp(trace.servers[a].name.c_str(), trace.servers[b].name.c_str()) < 0;
  });
  std::vector<std::uint32_t> place(order.size());
  std::vector<TraceFile::Server> sorted;
  for (const std::uint32_t server : order) {
    place[server] = sorted.size();
    sorted.push_back(trace.servers[server]);
  }
  trace.servers = std::move(sorted);
  for (TraceFile::Request& request : trace.requests) request.server = place[request.server];
}

}  // namespace

TraceFile TraceFile::read(const std::filesystem::path& path) {
  std::ifstream file(path);
  if (!file) throw InputError("cannot read {}: {}", path.string(), std::strerror(errno));
  std::optional<Run> run;
  for (std::string buffer(max_line_bytes + 1, '\0'); file.getline(buffer.data(), buffer.size());) {
    if (buffer.front() == '\0') continue;
    try {
      const Json line = Json::parse(buffer.c_str());
      if (const Json* began = line.find("began")) {
        run = Run{{.began = began->string(), .earlier_runs = run ? run->trace.earlier_runs + 1 : 0}};
      } else if (run) {
        run->add(line);
      }
    } catch (const InputError&) {
      if (run) ++run->trace.unreadable_lines;
    }
    if (!run) break;
  }
  if (run && !file.eof() && !file.bad())
    throw InputError("{}: a line is over {} MiB long", path.string(), max_line_bytes >> 20);
  if (!run || !file.eof())
    throw InputError("{} is no trace; shoal balance --trace FILE writes one", path.string());
  TraceFile& trace = run->trace;
  trace.name = path.filename().string();
  std::ranges::stable_sort(trace.requests, {}, &Request::start);
  sort_servers(trace);
  return std::move(trace);
}

}  // namespace shoal::study
