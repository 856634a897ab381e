#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/settings.hpp"
#include "hosts/scheduler.hpp"
#include "sites/launcher.hpp"

namespace shoal::sites {

/// How and where the servers of one pool are started.
struct SiteOptions {
  std::vector<std::string> command;  ///< Starts one server, which must listen on $PORT.
  std::filesystem::path directory;   ///< Where it runs on this machine; empty for the current one.
  /// Each server's OMP_NUM_THREADS, and the CPUs asked of a scheduler. Else 1, or what `options` ask for.
  std::optional<std::size_t> threads;
  std::chrono::seconds start_timeout{300};  ///< For a server to answer. Time in a queue does not count.
  std::string scheduler = "local";
  std::string host;                   ///< As ssh knows it. Empty for this machine.
  std::string remote_directory;       ///< Where servers run on `host`; empty for the home folder.
  std::vector<std::string> options;   ///< For sbatch or qsub, one argument each.
  hosts::ParameterValues parameters;  ///< Those of a workspace's host.
  std::string setup;                  ///< Commands for bash, run before each server.
  std::string node_address;           ///< Commands that print a node's address. Else its name is used.
  std::chrono::seconds lease{120};    ///< How long a job outlasts the last sign of life from its pool.
  /// In place of `command`: a job script in UM-Bridge's style, which reports its URL in a file.
  std::filesystem::path job_script;

  /// Whether the servers share this program's cores, which then decide their default number.
  bool is_local() const { return scheduler == "local" && host.empty(); }
  /// Whether it starts servers at all.
  bool starts_servers() const { return !command.empty() || !job_script.empty(); }
  /// Throws InputError if the options do not fit together.
  void check() const;

  bool operator==(const SiteOptions&) const = default;
};

/// That which starts jobs for a site that is not local. Throws InputError for an unknown name.
std::unique_ptr<hosts::Scheduler> scheduler_of(const SiteOptions& options);

constexpr std::size_t shortest_lease_seconds = 5;

/// Reads threads, start_timeout, scheduler, host, remote_directory, options, setup, node_address and lease
/// from a table, on top of `defaults`. It refuses every key but those and `other_keys`.
SiteOptions read_site(const Settings& table, const std::vector<std::string_view>& other_keys,
                      SiteOptions defaults = {});

/// A place where servers can be started. It and its launchers may be destroyed in any order, and the
/// last of them waits until every allocation has been given back.
class Site {
 public:
  virtual ~Site() = default;

  /// The way to one more server, named "server N". It holds nothing until it launches. Launchers that
  /// launch in the same turn of the loop share one job array.
  virtual Launcher add_launcher() = 0;
};

/// It hears news that concerns no single server, such as an unreachable scheduler.
using Notify = std::function<void(const std::string&)>;

/// Throws InputError.
std::unique_ptr<Site> make_site(http::Loop& loop, const SiteOptions& options, const Notify& notify);

}  // namespace shoal::sites
