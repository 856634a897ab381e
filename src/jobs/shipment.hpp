#pragma once

#include "jobs/placement.hpp"

namespace shoal::jobs {

/// Batches on their way from the ledger to a host. Their holdings must last until `conclude`.
class Shipment {
 public:
  void add(Holding& holding, Placement::Launch launch);
  /// For another thread: delivers them all, and launches each in turn. It may throw.
  void send(Depot& depot, const std::function<bool(const std::string& job)>& is_unwanted);
  /// Tells the holdings how far that came.
  void conclude();

 private:
  std::vector<Holding*> holdings_;
  std::vector<std::shared_ptr<const Batch>> batches_;
  std::vector<std::string> settings_;
  std::vector<Placement::Errand> launches_;
  std::map<std::string, std::string> faults_;
  std::size_t launched_ = 0;
};

}  // namespace shoal::jobs
