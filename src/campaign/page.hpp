#pragma once

#include "campaign/selection.hpp"

namespace shoal::campaign {

/// One page of a list, by a request's "limit" and "after".
class Page {
 public:
  static Keys keys() { return {"limit", "after"}; }

  Page(const Fields& request, Selection& selection)
      : limit_(request.count("limit", 1, 10'000).value_or(100)) {
    if (!request.has("after")) return;
    const std::string cursor = request.text("after");
    within("after", [&] {
      selection.start_after(Id::parse(cursor.substr(0, Id::digits)),
                            cursor.size() > Id::digits ? Id::parse(cursor.substr(Id::digits)) : Id());
    });
  }

  /// Adds what `describe` returns, unless the page is full. Returns whether it did.
  bool offer(const Id& set, const Id& job, const auto& describe) {
    has_more_ = items_.size() == limit_;
    if (has_more_) return false;
    items_.emplace_back(describe());
    last_ = set.text() + job.text();
    return true;
  }

  Json reply() && {
    Json::Object reply{{"items", Json()}, {"next", has_more_ ? Json(last_) : Json()}};
    reply.front().second = std::move(items_);
    return reply;
  }

 private:
  std::size_t limit_;
  Json::Array items_;
  std::string last_;
  bool has_more_ = false;
};

}  // namespace shoal::campaign
