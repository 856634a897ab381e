#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <regex>

#include "campaign/records.hpp"
#include "core/spelling.hpp"

namespace shoal::campaign {
namespace {

constexpr std::size_t max_parameter_bytes = 2000;  // std::regex recurses once for each byte.
constexpr std::array<std::string_view, 2> status_names{"enabled", "disabled"};

std::string name_in(const Fields& fields) {
  std::string name = fields.required("name");
  const auto fits = [](char letter) {
    return is_plain_name({&letter, 1}) || std::string_view(".-@").find(letter) != std::string_view::npos;
  };
  if (name.size() > 100 || name.front() == '-' || name.front() == '.' || !std::ranges::all_of(name, fits)) {
    throw InputError(
        "\"{:.60}\" cannot be a name: use letters, digits and _ . - @, and begin with a letter or digit",
        name);
  }
  return name;
}

CountRange range_in(const Fields& fields, const std::string& what) {
  CountRange range{.least = fields.count("min_" + what, 1, max_cores).value_or(1)};
  range.most = fields.count("max_" + what, range.least, max_cores);
  return range;
}

hosts::HostParameter read_host_parameter(const Json& definition) {
  const Fields fields(definition, {"key", "default", "description", "format", "options"});
  return {.key = fields.required("key"),
          .default_value = fields.has("default") ? text_of(*fields.find("default")) : "",
          .description = fields.text("description"),
          .format = fields.text("format"),
          .options = fields.texts("options")};
}

bool matches(const std::string& value, const std::string& format) {
  try {
    return std::regex_search(value, std::regex(format));
  } catch (const std::regex_error&) {
    return true;  // A site's xsub may use Ruby's own syntax, and checks the value itself.
  }
}

}  // namespace

const hosts::HostParameter* Host::find_parameter(std::string_view name) const {
  const auto found = std::ranges::find(parameters, name, &hosts::HostParameter::key);
  return found == parameters.end() ? nullptr : &*found;
}

void Host::check_parameter(const std::string& name, const std::string& value) const {
  const hosts::HostParameter* parameter = find_parameter(name);
  if (parameters.empty())
    throw InputError("the host {} takes no host parameters, such as {:.60}", this->name, name);
  if (!parameter) {
    Keys keys;
    for (const hosts::HostParameter& known : parameters) keys.emplace_back(known.key);
    throw InputError("{}: {}", this->name, unknown_name("host parameter", name, keys));
  }
  if (value == parameter->default_value) return;
  if (value.size() > max_parameter_bytes ||
      value.find_first_of(std::string_view("\n\r\0", 3)) != value.npos) {
    throw InputError("the host parameter {} must be one line of at most {} bytes", name, max_parameter_bytes);
  }
  if (!parameter->options.empty() && std::ranges::count(parameter->options, value) == 0) {
    throw InputError("the host parameter {} must be one of: {}", name, fmt::join(parameter->options, ", "));
  }
  if (!parameter->format.empty() && !matches(value, parameter->format)) {
    throw InputError("the host parameter {} cannot be \"{:.60}\": it must match {} ({})", name, value,
                     parameter->format, parameter->description);
  }
}

TextMap read_text_map(const Fields& fields, std::string_view key) {
  TextMap texts;
  for (const auto& [name, value] : fields.members(key)) {
    if (!value.is_null()) texts[name] = text_of(value);
  }
  return texts;
}

Json to_json(const TextMap& texts) {
  return Json::Object(texts.begin(), texts.end());
}

Host read_host(const Json& definition) {
  const Fields fields(
      definition,
      joined({{"name", "ssh", "scheduler", "status", "work_base_dir", "mounted_work_base_dir", "setup",
               "max_num_jobs", "polling_interval", "min_mpi_procs", "max_mpi_procs", "min_omp_threads",
               "max_omp_threads", "pack", "host_parameters", "host_parameter_definitions"},
              ignored_keys()}));
  Host host;
  hosts::HostSpec& spec = host.spec;
  host.name = spec.name = name_in(fields);
  spec.ssh = fields.text("ssh", host.name == "localhost" ? "" : host.name);
  if (spec.ssh.starts_with('-')) throw InputError("ssh: a host's name cannot begin with a dash");
  spec.scheduler = hosts::scheduler_names()[fields.choice("scheduler", hosts::scheduler_names()).value_or(0)];
  spec.work_dir = fields.text("work_base_dir");
  if (spec.work_dir.empty() && !spec.ssh.empty()) spec.work_dir = "shoal_work";
  spec.mounted_work_dir = fields.text("mounted_work_base_dir");
  spec.setup = fields.text("setup");
  spec.max_jobs = fields.count("max_num_jobs", 0, 1'000'000);
  spec.polling_seconds = fields.duration("polling_interval");
  host.enabled = fields.choice("status", status_names).value_or(0) == 0;
  host.mpi_procs = range_in(fields, "mpi_procs");
  host.omp_threads = range_in(fields, "omp_threads");
  host.pack = fields.count("pack", 1, 1'000'000);
  for (const Json& parameter : fields.list("host_parameter_definitions")) {
    host.parameters.push_back(read_host_parameter(parameter));
  }
  host.parameter_defaults = read_text_map(fields, "host_parameters");
  return host;
}

Json::Object to_json(const Host& host) {
  Json::Array definitions;
  for (const hosts::HostParameter& parameter : host.parameters) {
    definitions.emplace_back(Json::Object{{"key", parameter.key},
                                          {"default", parameter.default_value},
                                          {"description", parameter.description},
                                          {"format", text_or_null(parameter.format)},
                                          {"options", parameter.options}});
  }
  return {{"name", host.name},
          {"ssh", host.spec.ssh},
          {"scheduler", host.spec.scheduler},
          {"status", std::string(status_names[host.enabled ? 0 : 1])},
          {"work_base_dir", text_or_null(host.spec.work_dir)},
          {"mounted_work_base_dir", text_or_null(host.spec.mounted_work_dir)},
          {"setup", text_or_null(host.spec.setup)},
          {"max_num_jobs", host.spec.max_jobs},
          {"polling_interval", host.spec.polling_seconds},
          {"min_mpi_procs", host.mpi_procs.least},
          {"max_mpi_procs", host.mpi_procs.most},
          {"min_omp_threads", host.omp_threads.least},
          {"max_omp_threads", host.omp_threads.most},
          {"pack", host.pack},
          {"host_parameters", to_json(host.parameter_defaults)},
          {"host_parameter_definitions", definitions}};
}

Group read_group(const Json& definition) {
  const Fields fields(definition, joined({{"name", "hosts", "host_ids"}, ignored_keys()}));
  Group group;
  group.name = name_in(fields);
  group.hosts = fields.texts(fields.has("hosts") ? "hosts" : "host_ids");
  if (group.hosts.empty()) throw InputError("a group needs at least one of \"hosts\"");
  return group;
}

Json::Object to_json(const Group& group) {
  return {{"name", group.name}, {"hosts", group.hosts}};
}

}  // namespace shoal::campaign
