#pragma once

#include <map>

#include "campaign/order.hpp"
#include "campaign/results.hpp"
#include "campaign/selection.hpp"

namespace shoal::campaign {

/// Describes jobs as the API shows them, and reads only once what they share.
class JobDescriber {
 public:
  explicit JobDescriber(const View& view) : view_(view) {}

  /// Throws NotFound.
  Json::Object describe(const Id& id);
  Json::Object describe(const SetRow& set, const JobRow& row);

 private:
  void add_provenance(const SetRow& set, const JobRow& row, Json::Object& job);

  const View& view_;
  std::map<Key, Order> orders_;
  std::map<Key, Launch> launches_;
  std::map<Key, ResultReader> results_;  // By executable.
};

}  // namespace shoal::campaign
