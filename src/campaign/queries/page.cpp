#include "campaign/queries/page.hpp"

#include "campaign/queries/sheets.hpp"

namespace shoal::campaign {

Page::Page(const Fields& request)
    : limit_(request.count("limit", 1, 10'000).value_or(100)),
      offset_(request.count("offset", 0, no_row)),
      sort_(request.text("sort")),
      descends_(sort_.starts_with('-')) {
  if (descends_) sort_.erase(0, 1);
  if (offset_ || !sort_.empty() || request.flag("count")) {
    offset_ = request.count("after", 0, no_row).value_or(offset());
  } else if (request.has("after")) {
    const std::string cursor = request.text("after");
    within("after", [&] {
      after_ = {Id::parse(cursor.substr(0, Id::digits)),
                cursor.size() > Id::digits ? Id::parse(cursor.substr(Id::digits)) : Id()};
    });
  }
}

bool Page::is_helped_by_sheets(const Selection& selection) const {
  const Selection::Criteria& criteria = selection.criteria();
  const bool is_selective = !criteria.set_conditions.empty() || !criteria.job_conditions.empty() ||
                            !criteria.statuses.all() || criteria.has_versions();
  return is_selective && !criteria.sets && !criteria.ids &&
         selection.view().workspace().sheets().has(selection.executable().key);
}

Json Page::reply(std::size_t total) && {
  if (offset_) last_ = std::to_string(*offset_ + limit_);
  Json::Object reply{{"items", Json()}, {"next", has_more_ ? Json(last_) : Json()}};
  reply.front().second = std::move(items_);
  if (offset_) reply.emplace_back("total", total);
  return reply;
}

}  // namespace shoal::campaign
