#pragma once

#include <map>

#include "campaign/fields.hpp"
#include "campaign/id.hpp"
#include "campaign/parameters.hpp"
#include "hosts/survey.hpp"
#include "jobs/job.hpp"

// What users define. Each record reads from, and writes to, the JSON that they see and that is stored.
namespace shoal::campaign {

using Key = std::int64_t;  ///< Stands for a record within the database.
using TextMap = std::map<std::string, std::string>;

struct Record {
  Key key = 0;
  Id id;
  std::string name;
  double created_at = 0;
  double updated_at = 0;
};

/// A simulator or an analyzer.
struct Executable : Record {
  enum class Target { run, set };
  enum class AutoRun { no, yes, first_run_only };

  jobs::Program program;
  Parameters parameters;
  bool reads_json = true;
  bool supports_omp = false;
  std::string description;
  std::vector<std::string> executable_on;  ///< Names of hosts. Empty for any.
  std::optional<double> time_limit;

  // Of a simulator.
  bool sequential_seed = false;
  bool is_deterministic = false;  ///< Its parameters decide its result, so a stored one may answer a study.
  std::string folder;             ///< In the result tree. It stays when the name changes.

  // Of an analyzer.
  std::string simulator;
  Target target = Target::run;
  AutoRun auto_run = AutoRun::no;
  std::string auto_run_host;

  bool is_analyzer() const { return !simulator.empty(); }
  bool may_run_on(const std::string& host) const;
};

struct CountRange {
  std::size_t least = 1;
  std::optional<std::size_t> most;
};

struct Host : Record {
  hosts::HostSpec spec;
  bool enabled = true;
  CountRange mpi_procs;
  CountRange omp_threads;
  std::optional<std::size_t> pack;
  std::vector<hosts::HostParameter> parameters;
  TextMap parameter_defaults;  ///< The user's, over those of the scheduler.

  const hosts::HostParameter* find_parameter(std::string_view name) const;
  /// Throws InputError unless the scheduler takes this value for this parameter.
  void check_parameter(const std::string& name, const std::string& value) const;
};

struct Group : Record {
  std::vector<std::string> hosts;
};

constexpr std::size_t max_cores = 10'000'000;

Executable read_simulator(const Json& definition);
Executable read_analyzer(const Json& definition);
Host read_host(const Json& definition);
Group read_group(const Json& definition);

Json::Object to_json(const Executable& executable);
Json::Object to_json(const Host& host);
Json::Object to_json(const Group& group);

/// The keys that `read_program` reads.
Json::Object to_json(const jobs::Program& program);
jobs::Program read_program(const Fields& fields);
Keys program_keys();

/// The field "umbridge".
jobs::ModelCall read_model_call(const Json& definition);
Json to_json(const jobs::ModelCall& call);
/// Throws InputError unless the rest of a simulator's definition suits its UM-Bridge model.
void check_model_call(const Executable& simulator);

TextMap read_text_map(const Fields& fields, std::string_view key);
Json to_json(const TextMap& texts);
/// Null for empty text.
Json text_or_null(std::string_view text);
/// Keys that are shown with a record but are no part of its definition, and those of OACIS's that mean
/// nothing here.
Keys ignored_keys();

}  // namespace shoal::campaign
