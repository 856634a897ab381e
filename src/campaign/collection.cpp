#include "campaign/collection.hpp"

#include <algorithm>
#include <fstream>

#include "campaign/aims.hpp"
#include "campaign/analyses.hpp"
#include "campaign/inputs.hpp"
#include "campaign/result_tree.hpp"
#include "campaign/results.hpp"
#include "campaign/windows_scripts.hpp"
#include "core/terminal.hpp"

namespace shoal::campaign {
namespace {

using Event = jobs::Report::Event;

constexpr int max_losses = 3;
constexpr std::size_t max_text_bytes = 10'000;
constexpr std::size_t most_leaf_bytes_held = 32 << 20;
constexpr double weight_of_latest = 0.25;  // In an executable's usual duration.

struct Outing {
  std::string directory;
  bool is_withdrawn;
  bool is_unwanted;  // Even its files.
};

std::optional<Outing> find_outing(const View& view, Key host, const std::string& job) {
  auto& row = view.database().query(
      "SELECT directory, withdrawn FROM outings JOIN batches ON id = batch WHERE job = ? AND host = ?",
      {job, host});
  if (!row.step()) return std::nullopt;
  return Outing{std::string(row.text(0)), row.integer(1) > 0, row.integer(1) > 1};
}

struct Output {
  std::optional<std::vector<Leaf>> leaves;
  std::string fault;
};

store::Value text_value(std::string_view text) {
  return text.empty() ? store::Value() : store::Value(text.substr(0, max_text_bytes));
}

/// Takes in reports within one change.
class Collector {
 public:
  Collector(Workspace& workspace, Key host) : change_(workspace), host_(host) {}

  void take(const jobs::Report& report, const Output& output) {
    const std::optional<Outing> outing = find_outing(change_, host_, report.job);
    if (!outing) return;
    const bool is_over = report.event != Event::queued && report.event != Event::started;
    if (is_over) database().run("DELETE FROM outings WHERE job = ?", {report.job});
    if (is_over && outing->is_unwanted) discard(outing->directory);
    const std::optional<JobRow> row = JobRow::find(database(), report.job);
    if (!row) return;
    JobRef job = row->ref();
    const bool is_last_chance = row->integer(JobRow::losses) + 1 >= max_losses;
    const bool replaces_others = row->integer(JobRow::replaces) > 0;
    if (!report.scheduler_job.empty()) {
      database().run("UPDATE jobs SET scheduler_job = ? WHERE id = ?", {report.scheduler_job, job.id});
    }
    if (report.event == Event::ended || (report.event == Event::lost && is_last_chance)) {
      end(job, report, output);
      if (replaces_others && job.status == Status::finished) {
        change_.discard_replaced(job);
        has_trash_ = true;
      }
    } else if (report.event == Event::started && job.status == Status::submitted) {
      change_.count_move(job, Status::running);
      database().run(
          "UPDATE jobs SET status = ?, started_at = ?, hostname = ? WHERE id = ?",
          {number(job.status), report.ending.started_at, text_value(report.ending.hostname), job.id});
    } else if (is_over && !outing->is_withdrawn) {
      change_.count_move(job, Status::created);
      database().run(
          "UPDATE jobs SET status = 0, losses = losses + ?, launch = NULL, scheduler_job = NULL, hostname = "
          "NULL, "
          "submitted_at = NULL, started_at = NULL WHERE id = ?",
          {report.event == Event::lost, job.id});
    }
  }

  void commit() {
    std::vector<std::pair<std::filesystem::path, Json>> labels;
    for (const auto& [set, run] : touched_sets_) {
      const Executable& simulator = change_.catalog().executable(run.executable);
      add_runs_for_aim(change_, simulator, set);
      analyze_set_if_settled(change_, run);
      labels.emplace_back(change_.workspace().results() / set_directory(simulator, set) / parameters_file,
                          named_values(simulator.parameters, set_parameters(change_, simulator, set)));
    }
    for (const auto& [executable, seconds] : durations_) {
      database().run("INSERT OR REPLACE INTO durations VALUES (?, ?)", {executable, seconds});
    }
    // Before the commit, so that whoever sees the run finished finds the file. It is only a courtesy.
    for (const auto& [file, values] : labels) {
      std::error_code missing;
      if (std::filesystem::file_size(file, missing) == 0 || missing)
        std::ofstream(file) << values.dump_indented();
    }
    change_.commit();
    try {
      if (has_trash_) change_.workspace().empty_trash();
    } catch (const std::exception& error) {
      print_note(error.what());
    }
  }

 private:
  store::Database& database() { return change_.database(); }

  /// The job may have made its parents again after they were erased.
  void discard(const std::string& directory) {
    std::filesystem::path top = directory;
    while (top.parent_path().has_parent_path() && !has_record(top.parent_path().filename()))
      top = top.parent_path();
    change_.discard(top);
    has_trash_ = true;
  }

  bool has_record(const std::string& id) {
    if (JobRow::find(database(), id)) return true;
    return std::ranges::any_of(change_.catalog().simulators, [&](const Executable& simulator) {
      return database()
          .integer("SELECT 1 FROM sets WHERE simulator = ? AND id = ?", {simulator.key, id})
          .has_value();
    });
  }

  void end(JobRef& job, const jobs::Report& report, const Output& output) {
    const jobs::Ending& ending = report.ending;
    std::string error = ending.fault;
    if (error.empty() && ending.exit_code != 0) {
      error = ending.exit_code ? fmt::format("the command exited with status {}", *ending.exit_code)
                               : "the job ended without a result";
    }
    if (!output.fault.empty()) error += (error.empty() ? "" : "; ") + output.fault;
    // A job that finished before its cancellation reached it keeps its result.
    const bool stays_cancelled = job.status == Status::cancelled && !error.empty();
    if (!stays_cancelled) change_.count_move(job, error.empty() ? Status::finished : Status::failed);
    const std::string cells = output.leaves ? results_.cells_for(job.executable, *output.leaves) : "";
    database().run(
        "UPDATE jobs SET status = ?, result = ?, version = ?, hostname = ?, exit_code = ?, error = ?, "
        "real_time = ?, "
        "cpu_time = ?, started_at = ?, finished_at = ?, included_at = ? WHERE executable = ? AND set_id = ? "
        "AND id = ?",
        {number(job.status), output.leaves ? store::Value(store::Blob{cells}) : store::Value(),
         text_value(ending.version.value_or("")), text_value(ending.hostname), ending.exit_code,
         text_value(error), ending.real_seconds, ending.cpu_seconds, ending.started_at, ending.finished_at,
         change_.time(), job.executable, job.set, job.id});
    if (stays_cancelled) return;
    if (job.status == Status::finished && ending.real_seconds)
      note_duration(job.executable, *ending.real_seconds);
    if (change_.catalog().executable(job.executable).is_analyzer()) return;
    if (job.status == Status::finished) analyze_finished_run(change_, job);
    touched_sets_[job.set] = job;
  }

  void note_duration(Key executable, double seconds) {
    if (!durations_.contains(executable)) {
      auto& row = database().query("SELECT seconds FROM durations WHERE executable = ?", {executable});
      durations_[executable] = row.step() ? row.real(0) : seconds;
    }
    durations_[executable] += weight_of_latest * (seconds - durations_[executable]);
  }

  Change change_;
  const Key host_;
  ResultWriter results_{change_.database()};
  std::map<Id, JobRef> touched_sets_;  // With the last run of each that ended.
  std::map<Key, double> durations_;
  bool has_trash_ = false;
};

/// Of as many of the reports as fit in memory together, and at least one.
std::vector<Output> read_outputs(Workspace& workspace, Key host, std::span<const jobs::Report> reports) {
  const Snapshot view(workspace);
  std::vector<Output> outputs;
  for (std::size_t bytes = 0; outputs.size() < reports.size() && bytes < most_leaf_bytes_held;) {
    const jobs::Report& report = reports[outputs.size()];
    Output& output = outputs.emplace_back();
    const auto outing = report.event == Event::ended ? find_outing(view, host, report.job) : std::nullopt;
    if (!outing) continue;
    try {
      output.leaves = read_output(workspace.results() / outing->directory);
    } catch (const InputError& error) {
      output.fault = error.what();
    }
    if (const int status = report.ending.exit_code.value_or(0); status != 0 && output.fault.empty()) {
      if (const auto job = JobRow::find(view.database(), report.job)) {
        output.fault = windows_script_in(view.catalog().executable(job->ref().executable).program,
                                         workspace.results() / outing->directory, status);
      }
    }
    if (!output.leaves) continue;
    for (const Leaf& leaf : *output.leaves) bytes += leaf.path.size() + leaf.cell.size();
  }
  return outputs;
}

}  // namespace

void collect(Workspace& workspace, Key host, std::span<const jobs::Report> reports) {
  while (!reports.empty()) {
    const std::vector<Output> outputs = read_outputs(workspace, host, reports);
    Collector collector(workspace, host);
    for (std::size_t i = 0; i < outputs.size(); ++i) collector.take(reports[i], outputs[i]);
    collector.commit();
    reports = reports.subspan(outputs.size());
  }
}

}  // namespace shoal::campaign
