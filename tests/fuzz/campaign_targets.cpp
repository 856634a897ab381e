// Definitions, sweeps, queries and OACIS's data.
#include <set>

#include "api/marker.hpp"
#include "api/routes.hpp"
#include "campaign/cells.hpp"
#include "campaign/grid.hpp"
#include "campaign/lab.hpp"
#include "campaign/results.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "oacis/dump.hpp"
#include "oacis/import.hpp"
#include "oacis/options.hpp"
#include "oacis/record.hpp"
#include "scripting/selector.hpp"
#include "targets.hpp"

namespace shoal::fuzz {
namespace {

const Json& simulator() {
  static const Json definition = Json::parse(R"({"name": "all", "command": "true", "parameter_definitions": [
    {"key": "x", "type": "Float", "default": 0}, {"key": "n", "type": "Integer", "default": 1},
    {"key": "s", "type": "String", "default": "a"}, {"key": "o", "type": "Object", "default": [1]},
    {"key": "c", "type": "Selection", "options": ["up", "down"]}]})");
  return definition;
}

const campaign::Parameters& parameters() {
  static const campaign::Parameters all = campaign::read_simulator(simulator()).parameters;
  return all;
}

/// Gives the input to `check` if it is JSON.
template <void (*check)(const Json&)>
void of_json(std::string_view input) {
  if (Json value; accepts([&] { value = Json::parse(input); })) check(value);
}

/// A workspace stores what it took as JSON, and must take that again when it is next opened.
void definition(const Json& given) {
  const auto check = [&](auto read) {
    std::string stored;
    if (accepts([&] { stored = Json(to_json(read(given))).dump(); }))
      expect(Json(to_json(read(Json::parse(stored)))).dump() == stored);
  };
  check(campaign::read_simulator);
  check(campaign::read_analyzer);
  check(campaign::read_host);
  check(campaign::read_group);
}

void sweep(const Json& request) {
  std::optional<campaign::Grid> grid;
  const auto keys = campaign::joined({campaign::Grid::keys(), {"design", "samples", "design_seed"}});
  if (!accepts([&] { grid.emplace(parameters(), campaign::Fields(request, keys)); })) return;
  expect(grid->size() > 0 && grid->size() <= campaign::Grid::max_points);
  if (grid->size() > 100) return;
  grid->for_each([](std::string_view cells) {
    const Json::Object values = campaign::named_values(parameters(), cells);
    expect(values.size() == parameters().size());
    expect(parameters()[0].cast(campaign::argument_for(values[0].second)) == values[0].second);
  });
}

void points(std::string_view input) {
  Json rows;
  if (accepts([&] { rows = campaign::read_points(saved("points.csv", input), simulator()); }))
    sweep(Json::Object{{"points", rows}});
}

void fields(std::string_view input) {
  const Json request = Json::Object{{"key", std::string(input)}};
  const campaign::Fields given(request, {"key"});
  accepts([&] { expect(given.duration("key") > 0); });
  accepts([&] { expect(given.count("key", 0, INT64_MAX) <= std::size_t{INT64_MAX}); });
  accepts([&] { given.flag("key"); });
  accepts([&] { campaign::Id::parse(input).seconds(); });
}

void cells(std::string_view input) {
  accepts<Error>([&] { campaign::named_values(parameters(), input); });
  accepts([&] {
    const Json value = Json::parse(input);
    std::string row;
    campaign::append_cell(row, input.size(), value);
    expect(campaign::find_cell(row, input.size()).value().value().dump(Json::NonFinite::as_words) ==
           value.dump(Json::NonFinite::as_words));
    for (const campaign::Leaf& leaf : campaign::leaves_of(value))
      expect(campaign::find_cell(leaf.cell, 0).has_value());
  });
}

/// Two records, and then conditions.
void selector(const Json& given) {
  if (!given.is_array() || given.array().size() < 3) return;
  const Json &one = given.array()[0], &other = given.array()[1], &third = given.array()[2];
  using scripting::compare;
  expect(std::is_eq(compare(one, one)) && std::is_lt(compare(one, other)) == std::is_gt(compare(other, one)));
  if (std::is_lteq(compare(one, other)) && std::is_lteq(compare(other, third)))
    expect(std::is_lteq(compare(one, third)));
  accepts([&] {
    const scripting::Selector chosen(std::span(given.array()).subspan(2));
    chosen.choices_for("id");
    chosen.takes([&](std::string_view key) { return oacis::field_of(one, key); });
  });
}

/// Its hosts do nothing, and no target changes it.
campaign::Workspace& workspace() {
  static campaign::Lab lab;
  static const bool is_filled = [] {
    campaign::add_definition(lab.workspace(), campaign::Definition::simulator, simulator());
    const std::vector<std::string> outputs{R"({"e": 1, "t": "hot"})", R"({"e": NaN, "a": {"b": [2]}})",
                                           R"({"e": -1e300})"};
    return !lab.complete(R"({"simulator": "all", "ranges": {"x": "1,2", "s": "a,b"}})", outputs).empty();
  }();
  expect(is_filled);
  return lab.workspace();
}

void condition(std::string_view input) {
  const Json request = Json::Object{{"simulator", "all"}, {"where", std::string(input)}};
  accepts([&] { expect(campaign::list_jobs(workspace(), request).at("items").array().size() <= 4); });
}

/// A method, a target and a body, on a line each. Only what reads the workspace is carried out.
void api_request(std::string_view input) {
  static const std::set<std::string> harmless{"status",      "list_sets", "list_runs",    "list_columns",
                                              "aggregate",   "histogram", "results",      "query_records",
                                              "show_record", "find_sets", "list_targets", "show_simulator"};
  http::Request request{.method = std::string(take_line(input)), .target = std::string(take_line(input))};
  request.body = input;
  accepts([&] {
    const api::Route& route = api::route_of(request);
    const Json keys = api::decode(route, request);
    if (!harmless.contains(route.name)) return;
    if (route.stream) return route.stream(workspace(), keys, [](std::string_view) {});
    route.run(workspace(), keys);
  });
}

void read_record(std::string_view /*collection*/, const Json& record) {
  accepts([&] { oacis::creation_time(record); });
  for (const campaign::Parameter& parameter : parameters())
    accepts([&] { oacis::stored_value(parameter, oacis::field_of(record, parameter.key)); });
}

void dump_file(const std::string& kind, std::string_view input) {
  std::filesystem::create_directory(folder() / kind);
  saved(fmt::format("{0}/simulators.{0}", kind), input);
  accepts([&] { oacis::read_dump(folder() / kind, "", read_record); });
}

void archive(std::string_view input) {
  accepts([&] { oacis::read_dump(saved("archive", input), "", read_record); });
}

/// Each line is a collection's records. What is taken in can be read, and a second import adds nothing.
void whole_import(std::string_view input) {
  std::filesystem::create_directory(folder() / "dump");
  for (const char* collection :
       {"simulators", "parameter_sets", "runs", "analyzers", "analyses", "hosts", "parameter_set_filters"})
    saved(fmt::format("dump/{}.json", collection), take_line(input));
  campaign::Lab lab;
  const Json request = Json::Object{{"from", (folder() / "dump").string()}};
  if (!accepts([&] { oacis::import_results(lab.workspace(), request); })) return;
  lab.reopen();
  const Json again = oacis::import_results(lab.workspace(), request);
  for (const auto& [kind, tally] : again.at("records").object()) expect(tally.at("added") == 0);
}

/// The input is a marker, and then changes to this process's own.
void marker(std::string_view input) {
  const std::filesystem::path owned = folder() / "owned";
  std::filesystem::create_directory(owned);
  api::Claim claim(owned, 1, "token", false);
  expect(claim.take());
  const std::filesystem::path file = api::find_owner(owned).value().marker;
  Json::Object members = Json::parse(read_file(file, 1 << 20)).object();
  accepts([&] {
    const Json changes = Json::parse(input);
    for (auto& [key, value] : members) {
      if (const Json* changed = changes.find(key)) value = *changed;
    }
  });
  for (const std::string& text : {std::string(input), Json(members).dump()}) {
    saved(file.lexically_relative(folder()), text);
    api::find_owner(owned);
  }
  std::filesystem::remove(file);
}

void arguments(std::string_view input) {
  using Kind = oacis::Option::Kind;
  constexpr std::array<oacis::Option, 4> options{{{"input", 'i', Kind::required},
                                                  {"dry_run", 0, Kind::flag},
                                                  {"yes", 'y', Kind::flag},
                                                  {"query", 'q', Kind::pairs}}};
  const std::vector<std::string_view> words = split(input, ' ');
  accepts([&] { oacis::parse_arguments(std::vector<std::string>(words.begin(), words.end()), options); });
}

}  // namespace

Targets campaign_targets() {
  return {{"definition", of_json<definition>},
          {"sweep", of_json<sweep>},
          {"points", points},
          {"fields", fields},
          {"cells", cells},
          {"selector", of_json<selector>},
          {"condition", condition},
          {"api_request", api_request},
          {"oacis_bson", [](std::string_view input) { dump_file("bson", input); }},
          {"oacis_json", [](std::string_view input) { dump_file("json", input); }},
          {"oacis_archive", archive},
          {"oacis_import", whole_import},
          {"marker", marker},
          {"oacis_arguments", arguments}};
}

}  // namespace shoal::fuzz
