#pragma once

#include <algorithm>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "core/json.hpp"

namespace shoal::oacis {

/// What an import has to tell, gathered by cause. Thread-safe.
class Findings {
 public:
  /// `kind` is a noun such as "run" or "file", and `item` an id, a name or a path.
  void add(std::string_view kind, std::string_view cause, std::string_view item) {
    const std::scoped_lock lock(mutex_);
    items_[{std::string(kind), std::string(cause)}].emplace_back(item);
  }

  Json to_json() {
    const std::scoped_lock lock(mutex_);
    Json::Array groups;
    for (auto& [group, items] : items_) {
      std::ranges::sort(items);
      groups.emplace_back(Json::Object{{"kind", group.first}, {"cause", group.second}, {"items", items}});
    }
    return groups;
  }

 private:
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> items_;
};

}  // namespace shoal::oacis
