#include <algorithm>
#include <set>
#include <unordered_set>

#include "campaign/grid.hpp"
#include "campaign/operations.hpp"
#include "core/json_parts.hpp"
#include "core/terminal.hpp"
#include "oacis/commands.hpp"
#include "oacis/record.hpp"

namespace shoal::oacis {
namespace {

using campaign::Parameter;
using campaign::Parameters;
using Ids = std::vector<std::string>;

constexpr std::size_t most_runs = 5'000'000;

campaign::Fields job_fields(const Json& job) {
  return campaign::within("the job's parameters", [&] {
    return campaign::Fields(
        job, {"submitted_to", "host_parameters", "mpi_procs", "omp_threads", "priority", "num_runs"});
  });
}

/// As in OACIS, parameters that the host lacks are dropped, and each member of a group has its own defaults.
Json::Object host_parameters_for(Session& session, const campaign::Fields& job) {
  if (!job.has("submitted_to")) return job.members("host_parameters");
  const Json hosts = session.call("list_hosts", {});
  const Json name = job.text("submitted_to");
  Json::Array known;
  for (const Json& host : hosts.at("items").array()) {
    if (host.at("id") == name || host.at("name") == name)
      known = host.at("host_parameter_definitions").array();
  }
  Json::Object kept;
  for (const auto& [key, value] : job.members("host_parameters")) {
    const Json wanted = key;
    if (std::ranges::any_of(known, [&](const Json& parameter) { return parameter.at("key") == wanted; })) {
      kept.emplace_back(key, value);
    } else {
      print_note(fmt::format("oacis_cli: {} takes no host parameter {}, so it is dropped.", name.dump(),
                             wanted.dump()));
    }
  }
  return kept;
}

/// The keys of a request that say where and how.
Json::Object order_for(Session& session, const Json& job, const Json& executable) {
  const campaign::Fields fields = job_fields(job);
  Json::Object order{{"host", field_of(job, "submitted_to")}, {"priority", fields.count("priority", 0, 2)}};
  put(order, "host_parameters", host_parameters_for(session, fields));
  if (executable.at("support_mpi").boolean()) put(order, "mpi_procs", field_of(job, "mpi_procs"));
  if (executable.at("support_omp").boolean()) put(order, "omp_threads", field_of(job, "omp_threads"));
  return order;
}

Json::Object sweep_for(Session& session, const Json& job, const Json& simulator, std::size_t runs) {
  Json::Object request = runs > 0 ? order_for(session, job, simulator) : Json::Object();
  request.insert(request.end(), {{"simulator", simulator.at("id")}, {"runs", runs}, {"only_new", true}});
  return request;
}

std::span<const Json> objects_in(const Json& input) {
  const std::span<const Json> objects = input.is_array() ? std::span(input.array()) : std::span(&input, 1);
  if (!std::ranges::all_of(objects, &Json::is_object))
    throw InputError("--input must hold an object, or a list of objects");
  return objects;
}

/// Adds the product of the object's lists, the first key varying slowest.
void expand(const Json& object, Json::Array& points) {
  std::size_t count = 1;
  for (const auto& [key, value] : object.object()) {
    count *= value.is_array() ? value.array().size() : 1;
    if (points.size() + count > campaign::Grid::max_points)
      throw InputError("one call may make at most {} sets", campaign::Grid::max_points);
  }
  for (std::size_t i = 0; i < count; ++i) {
    Json::Object point;
    std::size_t stride = count;
    for (const auto& [key, value] : object.object()) {
      const std::span<const Json> choices =
          value.is_array() ? std::span(value.array()) : std::span(&value, 1);
      stride /= choices.size();
      point.emplace_back(key, choices[i / stride % choices.size()]);
    }
    points.emplace_back(std::move(point));
  }
}

/// The values as the API shows them: all, in order, and cast.
Json stored_form(const Parameters& parameters, const Json& point) {
  for (const auto& [key, value] : point.object()) {
    campaign::place_of(parameters, key);
    if (point.find(key) != &value) throw InputError("the key \"{}\" is given twice", key);
  }
  Json::Object values;
  for (const Parameter& parameter : parameters) {
    const Json* value = point.find(parameter.key);
    values.emplace_back(parameter.key, value ? parameter.cast(*value) : Json(parameter.default_value));
  }
  return values;
}

void expect_complete(const Parameters& parameters, const Json& point) {
  for (const Parameter& parameter : parameters) {
    const Json& value = field_of(point, parameter.key);
    if (value.is_null())
      throw InputError("{} has no value, and this command applies no defaults", parameter.key);
    if (parameter.is_numeric() ? !value.is_number()
                               : parameter.type == Parameter::Type::string && !value.is_string()) {
      throw InputError("{} must be {}, not {:.60}", parameter.key,
                       parameter.is_numeric() ? "a number" : "text", value.dump());
    }
  }
}

/// Mostly they are all one simulator's, which two requests show.
std::map<std::string, Ids> by_simulator(Session& session, const Ids& sets) {
  const auto simulator_of = [&](const std::string& set) {
    return session.call("show_set", {{"id", set}}).at("simulator").string();
  };
  if (sets.empty()) return {};
  try {
    const std::string first = simulator_of(sets.front());
    session.call("list_runs", {{"simulator", first}, {"sets", sets}, {"limit", 1}});
    return {{first, sets}};
  } catch (const campaign::NotFound&) {
    std::map<std::string, Ids> groups;
    for (const std::string& set : sets) groups[simulator_of(set)].push_back(set);
    return groups;
  }
}

/// The keys of a request that choose what an analyzer reads.
Json::Object targets_of(Session& session, const Json& analyzer) {
  const bool is_of_runs = analyzer.at("type") == Json("on_run");
  if (session.given.has("target")) {
    if (session.given.has("first_run_only")) throw InputError("give --first_run_only or --target, not both");
    if (is_of_runs) return {{"ids", session.ids("target", "run_id")}};
    return {{"sets", session.ids("target", "parameter_set_id")}};
  }
  if (!is_of_runs || !session.given.has("first_run_only")) return {};
  std::set<std::string> sets;
  Ids firsts;
  for (const Json& run :
       session.list("list_runs", {{"simulator", analyzer.at("simulator")}, {"status", "finished"}})) {
    if (sets.insert(run.at("set_id").string()).second) firsts.push_back(run.at("id").string());
  }
  return {{"ids", firsts}};
}

}  // namespace

void create_parameter_sets(Session& session) {
  const Json input = session.input("input");
  const Json job = session.given.has("run") ? session.input("run") : Json::Object{{"num_runs", 0}};
  const std::optional<std::size_t> runs = job_fields(job).count("num_runs", 0, most_runs);
  if (!runs) throw InputError("--run needs num_runs, a whole number");
  const Json simulator = session.simulator();
  const Parameters parameters = campaign::read_parameters(simulator.at("parameter_definitions").array());

  Json::Array points;
  for (const Json& object : objects_in(input)) expand(object, points);
  std::unordered_set<std::string> seen;
  for (const Json& point : points) {
    const std::string values = stored_form(parameters, point).dump();
    expect_complete(parameters, point);
    if (!seen.insert(values).second) throw InputError("--input has the set {:.200} twice", values);
  }
  if (points.empty()) return session.write_list({});
  Json::Object request = sweep_for(session, job, simulator, *runs);
  put(request, "points", std::move(points));
  session.write_ids("parameter_set_id",
                    texts_in(session.call("sweep", std::move(request)).at("sets").array()));
}

void create_runs(Session& session) {
  const Json count = Json::Object{
      {"--number_of_runs", session.given.has("number_of_runs") ? session.given["number_of_runs"] : "1"}};
  const std::size_t runs =
      campaign::Fields(count, {"--number_of_runs"}).count("--number_of_runs", 0, most_runs).value_or(1);
  const Json job = session.input("job_parameters");
  const Ids sets = session.ids("parameter_sets", "parameter_set_id");

  std::map<std::string, Ids> runs_of;
  for (const auto& [name, own] : by_simulator(session, sets)) {
    Json::Object request =
        sweep_for(session, job, session.call("show_simulator", {{"name", name}, {"versions", false}}), runs);
    put(request, "sets", own);
    session.call("sweep", std::move(request));
    for (const Json& run : session.list("list_runs", {{"simulator", name}, {"sets", own}})) {
      if (Ids& oldest = runs_of[run.at("set_id").string()]; oldest.size() < runs)
        oldest.push_back(run.at("id").string());
    }
  }
  Ids ids;
  for (const std::string& set : sets)
    std::ranges::move(std::exchange(runs_of[set], {}), std::back_inserter(ids));
  session.write_ids("run_id", ids);
}

void create_analyses(Session& session) {
  const Json input = session.given.has("input") ? session.input("input") : Json::Object{};
  const Json job = session.input("job_parameters");
  const Json analyzer = session.analyzer();
  const Parameters parameters = campaign::read_parameters(analyzer.at("parameter_definitions").array());
  const Json::Array points(objects_in(input).begin(), objects_in(input).end());
  Ids forms;
  for (const Json& point : points) forms.push_back(stored_form(parameters, point).dump());
  const Json targets = targets_of(session, analyzer);
  if (points.empty()) return session.write_list({});

  Json::Object request = order_for(session, job, analyzer);
  request.insert(request.end(), targets.object().begin(), targets.object().end());
  request.insert(request.end(), {{"analyzer", analyzer.at("id")}, {"points", points}});
  const Json made = session.call("analyze", std::move(request));

  const Ids chosen = targets.find("ids") ? texts_in(targets.at("ids").array()) : Ids();
  const std::set<std::string> runs(chosen.begin(), chosen.end());
  std::map<std::string, std::map<std::string, std::string>> newest;  // By parameters, then by set and run.
  for (const Json& analysis :
       session.list("list_analyses", {{"analyzer", analyzer.at("id")}, {"sets", made.at("sets")}})) {
    const std::string run = text_in(analysis, "run_id").value_or("");
    if (analysis.at("superseded").boolean() || (targets.find("ids") && !runs.contains(run))) continue;
    newest[analysis.at("analysis_parameters").dump()][analysis.at("set_id").string() + run] =
        analysis.at("id").string();
  }
  Ids ids;
  for (const std::string& form : forms) {
    for (const auto& [target, id] : std::exchange(newest[form], {})) ids.push_back(id);
  }
  session.write_ids("analysis_id", ids);
}

}  // namespace shoal::oacis
