#include <numeric>

#include "campaign/operations.hpp"
#include "campaign/queries/plotted.hpp"
#include "campaign/queries/ranking.hpp"
#include "campaign/results.hpp"

namespace shoal::campaign {
namespace {

using Columns = std::vector<const Column*>;

constexpr std::size_t listed_values = 200;
constexpr std::size_t usual_groups = 10'000;
constexpr std::size_t max_groups = 100'000;
constexpr std::size_t max_cells = 1'000'000;

auto by_values(const Columns& columns) {
  return [&columns](Row a, Row b) {
    for (const Column* column : columns) {
      if (const auto order = column->compare(a, b); std::is_neq(order)) return std::is_lt(order);
    }
    return a < b;
  };
}

Json summarize(const Executable& simulator, const SetSheet& sheet) {
  const Rows sets = sheet.existing();
  Json::Array summaries;
  for (std::size_t i = 0; i < simulator.parameters.size(); ++i) {
    const Parameter& parameter = simulator.parameters[i];
    const Columns column{&sheet.parameters()[i]};
    const Rows distinct = Partition(sets, column).firsts;
    Json::Array values;
    for (const Row row : ranked(distinct, 0, listed_values, by_values(column)))
      values.push_back(column[0]->value(row));
    summaries.emplace_back(Json::Object{{"name", "p." + parameter.key},
                                        {"key", parameter.key},
                                        {"type", to_json(Parameters{parameter}).array()[0].at("type")},
                                        {"numeric", parameter.is_numeric()},
                                        {"distinct", distinct.size()},
                                        {"values", values}});
  }
  return summaries;
}

/// The numbers of at most `limit` classes, in the order of their values. A hash picks them, since every n-th
/// class of a grid would be stripes.
Rows shown_classes(const Partition& partition, const Columns& axes, std::size_t limit) {
  Rows classes(partition.firsts.size());
  std::iota(classes.begin(), classes.end(), 0);
  if (classes.size() > limit) {
    const std::vector<std::uint32_t>& hashes = partition.hashes;
    classes = ranked(std::move(classes), 0, limit,
                     [&](Row a, Row b) { return std::pair(hashes[a], a) < std::pair(hashes[b], b); });
  }
  std::ranges::sort(classes, by_values(axes), [&](Row one) { return partition.firsts[one]; });
  return classes;
}

}  // namespace

Json list_columns(Workspace& workspace, const Json& request) {
  SheetView view(workspace);
  const Fields fields(request, {"simulator", "analyzer"});
  const Selection selection = Selection::only_in(view.snapshot(), fields);
  const SetSheet& sets = view.sets(selection.simulator());
  Json::Array results;
  for (const ResultColumn& column : result_columns(view.snapshot().database(), selection.executable().key))
    results.emplace_back(Json::Object{{"name", "r." + column.name}, {"numeric", column.is_numeric}});
  if (sets.summary.is_null()) sets.summary = summarize(selection.simulator(), sets);
  return Json::Object{{"parameters", sets.summary}, {"results", results}};
}

Json aggregate(Workspace& workspace, const Json& request) {
  const Fields fields(request, joined({Plotted::keys(), {"by", "values", "limit"}}));
  const std::vector<std::string> names = fields.texts("values");
  const std::size_t limit = fields.count("limit", 1, max_groups).value_or(usual_groups);
  if (limit * names.size() > max_cells)
    throw InputError("limit times the number of values may be at most {}", max_cells);
  std::vector<std::string> by = fields.texts("by");
  const bool is_by_set = by == std::vector<std::string>{"set"};
  const Plotted plotted(workspace, fields, names, is_by_set ? std::vector<std::string>{} : by);
  const SetSheet& sets = plotted.choice().sets();

  Columns axes;
  by.clear();
  for (std::size_t i = 0; i < (is_by_set ? sets.parameters().size() : plotted.axes().size()); ++i) {
    const std::size_t place = is_by_set ? i : plotted.axes()[i];
    axes.push_back(&sets.parameters()[place]);
    by.push_back("p." + plotted.simulator().parameters[place].key);
  }
  const Partition partition(plotted.sets(), axes);
  const Rows shown = shown_classes(partition, axes, limit);
  Rows group_of_class(partition.firsts.size(), no_row), group_of_set(sets.size(), no_row),
      sizes(shown.size());
  for (Row group = 0; group < shown.size(); ++group) group_of_class[shown[group]] = group;
  for (std::size_t i = 0; i < plotted.sets().size(); ++i) {
    const Row group = group_of_set[plotted.sets()[i]] = group_of_class[partition.classes[i]];
    if (group != no_row) ++sizes[group];
  }
  const JobSheet& jobs = plotted.choice().jobs();
  const Tally tally(jobs, plotted.jobs(), group_of_set, shown.size(), plotted.values(),
                    Tally::NonFinite::is_missing);

  Json::Array groups;
  for (Row group = 0; group < shown.size(); ++group) {
    const Row first = partition.firsts[shown[group]], newest = tally.newest_finished(group);
    Json::Array at;
    for (const Column* axis : axes) at.push_back(axis->value(first));
    groups.emplace_back(Json::Object{{"at", at},
                                     {"set", sets.id(first).text()},
                                     {"sets", sizes[group]},
                                     {"run", newest == no_row ? Json() : Json(jobs.id(newest).text())},
                                     {"counts", tally.counts(group).to_json()},
                                     {"values", tally.describe_values(group, names)}});
  }
  Json::Object reply = plotted.notes();
  reply.insert(reply.end(), {{"by", by}, {"total_groups", partition.firsts.size()}});
  reply.emplace_back("groups", std::move(groups));
  return reply;
}

}  // namespace shoal::campaign
