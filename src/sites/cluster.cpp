#include "sites/cluster.hpp"

#include <random>

#include "core/text.hpp"
#include "hosts/script.hpp"
#include "http/access.hpp"

namespace shoal::sites {
namespace {

using namespace std::chrono_literals;
using hosts::word;

constexpr const char* log_folder = "shoal-logs";
constexpr auto closing_patience = 10s;
/// Finding the way to a thousand new servers must not hold up the pulse.
constexpr auto routing_time = 2s;

std::string script_that_enters(const SiteOptions& options) {
  if (options.host.empty())
    return "cd " + word(absolute(options.directory / ".").lexically_normal().string());
  std::string_view path = options.remote_directory;
  if (path == "~" || path.starts_with("~/")) path.remove_prefix(std::min<std::size_t>(2, path.size()));
  return (path.starts_with('/') ? "cd " : "cd ~/") + word(path);
}

}  // namespace

Cluster::Cluster(SiteOptions options)
    : options_(std::move(options)),
      scheduler_(scheduler_of(options_)),
      server_(options_.job_script.empty() ? JobScript{options_.command}
                                          : JobScript::read(options_.job_script)),
      first_port_(std::random_device()() % 65'536),
      host_(hosts::make_host(options_.host)) {}

void Cluster::open() {
  directory_ = host_->output_of(script_that_enters(options_) + " && printf %s \"$PWD\"");
  folder_ = fmt::format("{}/.shoal-pool-{}", directory_, http::new_token().substr(0, 10));
  const hosts::Queue queue(*host_, *scheduler_, folder_);
  // The last orders reach running jobs even if the scheduler is away. Their last reports may hinder rm.
  host_->leave_will(fmt::format(R"sh(folder={}
printf %s {} 2>/dev/null >"$folder/orders"
(eval {})
status=$?
for pause in 0.1 1 2 0; do rm -rf "$folder" 2>/dev/null && break; sleep $pause; done
exit $status)sh",
                                word(folder_), word(orders_text(0, std::numeric_limits<int>::max(), {})),
                                word(queue.cancel_all_script())));
  queue_.emplace(queue);
}

std::vector<hosts::JobId> Cluster::submit(std::size_t first_seat, std::size_t count) {
  if (!queue_) open();
  // The folder is made again if somebody has removed it. NFS remembers for a minute that a file did not
  // exist, so none is looked for before it does.
  host_->output_of(fmt::format(R"sh(folder={}
[[ -d $folder ]] || mkdir -m 700 "$folder" || exit
cd "$folder" || exit
[[ -O . && $(stat -c %a .) == *700 ]] || {{ echo "other users could enter $folder" >&2; exit 1; }}
umask 077 && touch orders {{{}..{}}})sh",
                               word(folder_), first_seat, first_seat + count - 1));
  const AgentSettings agent{server_.command, folder_, first_seat, first_port_, scheduler_->has_nodes()};
  return queue_->submit({.script = agent_script(options_, agent),
                         .tasks = count,
                         .directory = directory_,
                         .log_folder = options_.job_script.empty() ? log_folder : "",
                         .cpus = options_.threads,
                         .options = options_.options,
                         .directives = server_.directives,
                         .parameters = options_.parameters});
}

std::map<std::size_t, Mail> Cluster::exchange(std::size_t seats, const Orders& orders) {
  std::string files;
  for (const auto& order : orders) files += fmt::format(" {}", order.first);
  const std::string answer = host_->output_of(
      fmt::format(R"sh(cd {} && printf %s {} 1<>orders && {{ LC_ALL=C grep -asH '' /dev/null{}; true; }})sh",
                  word(folder_), word(orders_text(++pulse_, seats, orders)), files));
  std::map<std::size_t, std::string> texts;
  for (const std::string_view line : split(answer, '\n')) {
    const std::size_t colon = line.find(':');
    texts[std::atol(std::string(line.substr(0, colon)).c_str())].append(line.substr(colon + 1)).append("\n");
  }

  std::erase_if(routes_, [&](const auto& route) {
    if (orders.contains(route.first)) return false;
    host_->close_tunnel(route.second.address, route.second.port);
    return true;
  });
  std::map<std::size_t, Mail> mail;
  const TimePoint deadline = Clock::now() + routing_time;
  for (const auto& [seat, text] : texts) {
    const std::optional<Report> report = read_report(text);
    if (!report) continue;
    mail[seat].report = *report;
    if (report->port == 0 || Clock::now() > deadline) continue;
    try {
      mail[seat].url = url_of(seat, *report);
    } catch (const InputError& error) {
      mail[seat].report.ended = fmt::format("was out of reach ({})", error.what());
    }
  }
  return mail;
}

std::string Cluster::end_of_log(const std::string& path) {
  return host_->output_of(fmt::format("[[ -f {0} ]] && tail -c 4096 {0} | tr -d '\\0'", word(path)));
}

/// The host looks names up, since a laptop knows none of a cluster's. Empty if there is none.
std::string Cluster::address_of(const Report& report) {
  const std::string& name = report.address.empty() ? report.node : report.address;
  if (http::Address::parse(name)) return name;
  if (!addresses_.contains(name)) {
    const std::string found =
        host_->output_of(fmt::format("getent ahostsv4 {0} || getent hosts {0} || true", word(name)));
    const std::string first = found.substr(0, found.find_first_of(" \t"));
    if (first.empty() && !report.address.empty()) return {};
    addresses_[name] = first.empty() ? report.own_address : first;
  }
  return addresses_[name];
}

http::Url Cluster::url_of(std::size_t seat, const Report& report) {
  const Route route{address_of(report), report.port};
  if (!http::Address::parse(route.address)) {
    throw InputError("the name {} is unknown", report.address.empty() ? report.node : report.address);
  }
  if (const auto old = routes_.find(seat); old != routes_.end() && old->second.port != route.port) {
    host_->close_tunnel(old->second.address, old->second.port);
  }
  routes_[seat] = route;
  const bool v6 = route.address.find(':') != std::string::npos;
  http::Url url = http::Url::resolve(
      fmt::format("http://{}{}{}:{}", v6 ? "[" : "", route.address, v6 ? "]" : "", route.port));
  url.bearer = report.token;
  if (const auto socket = host_->tunnel(route.address, route.port); !socket.empty()) {
    url.addresses = {http::Address::of_path(socket)};
  }
  return url;
}

std::optional<std::string> Cluster::close() {
  const std::optional<hosts::Outcome> will = host_->close(closing_patience);
  if (!will) return "no answer came";
  if (will->status != 0) return will->complaint();
  return std::nullopt;
}

}  // namespace shoal::sites
