#pragma once

#include "campaign/selection.hpp"

namespace shoal::campaign {

/// One page of a list.
class Page {
 public:
  static Keys keys() { return {"limit", "after", "sort", "offset", "count"}; }

  explicit Page(const Fields& request);

  std::size_t limit() const { return limit_; }
  std::size_t offset() const { return offset_.value_or(0); }
  /// Without its sign. Empty for the order of the sets.
  const std::string& sort() const { return sort_; }
  bool descends() const { return descends_; }
  /// The set and the job that the last page ended with, unless pages go by their offset.
  const std::pair<Id, Id>& after() const { return after_; }
  bool needs_sheets() const { return offset_.has_value(); }
  /// Whether sheets, if there are any, will find it sooner than a walk through the database.
  bool is_helped_by_sheets(const Selection& selection) const;

  /// Adds what `describe` returns, unless the page is full. Returns whether it did.
  bool offer(const Id& set, const Id& job, const auto& describe) {
    has_more_ = items_.size() == limit_;
    if (has_more_) return false;
    items_.emplace_back(describe());
    last_ = set.text() + job.text();
    return true;
  }

  Json reply(std::size_t total = 0) &&;

 private:
  std::size_t limit_;
  std::optional<std::size_t> offset_;
  std::string sort_;
  bool descends_ = false;
  std::pair<Id, Id> after_;
  Json::Array items_;
  std::string last_;
  bool has_more_ = false;
};

}  // namespace shoal::campaign
