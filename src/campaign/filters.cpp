#include "campaign/filters.hpp"

#include "campaign/change.hpp"
#include "campaign/operations.hpp"
#include "campaign/selection.hpp"
#include "core/json_parts.hpp"

namespace shoal::campaign {
namespace {

constexpr std::size_t max_name_bytes = 200;
constexpr std::int64_t max_filters = 1000;

}  // namespace

std::vector<std::string> filter_conditions(const View& view, const Executable& simulator,
                                           const std::string& name) {
  auto& row = view.database().query("SELECT conditions FROM filters WHERE simulator = ? AND name = ?",
                                    {simulator.key, name});
  if (!row.step()) throw NotFound("{} has no filter named \"{:.60}\"", simulator.name, name);
  return texts_in(Json::parse(row.text(0)).array());
}

Json list_filters(Workspace& workspace, const Json& request) {
  const Snapshot view(workspace);
  const Executable& simulator = view.catalog().simulator(Fields(request, {"simulator"}).text("simulator"));
  auto& row = view.database().query("SELECT name, conditions FROM filters WHERE simulator = ? ORDER BY name",
                                    {simulator.key});
  Json::Array items;
  while (row.step())
    items.emplace_back(Json::Object{{"name", std::string(row.text(0))}, {"where", Json::parse(row.text(1))}});
  return Json::Object{{"items", std::move(items)}};
}

Json save_filter(Workspace& workspace, const Json& request) {
  const Fields fields(request, {"simulator", "name", "where"});
  const std::string name = fields.required("name");
  if (name.size() > max_name_bytes)
    throw InputError("a filter's name may have at most {} bytes", max_name_bytes);
  // It would pick everything, also for an operation that erases.
  if (fields.list("where").empty()) throw InputError("a filter needs a condition");
  Change change(workspace);
  const Key simulator = Selection::only_in(change, fields).simulator().key;
  if (change.database().integer("SELECT count(*) FROM filters WHERE simulator = ? AND name != ?",
                                {simulator, name}) >= max_filters) {
    throw InputError("a simulator may have at most {} filters", max_filters);
  }
  const Json conditions = fields.texts("where");
  change.database().run("INSERT OR REPLACE INTO filters VALUES (?, ?, ?)",
                        {simulator, name, conditions.dump()});
  change.commit();
  return Json::Object{{"name", name}, {"where", conditions}};
}

Json remove_filter(Workspace& workspace, const Json& request) {
  const Fields fields(request, {"simulator", "name"});
  Change change(workspace);
  const Executable& simulator = change.catalog().simulator(fields.text("simulator"));
  const std::string name = fields.required("name");
  filter_conditions(change, simulator, name);
  change.database().run("DELETE FROM filters WHERE simulator = ? AND name = ?", {simulator.key, name});
  change.commit();
  return Json::Object{{"removed", 1}};
}

}  // namespace shoal::campaign
