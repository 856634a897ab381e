#include "campaign/inputs.hpp"

#include "campaign/cells.hpp"
#include "campaign/operations.hpp"
#include "campaign/result_tree.hpp"
#include "core/random.hpp"

namespace shoal::campaign {
namespace {

jobs::InputRun input_run(const View& view, const Executable& simulator, const Id& set, const Id& run) {
  jobs::InputRun input{.directory = view.workspace().results() / job_directory(simulator, set, {}, run)};
  auto& row = view.database().query("SELECT " SHOAL_WHOLE_JOB " FROM jobs WHERE run_id = ?", {run});
  while (row.step()) {
    input.left_out.emplace_back(JobRow(row).text(JobRow::id));
    for (const Id& earlier : JobRow(row).earlier_attempts()) input.left_out.push_back(earlier.text());
  }
  return input;
}

void add_analysis_inputs(const View& view, const JobRef& analysis, Json::Object own_values, jobs::Job& job) {
  const Executable& simulator = view.catalog().simulator_of(view.catalog().executable(analysis.executable));
  Json::Object values = named_values(simulator.parameters, set_parameters(view, simulator, analysis.set));
  Json::Array run_ids;
  if (analysis.run) {
    values.emplace_back("_seed",
                        view.database().integer("SELECT seed FROM jobs WHERE id = ?", {analysis.run}));
    job.inputs.push_back(input_run(view, simulator, analysis.set, analysis.run));
  } else {
    for (const Id& run : finished_runs(view, simulator, analysis.set)) {
      job.inputs.push_back(input_run(view, simulator, analysis.set, run));
      run_ids.emplace_back(job.inputs.back().name = run.text());
    }
  }
  Json::Object input{{"analysis_parameters", std::move(own_values)},
                     {"simulation_parameters", std::move(values)}};
  if (!analysis.run) input.emplace_back("run_ids", std::move(run_ids));
  job.input_json = Json(std::move(input)).dump();
}

}  // namespace

std::string set_parameters(const View& view, const Executable& simulator, const Id& set) {
  auto& row = view.database().query("SELECT parameters FROM sets WHERE simulator = ? AND id = ?",
                                    {simulator.key, set});
  if (!row.step()) throw NotFound("{} has no parameter set {}", simulator.name, set.text());
  return std::string(row.text(0));
}

std::vector<Id> finished_runs(const View& view, const Executable& simulator, const Id& set) {
  std::vector<Id> runs;
  auto& row = view.database().query(
      "SELECT id FROM jobs WHERE executable = ? AND set_id = ? AND status = ? ORDER BY id",
      {simulator.key, set, number(Status::finished)});
  while (row.step()) runs.push_back(Id::stored(row.text(0)));
  return runs;
}

std::int64_t basis_of(const std::vector<Id>& runs) {
  std::uint64_t hash = hash_bytes("");
  for (const Id& run : runs) hash = hash_bytes(run, hash);
  return static_cast<std::int64_t>(hash);
}

bool is_stale(const View& view, const Executable& simulator, const JobRow& analysis) {
  return analysis.status() != Status::created && analysis.has(JobRow::basis) &&
         analysis.integer(JobRow::basis) != basis_of(finished_runs(view, simulator, analysis.ref().set));
}

std::vector<std::string> arguments_for(const Launch& launch, std::string_view cells,
                                       std::optional<std::int64_t> seed) {
  std::vector<std::string> arguments;
  if (launch.reads_json) return arguments;
  Cell cell;
  for (CellReader reader(cells); reader.next(cell) && cell.column < launch.parameter_count;) {
    arguments.push_back(argument_for(cell.value()));
  }
  if (seed) arguments.push_back(std::to_string(*seed));
  return arguments;
}

jobs::Job job_for(const View& view, const Launch& launch, const Id& id) {
  const JobRow row = JobRow::find(view.database(), id).value();
  const JobRef ref = row.ref();
  const Executable& executable = view.catalog().executable(ref.executable);
  const Executable& simulator = view.catalog().simulator_of(executable);
  const bool is_analysis = executable.is_analyzer();
  const std::string cells =
      is_analysis ? std::string(row.text(JobRow::parameters)) : set_parameters(view, simulator, ref.set);
  const auto seed = is_analysis ? std::nullopt : std::optional(row.integer(JobRow::seed));

  jobs::Job job{.id = id.text(),
                .directory = view.workspace().results() / job_directory(simulator, ref.set, ref.run, id),
                .arguments = arguments_for(launch, cells, seed),
                .is_analysis = is_analysis};
  if (!is_analysis && !launch.reads_json) return job;
  Json::Object values = named_values(executable.parameters, cells);
  values.resize(std::min(values.size(), launch.parameter_count));
  if (is_analysis) {
    add_analysis_inputs(view, ref, std::move(values), job);
  } else {
    values.emplace_back("_seed", seed);
    job.input_json = Json(std::move(values)).dump();
  }
  return job;
}

}  // namespace shoal::campaign
