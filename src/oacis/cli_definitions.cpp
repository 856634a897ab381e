#include <algorithm>

#include "core/json_parts.hpp"
#include "oacis/commands.hpp"
#include "oacis/record.hpp"

namespace shoal::oacis {
namespace {

void write_template(const Session& session, Json::Object definition, bool reads_json) {
  const auto parameter = [](const char* key, const char* type, const Json& value) {
    return Json::Object{
        {"key", key}, {"type", type}, {"default", value}, {"description", fmt::format("a sample {}", type)}};
  };
  definition.insert(
      definition.end(),
      {{"support_input_json", reads_json},
       {"support_mpi", false},
       {"support_omp", false},
       {"print_version_command", Json()},
       {"pre_process_script", Json()},
       {"executable_on_ids", Json::Array{}},
       {"parameter_definitions", Json::Array{parameter("p1", "Integer", 0), parameter("p2", "Float", 5.0)}}});
  if (session.may_overwrite()) session.write(Json(definition).dump_indented());
}

/// The ids in the --host file.
std::vector<std::string> given_hosts(const Session& session) {
  return session.given.has("host") ? session.ids("host", "id") : std::vector<std::string>();
}

Json::Object given_definition(const Session& session, const std::vector<std::string>& more_hosts) {
  const Json input = session.input("input");
  if (!input.is_object()) throw InputError("--input must hold one JSON object");
  const Json& listed = field_of(input, "executable_on_ids");
  std::vector<std::string> hosts;
  if (!listed.is_null())
    hosts = campaign::within("executable_on_ids", [&] { return texts_in(listed.array()); });
  for (const std::string& host : more_hosts) {
    if (std::ranges::count(hosts, host) == 0) hosts.push_back(host);
  }
  Json::Object definition = input.object();
  put(definition, "executable_on_ids", hosts);
  return definition;
}

void create(Session& session, const std::string& kind, Json::Object definition) {
  if (!session.may_overwrite()) return;
  const Json made = session.call("add_" + kind, std::move(definition));
  session.write(Json(Json::Object{{kind + "_id", made.at("id")}}).dump_indented());
}

void write_defaults(const Session& session, const Json& executable) {
  Json::Object defaults;
  for (const Json& parameter : executable.at("parameter_definitions").array())
    defaults.emplace_back(parameter.at("key").string(), parameter.at("default"));
  session.write_list({Json(defaults)});
}

}  // namespace

void show_host(Session& session) {
  const Json listed = session.call("list_hosts", {});
  Json::Array hosts;
  for (const Json& host : listed.at("items").array()) hosts.emplace_back(picked(host, {"id", "name"}));
  session.write(Json(hosts).dump_indented());
}

void simulator_template(Session& session) {
  write_template(session,
                 {{"name", "a_sample_simulator"},
                  {"command", R"(printf '{"p1": %s, "p2": %s, "seed": %s}' > _output.json)"}},
                 false);
}

void analyzer_template(Session& session) {
  write_template(session,
                 {{"name", "a_sample_analyzer"},
                  {"type", "on_run"},
                  {"auto_run", "no"},
                  {"files_to_copy", "*"},
                  {"description", ""},
                  {"command", "ls _input | wc -l > _output.json"}},
                 true);
}

void create_simulator(Session& session) {
  create(session, "simulator", given_definition(session, given_hosts(session)));
}

void create_analyzer(Session& session) {
  const std::vector<std::string> hosts = given_hosts(session);
  Json::Object definition = given_definition(session, hosts);
  // Rails takes a reference with or without _id.
  for (auto& [key, value] : definition) {
    if (key == "auto_run_submitted_to" || key == "auto_run_host_group") key += "_id";
  }
  if (!hosts.empty()) put(definition, "auto_run_submitted_to_id", hosts.front());
  put(definition, "simulator", session.simulator().at("id"));
  create(session, "analyzer", std::move(definition));
}

void append_parameter_definition(Session& session) {
  const Json simulator = session.simulator();
  Json::Array parameters = simulator.at("parameter_definitions").array();
  parameters.emplace_back(Json::Object{{"key", session.given["name"]},
                                       {"type", session.given["type"]},
                                       {"default", session.given["default"]}});
  session.call("edit_simulator", {{"name", simulator.at("id")},
                                  {"changes", Json::Object{{"parameter_definitions", parameters}}}});
}

void parameter_sets_template(Session& session) {
  write_defaults(session, session.simulator());
}

void analyses_template(Session& session) {
  write_defaults(session, session.analyzer());
}

void job_parameter_template(Session& session) {
  Json host;
  Json::Object parameters;
  if (session.given.has("host_id")) {
    if (session.given["host_id"].empty()) throw InputError("--host_id is empty");
    host = session.call("show_host", {{"name", session.given["host_id"]}});
    for (const Json& parameter : host.at("host_parameter_definitions").array()) {
      const std::string& key = parameter.at("key").string();
      const Json* chosen = host.at("host_parameters").find(key);
      parameters.emplace_back(key, chosen ? *chosen : parameter.at("default"));
    }
  }
  const Json job = Json::Object{{"submitted_to", field_of(host, "id")},
                                {"host_parameters", parameters},
                                {"mpi_procs", 1},
                                {"omp_threads", 1},
                                {"priority", 1}};
  if (session.may_overwrite()) session.write(job.dump_indented());
}

}  // namespace shoal::oacis
