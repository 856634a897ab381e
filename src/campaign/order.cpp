#include "campaign/order.hpp"

#include <algorithm>
#include <array>

namespace shoal::campaign {
namespace {

constexpr std::array<std::string_view, 6> priority_names{"high", "normal", "low", "0", "1", "2"};
constexpr std::size_t max_jobs = 1'000'000;

/// Lays what the fields say over the resources of an order.
void read_resources(const Fields& fields, Order& order) {
  if (fields.has("mpi_procs")) order.mpi_procs = fields.count("mpi_procs", 1, max_cores);
  if (fields.has("omp_threads")) order.omp_threads = fields.count("omp_threads", 1, max_cores);
  if (fields.has("time_limit")) order.time_limit = fields.duration("time_limit");
  if (fields.has("jobs")) order.at_once = fields.count("jobs", 1, max_jobs);
  if (fields.has("pack")) order.pack = fields.count("pack", 1, max_jobs);
  if (const auto place = fields.choice("priority", priority_names))
    order.priority = static_cast<int>(*place % 3);
  for (const auto& [key, value] : read_text_map(fields, "host_parameters"))
    order.host_parameters[key] = value;
}

Json::Object resources_json(const auto& resources) {
  return {{"mpi_procs", resources.mpi_procs},
          {"omp_threads", resources.omp_threads},
          {"time_limit", resources.time_limit},
          {"jobs", resources.at_once},
          {"pack", resources.pack},
          {"host_parameters", to_json(resources.host_parameters)}};
}

bool fits(std::optional<std::size_t> count, const CountRange& range) {
  return !count || (*count >= range.least && *count <= range.most.value_or(*count));
}

void check_count(const Host& host, std::string_view what, std::optional<std::size_t> count,
                 const CountRange& range) {
  if (fits(count, range)) return;
  throw InputError("{} is {}, but the host {} allows {} {}", what, *count, host.name,
                   *count < range.least ? "at least" : "at most",
                   *count < range.least ? range.least : *range.most);
}

Json stored_body(store::Statement& row) {
  if (!row.step()) throw Error("the workspace's database lacks a row that a job refers to");
  return Json::parse(row.text(0));
}

}  // namespace

Keys Order::keys() {
  return {"host", "host_parameters", "mpi_procs", "omp_threads", "priority", "time_limit", "jobs", "pack"};
}

bool Order::is_given_in(const Fields& request) {
  return std::ranges::any_of(keys(), [&](std::string_view key) {
    return request.has(key) && *request.find(key) != Json(Json::Object{});
  });
}

Order Order::usual(const Catalog& catalog, const Executable& executable) {
  std::string name = executable.auto_run_host;
  if (name.empty()) name = executable.executable_on.empty() ? "localhost" : executable.executable_on.front();
  const bool is_gone = name == "localhost" && std::ranges::count(catalog.hosts, name, &Record::name) == 0;
  return {.destination = is_gone ? 0 : catalog.destination(name).key};
}

Order Order::load(store::Database& database, Key key) {
  const Json body = stored_body(database.query("SELECT body FROM orders WHERE key = ?", {key}));
  Order order{.destination = body.at("host").integer()};
  read_resources(Fields(body, keys()), order);
  return order;
}

Key Order::save(store::Database& database, const Executable& executable) const {
  Json::Object members = resources_json(*this);
  members.insert(members.end(), {{"host", destination}, {"priority", priority}});
  const std::string body = Json(members).dump();
  const auto known =
      database.integer("SELECT key FROM orders WHERE executable = ? AND body = ?", {executable.key, body});
  if (known) return *known;
  return *database.integer("INSERT INTO orders (executable, body) VALUES (?, ?) RETURNING key",
                           {executable.key, body});
}

Order Order::amended(const Catalog& catalog, const Executable& executable, const Fields& request) const {
  Order order = *this;
  if (request.has("host")) order.destination = catalog.destination(request.required("host")).key;
  if (order.destination != destination) order.host_parameters.clear();
  read_resources(request, order);
  const Record* place = catalog.find_destination(order.destination);
  if (!place) throw InputError("the host for these jobs has been removed: name another");
  const std::vector<const Host*> members = catalog.hosts_at(order.destination, executable);
  if (members.empty()) {
    throw InputError("{} may not run on {}: see its executable_on", executable.name, place->name);
  }
  if (order.mpi_procs > 1 && !executable.program.is_mpi) {
    throw InputError("{} cannot use {} MPI processes: its support_mpi is false", executable.name,
                     *order.mpi_procs);
  }
  if (order.omp_threads > 1 && !executable.supports_omp) {
    throw InputError("{} cannot use {} threads: its support_omp is false", executable.name,
                     *order.omp_threads);
  }
  if (order.hosts(catalog, executable).empty()) {
    check_count(*members.front(), "mpi_procs", order.mpi_procs, members.front()->mpi_procs);
    check_count(*members.front(), "omp_threads", order.omp_threads, members.front()->omp_threads);
  }
  // Each member of a group takes the parameters that it knows.
  for (const auto& [key, value] : order.host_parameters) {
    const bool is_known =
        std::ranges::any_of(members, [&](const Host* host) { return host->find_parameter(key); });
    for (const Host* host : members) {
      if (!is_known || host->find_parameter(key)) host->check_parameter(key, value);
    }
  }
  return order;
}

std::vector<const Host*> Order::hosts(const Catalog& catalog, const Executable& executable) const {
  std::vector<const Host*> members = catalog.hosts_at(destination, executable);
  std::erase_if(members, [&](const Host* host) {
    return !fits(mpi_procs, host->mpi_procs) || !fits(omp_threads, host->omp_threads);
  });
  return members;
}

jobs::Resources Order::resources_on(const Host& host, const Executable& executable) const {
  jobs::Resources resources;
  resources.mpi_procs = executable.program.is_mpi ? mpi_procs.value_or(host.mpi_procs.least) : 1;
  resources.omp_threads = executable.supports_omp ? omp_threads.value_or(host.omp_threads.least) : 1;
  resources.time_limit = time_limit ? time_limit : executable.time_limit;
  resources.at_once = at_once;
  resources.pack = pack ? pack : host.pack;
  for (const hosts::HostParameter& parameter : host.parameters) {
    std::string& value = resources.host_parameters[parameter.key] = parameter.default_value;
    for (const TextMap* layer : {&host.parameter_defaults, &host_parameters}) {
      if (const auto given = layer->find(parameter.key); given != layer->end()) value = given->second;
    }
  }
  return resources;
}

Launch Launch::load(store::Database& database, Key key) {
  const Json body = stored_body(database.query("SELECT body FROM launches WHERE key = ?", {key}));
  const Fields fields(body,
                      joined({Order::keys(), program_keys(), {"support_input_json", "parameter_count"}}));
  Order asked;
  read_resources(fields, asked);
  Launch launch{.host = fields.text("host"),
                .program = read_program(fields),
                .reads_json = fields.flag("support_input_json"),
                .parameter_count = static_cast<std::size_t>(body.at("parameter_count").integer())};
  launch.resources.mpi_procs = asked.mpi_procs.value_or(1);
  launch.resources.omp_threads = asked.omp_threads.value_or(1);
  launch.resources.host_parameters = asked.host_parameters;
  launch.resources.time_limit = asked.time_limit;
  launch.resources.at_once = asked.at_once;
  launch.resources.pack = asked.pack;
  return launch;
}

Key Launch::save(store::Database& database) const {
  Json::Object members = to_json(program);
  for (auto& member : resources_json(resources)) members.push_back(std::move(member));
  members.insert(members.end(),
                 {{"host", host}, {"support_input_json", reads_json}, {"parameter_count", parameter_count}});
  const std::string body = Json(members).dump();
  if (const auto known = database.integer("SELECT key FROM launches WHERE body = ?", {body})) return *known;
  return *database.integer("INSERT INTO launches (body) VALUES (?) RETURNING key", {body});
}

}  // namespace shoal::campaign
