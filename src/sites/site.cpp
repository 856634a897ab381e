#include "sites/site.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"
#include "sites/job_site.hpp"
#include "sites/local_launch.hpp"

namespace shoal::sites {
namespace {

const Settings::Names schedulers{"local", "slurm", "pbs", "torque", "gridengine"};

}  // namespace

std::unique_ptr<hosts::Scheduler> scheduler_of(const SiteOptions& options) {
  if (std::ranges::count(schedulers, options.scheduler) == 0) {
    throw InputError("the scheduler {} is unknown; the choices are: {}", options.scheduler,
                     fmt::join(schedulers.begin(), schedulers.end(), ", "));
  }
  return options.scheduler == "local" ? hosts::make_direct() : hosts::make_scheduler(options.scheduler);
}

void SiteOptions::check() const {
  scheduler_of(*this)->check(options);
  if (scheduler == "local" && !node_address.empty()) throw InputError("a node's address needs a scheduler");
  if (host.empty() && !remote_directory.empty()) throw InputError("a remote directory needs a host");
}

SiteOptions read_site(const Settings& table, const std::vector<std::string_view>& other_keys,
                      SiteOptions defaults) {
  std::vector<std::string_view> keys{"threads", "start_timeout", "scheduler",    "host", "remote_directory",
                                     "options", "setup",         "node_address", "lease"};
  keys.insert(keys.end(), other_keys.begin(), other_keys.end());
  table.allow_only(keys);

  SiteOptions site = std::move(defaults);
  if (table.has("threads")) site.threads = table.count("threads", 1, 65'536);
  if (table.has("start_timeout")) {
    site.start_timeout = std::chrono::seconds(table.count("start_timeout", 1, 1'000'000));
  }
  if (table.has("scheduler")) site.scheduler = table.choice("scheduler", schedulers);
  if (table.has("host")) site.host = table.text("host");
  if (table.has("remote_directory")) site.remote_directory = table.text("remote_directory");
  if (table.has("options")) site.options = table.texts("options");
  if (table.has("setup")) site.setup = table.text("setup");
  if (table.has("node_address")) site.node_address = table.text("node_address");
  if (table.has("lease"))
    site.lease = std::chrono::seconds(table.count("lease", shortest_lease_seconds, 1'000'000));
  try {
    site.check();
  } catch (const InputError& error) {
    throw InputError("{}: {}", table.where(), error.what());
  }
  return site;
}

std::unique_ptr<Site> make_site(http::Loop& loop, const SiteOptions& options, const Notify& notify) {
  options.check();
  return options.is_local() ? make_local_site(loop, options) : make_job_site(loop, options, notify);
}

}  // namespace shoal::sites
