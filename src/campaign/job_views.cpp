#include "campaign/job_views.hpp"

#include <fstream>

#include "campaign/inputs.hpp"
#include "campaign/operations.hpp"
#include "campaign/result_tree.hpp"

namespace shoal::campaign {
namespace {

constexpr std::size_t usual_fields = 44;  // With those that scripts get.
constexpr std::size_t usual_log_bytes = 1 << 20;
constexpr std::size_t max_log_bytes = 64 << 20;

template <class Stored>
const Stored& loaded(std::map<Key, Stored>& known, const View& view, Key key) {
  const auto found = known.find(key);
  return found != known.end() ? found->second
                              : known.emplace(key, Stored::load(view.database(), key)).first->second;
}

std::string tail_of(const std::filesystem::path& file, std::size_t most_bytes) {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(std::filesystem::symlink_status(file, missing))) return {};
  const std::size_t size = std::filesystem::file_size(file, missing);
  std::string text(missing ? 0 : std::min(size, most_bytes), '\0');
  std::ifstream stream(file, std::ios::binary);
  stream.seekg(static_cast<std::streamoff>(size - text.size())).read(text.data(), std::ssize(text));
  text.resize(stream.gcount());
  return text;
}

}  // namespace

/// What the host was told, or else what has been asked for so far.
void JobDescriber::add_provenance(const SetRow& set, const JobRow& row, Json::Object& job) {
  const Order& order = loaded(orders_, view_, row.integer(JobRow::order_key));
  job.emplace_back("priority", order.priority);
  const auto add_resources = [&](const auto& resources) {
    job.insert(job.end(), {{"host_parameters", to_json(resources.host_parameters)},
                           {"mpi_procs", resources.mpi_procs},
                           {"omp_threads", resources.omp_threads},
                           {"time_limit", resources.time_limit}});
  };
  if (!row.has(JobRow::launch)) {
    const Record* destination = view_.catalog().find_destination(order.destination);
    job.insert(job.end(), {{"command", Json()}, {"host", destination ? Json(destination->name) : Json()}});
    add_resources(order);
    return;
  }
  const Launch& launch = loaded(launches_, view_, row.integer(JobRow::launch));
  const auto arguments = row.has(JobRow::seed)
                             ? arguments_for(launch, set.parameters, row.integer(JobRow::seed))
                             : arguments_for(launch, row.text(JobRow::parameters), std::nullopt);
  job.insert(job.end(), {{"command", jobs::command_line(launch.program, arguments)}, {"host", launch.host}});
  for (auto& [key, value] : to_json(launch.program)) {
    if (key != "command" && value.is_string()) job.emplace_back(key, std::move(value));
  }
  add_resources(launch.resources);
}

Json::Object JobDescriber::describe(const SetRow& set, const JobRow& row) {
  const JobRef ref = row.ref();
  const Executable& executable = view_.catalog().executable(ref.executable);
  const Executable& simulator = view_.catalog().simulator_of(executable);
  const auto directory = [&](const Id& id) {
    return (view_.workspace().results() / job_directory(simulator, ref.set, ref.run, id)).string();
  };
  const auto whole = [&](JobRow::Column column) {
    return row.has(column) ? Json(row.integer(column)) : Json();
  };
  const auto real = [&](JobRow::Column column) { return row.has(column) ? Json(row.real(column)) : Json(); };
  const auto time = [&](JobRow::Column column) {
    return row.has(column) ? Json(time_text(row.real(column))) : Json();
  };

  Json::Object job{{"id", ref.id.text()},
                   {"simulator", simulator.name},
                   {"set_id", ref.set.text()},
                   {"status", std::string(name_of(ref.status))}};
  job.reserve(usual_fields);
  job.emplace_back("parameters", named_values(simulator.parameters, set.parameters));
  if (executable.is_analyzer()) {
    job.insert(job.end(),
               {{"analyzer", executable.name},
                {"run_id", text_or_null(ref.run)},
                {"analysis_parameters", named_values(executable.parameters, row.text(JobRow::parameters))},
                {"stale", is_stale(view_, simulator, row)},
                {"superseded", row.integer(JobRow::superseded) != 0}});
  } else {
    job.emplace_back("seed", whole(JobRow::seed));
  }
  add_provenance(set, row, job);
  Json::Array earlier;
  for (const Id& id : row.earlier_attempts()) earlier.emplace_back(directory(id));
  job.insert(job.end(), {{"hostname", text_or_null(row.text(JobRow::hostname))},
                         {"job_id", text_or_null(row.text(JobRow::scheduler_job))},
                         {"exit_code", whole(JobRow::exit_code)},
                         {"error", text_or_null(row.text(JobRow::error))},
                         {"version", text_or_null(row.text(JobRow::version))},
                         {"created_at", time(JobRow::created_at)},
                         {"submitted_at", time(JobRow::submitted_at)},
                         {"started_at", time(JobRow::started_at)},
                         {"finished_at", time(JobRow::finished_at)},
                         {"included_at", time(JobRow::included_at)},
                         {"real_time", real(JobRow::real_time)},
                         {"cpu_time", real(JobRow::cpu_time)},
                         {"directory", directory(ref.id)},
                         {"earlier_attempts", earlier}});
  ResultReader& results =
      results_.try_emplace(ref.executable, view_.database(), ref.executable).first->second;
  job.emplace_back("result", row.has(JobRow::result) ? results.read(row.text(JobRow::result)) : Json());
  return job;
}

Json::Object JobDescriber::describe(const Id& id) {
  const JobRow row = job_row(view_, id);
  const JobRef job = row.ref();
  const Executable& simulator = view_.catalog().simulator_of(view_.catalog().executable(job.executable));
  return describe({job.set, set_parameters(view_, simulator, job.set)}, row);
}

Json show_job(Workspace& workspace, const Json& request) {
  const Id id = Id::parse(Fields(request, {"id"}).required("id"));
  const Snapshot view(workspace);
  return JobDescriber(view).describe(id);
}

Json job_log(Workspace& workspace, const Json& request) {
  const Fields fields(request, {"id", "bytes"});
  const Id id = Id::parse(fields.required("id"));
  const std::size_t bytes = fields.count("bytes", 1, max_log_bytes).value_or(usual_log_bytes);
  std::filesystem::path directory;
  std::optional<Key> host;
  {
    const Snapshot view(workspace);
    const JobRef job = job_row(view, id).ref();
    const Executable& simulator = view.catalog().simulator_of(view.catalog().executable(job.executable));
    directory = workspace.results() / job_directory(simulator, job.set, job.run, id);
    host = view.database().integer("SELECT host FROM outings JOIN batches ON id = batch WHERE job = ?", {id});
  }
  const auto read = [&](const std::string& file) {
    const std::string live = host ? workspace.crew().peek(*host, id, file, bytes) : "";
    return live.empty() ? tail_of(directory / file, bytes) : live;  // It may have come home meanwhile.
  };
  return Json::Object{{"stdout", read("_stdout.txt")}, {"stderr", read("_stderr.txt")}};
}

}  // namespace shoal::campaign
