#include "oacis/job_reader.hpp"

#include "campaign/inputs.hpp"
#include "jobs/runner.hpp"

namespace shoal::oacis {
namespace {

using campaign::Executable;
using campaign::ImportedJob;
using campaign::Status;

const campaign::Keys& order_keys() {
  static const campaign::Keys keys{"submitted_to_id", "host_group_id", "host_parameters",
                                   "mpi_procs",       "omp_threads",   "priority"};
  return keys;
}

campaign::Keys job_keys(const campaign::Keys& own) {
  return campaign::joined(
      {{"status", "parameter_set_id", "job_script", "job_id", "error_messages", "hostname", "cpu_time",
        "real_time", "submitted_at", "started_at", "finished_at", "included_at", "result"},
       order_keys(),
       own});
}

/// The command with its arguments, as OACIS's job script has it. Empty if that has another shape.
std::string_view recorded_command(const Json& record) {
  constexpr std::string_view before = "\n{ time -p { { ";
  const Json& script = field_of(record, "job_script");
  if (!script.is_string()) return {};
  const std::string_view text = script.string();
  const std::size_t start = text.find(before);
  const std::size_t end = text.rfind("; } 1>");
  if (start == text.npos || end == text.npos || end < start + before.size()) return {};
  return text.substr(start + before.size(), end - start - before.size());
}

std::shared_ptr<campaign::Provenance> read_provenance(const Transfer& transfer, const Json& asked,
                                                      const Executable& executable) {
  const campaign::Fields fields(asked, order_keys());
  auto made = std::make_shared<campaign::Provenance>();
  auto& [order, launch] = *made;
  const Id place = id_in(asked, fields.has("submitted_to_id") ? "submitted_to_id" : "host_group_id");
  if (!place) order = campaign::Order::usual(transfer.catalog, executable);
  if (const auto known = transfer.places.find(place); known != transfer.places.end()) {
    launch.host = known->second;
    order.destination = transfer.catalog.destination(launch.host).key;
  }
  order.priority =
      static_cast<int>(fields.count("priority", 0, 2).value_or(campaign::Order::normal_priority));
  order.mpi_procs = launch.resources.mpi_procs =
      fields.count("mpi_procs", 1, campaign::max_cores).value_or(1);
  order.omp_threads = launch.resources.omp_threads =
      fields.count("omp_threads", 1, campaign::max_cores).value_or(1);
  launch.resources.host_parameters = campaign::read_text_map(fields, "host_parameters");
  // A retry would be refused over a parameter that the host no longer has.
  for (const campaign::Host* host : transfer.catalog.hosts_at(order.destination, executable)) {
    for (const auto& given : launch.resources.host_parameters) {
      if (host->find_parameter(given.first)) order.host_parameters.insert(given);
    }
  }
  // The hooks of today may not be those that ran.
  launch.program.command = executable.program.command;
  launch.program.is_mpi = executable.program.is_mpi;
  launch.reads_json = executable.reads_json;
  launch.parameter_count = executable.parameters.size();
  return made;
}

}  // namespace

SourceJob JobReader::read_run(const Json& record, const Id& id) {
  static const campaign::Keys known = job_keys({"simulator_id", "seed", "simulator_version"});
  const Id source_set = id_in(record, "parameter_set_id");
  const Transfer::Set& set = set_with(source_set);
  ImportedJob run{.executable = set.simulator,
                  .ref = {.executable = set.simulator->key, .set = set.id, .id = id}};
  const Json& seed = field_of(record, "seed");
  run.seed =
      seed.is_null() ? campaign::seed_from(id) : campaign::within("seed", [&] { return seed.integer(); });
  run.version = text_in(record, "simulator_version");
  run.provenance = provenance_of(record, run, set.parameters);
  read_outcome("run", record, run);
  if (seed.is_null())
    transfer_.notes.add("run", "has no seed, so it gets the one that follows from its id", id);
  transfer_.note_other_fields("run", record, known);
  return {std::move(run), Transfer::directory_of(source_set, set) + '/' + id.text()};
}

SourceJob JobReader::read_analysis(const Json& record, const Id& id) {
  static const campaign::Keys known =
      job_keys({"analyzer_id", "analyzable_type", "analyzable_id", "parameters", "analyzer_version"});
  const Executable& analyzer =
      transfer_.executable(transfer_.catalog.analyzers, "analyzer", id_in(record, "analyzer_id"));
  const bool is_of_run = analyzer.target == Executable::Target::run;
  const char* type = is_of_run ? "Run" : "ParameterSet";
  if (text_in(record, "analyzable_type").value_or(type) != type)
    throw InputError("its analyzer has another type now");
  const Id target = id_in(record, "analyzable_id");
  const auto of_run = transfer_.set_of_run.find(target);
  if (is_of_run && of_run == transfer_.set_of_run.end()) transfer_.refuse_orphan("run", target);
  const Id source_set = is_of_run ? of_run->second : target;
  const Transfer::Set& set = set_with(source_set);
  if (set.simulator->name != analyzer.simulator) throw InputError("its analyzer is another simulator's");

  ImportedJob analysis{
      .executable = &analyzer,
      .ref = {.executable = analyzer.key, .set = set.id, .id = id, .run = is_of_run ? target : Id()}};
  analysis.parameters = transfer_.cells_for("analysis", id, analyzer, field_of(record, "parameters"));
  analysis.version = text_in(record, "analyzer_version");
  analysis.provenance = provenance_of(record, analysis, *analysis.parameters);
  read_outcome("analysis", record, analysis);
  transfer_.note_other_fields("analysis", record, known);
  return {std::move(analysis),
          Transfer::directory_of(source_set, set) + '/' + (is_of_run ? target.text() + '/' : "") + id.text()};
}

const Transfer::Set& JobReader::set_with(const Id& source_id) const {
  const auto found = transfer_.sets.find(source_id);
  if (found == transfer_.sets.end()) transfer_.refuse_orphan("set", source_id);
  return found->second;
}

void JobReader::read_outcome(std::string_view kind, const Json& record, ImportedJob& job) {
  job.scheduler_job = text_in(record, "job_id");
  job.hostname = text_in(record, "hostname");
  job.error = text_in(record, "error_messages");
  job.real_time = number_in(record, "real_time");
  job.cpu_time = number_in(record, "cpu_time");
  job.created_at = creation_time(record);
  job.submitted_at = number_in(record, "submitted_at");
  job.started_at = number_in(record, "started_at");
  job.finished_at = number_in(record, "finished_at");
  job.included_at = number_in(record, "included_at");

  const std::string status = text_in(record, "status").value_or("created");
  job.ref.status = status == "finished" ? Status::finished
                   : status == "failed" ? Status::failed
                                        : Status::cancelled;
  if (job.ref.status == Status::finished) job.exit_code = 0;
  if (job.ref.status == Status::cancelled && status != "cancelled") {
    job.error = fmt::format("its status in OACIS was {:.60}{}", status, job.error ? "; " + *job.error : "");
    transfer_.notes.add(kind, "had not ended in OACIS, and is cancelled here; `shoal retry` runs it",
                        job.ref.id);
  }
  const Json& result = field_of(record, "result");
  if (result.is_null()) return;
  try {
    expect_shallow(result);
    job.result = campaign::leaves_of(result);
  } catch (const InputError& error) {
    transfer_.left_out.add("result", error.what(), job.ref.id);
  }
}

std::shared_ptr<const campaign::Provenance> JobReader::provenance_of(const Json& record,
                                                                     const ImportedJob& job,
                                                                     std::string_view cells) {
  const Json asked = picked(record, order_keys());
  auto& usual = provenances_[job.executable->id.text() + asked.dump()];
  if (!usual) usual = read_provenance(transfer_, asked, *job.executable);
  const std::string_view command = recorded_command(record);
  if (command.find_first_not_of(" \t\r\n") == command.npos || command.find('\0') != command.npos ||
      command == jobs::command_line(usual->launch.program,
                                    campaign::arguments_for(usual->launch, cells, job.seed))) {
    return usual;
  }
  // The definition has changed since. The whole line is kept, so no arguments are to be added to it.
  auto own = std::make_shared<campaign::Provenance>(*usual);
  own->launch.program.command = command;
  own->launch.reads_json = true;
  return own;
}

}  // namespace shoal::oacis
