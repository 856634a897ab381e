#pragma once

#include "hosts/queue.hpp"
#include "sites/agent.hpp"

namespace shoal::sites {

/// A report, and the way to its server once it has a port.
struct Mail {
  Report report;
  std::optional<http::Url> url;
};

/// All that a pool does on its host: it keeps a private folder there, submits agents, and trades orders
/// for reports. Calls block. `exchange` may run beside the others once a submission has succeeded.
class Cluster {
 public:
  /// Contacts nothing yet. Throws InputError.
  explicit Cluster(SiteOptions options);

  const SiteOptions& options() const { return options_; }
  const hosts::Scheduler& scheduler() const { return *scheduler_; }

  /// These three throw as those of hosts::Queue do.
  std::vector<hosts::JobId> submit(std::size_t first_seat, std::size_t count);
  hosts::JobStates poll(const std::vector<hosts::JobId>& jobs) { return queue_->poll(jobs); }
  void cancel(const std::vector<hosts::JobId>& jobs) { queue_->cancel(jobs); }

  /// Gives the orders, and returns the whole reports of the seats in them. Throws Error.
  std::map<std::size_t, Mail> exchange(std::size_t seats, const Orders& orders);

  /// The last 4 KiB of a job's log. It may run beside the others. Throws Error.
  std::string end_of_log(const std::string& path);

  /// Cancels every job and removes the folder, as happens by itself if this program is killed. Calls in
  /// progress throw. Returns what went wrong, if anything did.
  std::optional<std::string> close();

 private:
  struct Route {
    std::string address;
    std::uint16_t port;
  };

  void open();
  std::string address_of(const Report& report);
  http::Url url_of(std::size_t seat, const Report& report);

  const SiteOptions options_;
  const std::unique_ptr<hosts::Scheduler> scheduler_;
  JobScript server_;
  const std::size_t first_port_;
  const std::unique_ptr<hosts::Host> host_;

  std::string directory_;
  std::string folder_;
  std::optional<hosts::Queue> queue_;

  std::size_t pulse_ = 0;
  std::map<std::string, std::string> addresses_;  // By name.
  std::map<std::size_t, Route> routes_;           // By seat.
};

}  // namespace shoal::sites
