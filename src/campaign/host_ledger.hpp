#pragma once

#include <mutex>

#include "campaign/order.hpp"
#include "jobs/ledger.hpp"

namespace shoal::campaign {

class View;
class Workspace;

/// An order under which jobs wait.
struct Waiting {
  Key key;
  Order order;
  const Executable* executable;
  std::size_t count;
  std::vector<const Host*> hosts;  ///< Those that could take them now.
};

/// Oldest first.
std::vector<Waiting> waiting_orders(const View& view);

/// The jobs of a workspace as the runner of one host sees them.
class HostLedger final : public jobs::Ledger {
 public:
  /// Each has a runner of its own.
  enum class Share { commands, models };

  HostLedger(Workspace& workspace, Key host, Share share = Share::commands)
      : workspace_(workspace), host_(host), share_(share) {}

  std::vector<jobs::Demand> demand() override;
  std::vector<jobs::Batch> claim(std::int64_t kind, std::span<const std::size_t> sizes) override;
  std::vector<jobs::Batch> open_batches() override;
  void report(std::span<const jobs::Report> reports) override;
  void close(std::span<const std::string> batches) override;
  void set_trouble(const std::string& message) override;

  std::vector<std::string> withdrawn_jobs();
  std::string trouble();

 private:
  const Host* own_among(const Waiting& waiting) const;
  bool is_own(const jobs::Program& program) const {
    return program.call.has_value() == (share_ == Share::models);
  }

  Workspace& workspace_;
  const Key host_;
  const Share share_;
  std::mutex mutex_;
  std::string trouble_;
};

}  // namespace shoal::campaign
