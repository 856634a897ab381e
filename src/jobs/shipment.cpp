#include "jobs/shipment.hpp"

namespace shoal::jobs {

void Shipment::add(Holding& holding, Placement::Launch launch) {
  holdings_.push_back(&holding);
  batches_.push_back(holding.batch);
  settings_.push_back(std::move(launch.settings));
  launches_.push_back(std::move(launch.errand));
}

void Shipment::send(Depot& depot, const std::function<bool(const std::string&)>& is_unwanted) {
  faults_ = depot.deliver(batches_, settings_, is_unwanted);
  for (; launched_ < launches_.size(); ++launched_) launches_[launched_].work();
}

void Shipment::conclude() {
  for (std::size_t i = 0; i < holdings_.size(); ++i) {
    holdings_[i]->stage = i < launched_ ? Holding::Stage::out : Holding::Stage::unsure;
    launches_[i].then();
    for (auto& [id, job] : holdings_[i]->jobs) {
      if (const auto fault = faults_.find(id); fault != faults_.end()) job.fail(fault->second);
    }
  }
}

}  // namespace shoal::jobs
