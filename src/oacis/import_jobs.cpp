#include <algorithm>
#include <future>

#include "campaign/inputs.hpp"
#include "campaign/result_tree.hpp"
#include "core/files.hpp"
#include "oacis/dump.hpp"
#include "oacis/file_copier.hpp"
#include "oacis/job_reader.hpp"

namespace shoal::oacis {
namespace {

namespace fs = std::filesystem;
using campaign::ImportedJob;
using campaign::JobRow;
using campaign::Status;

constexpr std::size_t jobs_per_batch = 10'000;
constexpr std::size_t most_jobs_held = 100'000;
constexpr std::size_t most_result_bytes_held = 64 << 20;
constexpr std::size_t most_side_file_bytes = 64 << 20;

/// Takes the runs, or the analyses, in batches. A batch is recorded only once its files are on the disk, and
/// meanwhile those of the next are copied. If the disk is slow, several are then recorded together.
class JobImport {
 public:
  JobImport(Transfer& transfer, FileCopier& files, const char* kind)
      : transfer_(transfer),
        files_(files),
        kind_(kind),
        view_(std::in_place, transfer.workspace),
        retried_(campaign::retried_jobs(*view_)) {}

  void add(SourceJob given) {
    const campaign::JobRef& ref = given.job.ref;
    if (retried_.contains(ref.id) && ref.status == Status::finished)
      throw InputError(
          "it has finished in OACIS since it was retried here, and one seed must not count twice");
    bool is_recorded = retried_.contains(ref.id);
    bool is_new = !is_recorded;
    if (const std::optional<JobRow> row = JobRow::find(view_->database(), ref.id)) {
      if (row->ref().executable != ref.executable || row->ref().set != ref.set)
        throw InputError("another job of the workspace has its id");
      is_new = false;
      is_recorded = row->status() != Status::cancelled || ref.status == Status::cancelled;
    }
    Transfer::Tally& tally = transfer_.tallies[kind_];
    ++(is_new ? tally.added : is_recorded ? tally.present : tally.updated);
    if (given.job.result) {
      for (const campaign::Leaf& leaf : *given.job.result)
        result_bytes_ += sizeof leaf + leaf.path.size() + leaf.cell.size();
    }
    batch_.push_back({std::move(given), is_recorded});
  }

  bool was_retried(const Id& id) const { return retried_.contains(id); }

  void send_if_full() {
    const bool must_store =
        copied_.size() + batch_.size() >= most_jobs_held || result_bytes_ >= most_result_bytes_held;
    if (batch_.size() < jobs_per_batch && !must_store) return;
    copy_batch();
    if (must_store || !storing_.valid() ||
        storing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
      store();
  }

  void finish() {
    copy_batch();
    store();
    storing_.get();
  }

 private:
  struct Entry : SourceJob {
    bool is_recorded;
  };

  void copy_batch() {
    share_out(batch_.size(), [&](std::size_t i) { copy_files(batch_[i]); });
    for (Entry& entry : batch_) {
      if (entry.is_recorded) continue;
      if (entry.job.ref.status == Status::failed) entry.job.exit_code = exit_code_of(entry);
      if (entry.job.parameters && !entry.job.ref.run)
        entry.job.basis = campaign::basis_of(runs_read_by(entry));
      copied_.push_back(std::move(entry.job));
    }
    batch_.clear();
  }

  void store() {
    result_bytes_ = 0;
    if (storing_.valid()) storing_.get();
    view_.emplace(transfer_.workspace);  // An old one would keep the database's log growing.
    storing_ = std::async(std::launch::async, [this, jobs = std::exchange(copied_, {})] {
      if (jobs.empty()) return;
      files_.flush();
      // Other changes wait for each of these.
      for (std::size_t first = 0; first < jobs.size(); first += jobs_per_batch)
        campaign::import_jobs(transfer_.workspace,
                              std::span(jobs).subspan(first, std::min(jobs_per_batch, jobs.size() - first)));
    });
  }

  void copy_files(const Entry& entry) {
    const campaign::JobRef& ref = entry.job.ref;
    const FileCopier::Task task{entry.directory,
                                campaign::job_directory(transfer_.catalog.simulator_of(*entry.job.executable),
                                                        ref.set, ref.run, ref.id),
                                entry.is_recorded};
    const std::size_t entries = files_.copy(task, [&](std::string_view name) {
      const std::string_view stem = name.substr(0, Id::digits);
      if (!is_id(stem) || !transfer_.analyses.contains(Id::stored(stem))) return true;
      if (name.substr(Id::digits) == archive_suffix) files_.count_second_copy();
      return name != stem && name.substr(Id::digits) != archive_suffix;
    });
    if (entries > 0 || transfer_.source.tree.empty()) return;
    std::error_code unreadable;
    const std::string archive = ref.id.text() + std::string(archive_suffix);
    if (fs::exists(transfer_.source.tree / (task.from + std::string(archive_suffix)), unreadable)) {
      files_.copy({fs::path(task.from).parent_path(), task.to, task.is_in_use},
                  [&](std::string_view name) { return name == archive; });
      transfer_.notes.add(kind_, "has only its .tar.bz2, which now lies in its directory", ref.id);
    } else if (ref.status == Status::finished) {
      transfer_.notes.add(kind_, "has no files in the tree", ref.id);
    }
  }

  /// A member of a JSON file in the job's directory. Null if anything about that is amiss.
  Json side_value(const Entry& entry, const char* file, const char* key) const try {
    const fs::path path = transfer_.source.tree / entry.directory / file;
    std::error_code unreadable;
    if (transfer_.source.tree.empty() || !fs::is_regular_file(path, unreadable)) return {};
    return field_of(Json::parse(read_file(path, most_side_file_bytes)), key);
  } catch (const InputError&) {
    return {};
  }

  std::optional<std::int64_t> exit_code_of(const Entry& entry) const {
    const Json code = side_value(entry, "_status.json", "rc");
    return code.is_integer() ? std::optional(code.integer()) : std::nullopt;
  }

  /// Of an analysis of a set. Without its input, they are those that had come home when it went out.
  std::vector<Id> runs_read_by(const Entry& entry) const {
    std::vector<Id> runs;
    if (const Json ids = side_value(entry, "_input.json", "run_ids"); ids.is_array()) {
      for (const Json& id : ids.array()) runs.push_back(Id::stored(campaign::text_of(id)));
      std::ranges::sort(runs);
      return runs;
    }
    const ImportedJob& analysis = entry.job;
    runs = campaign::finished_runs(*view_, transfer_.catalog.simulator_of(*analysis.executable),
                                   analysis.ref.set);
    std::erase_if(runs, [&](const Id& run) {
      return analysis.submitted_at &&
             JobRow::find(view_->database(), run).value().real(JobRow::included_at) > *analysis.submitted_at;
    });
    return runs;
  }

  Transfer& transfer_;
  FileCopier& files_;
  const char* kind_;
  std::optional<campaign::Snapshot> view_;
  const std::unordered_set<Id, Id::Hash> retried_;
  std::vector<Entry> batch_;
  std::vector<ImportedJob> copied_;
  std::size_t result_bytes_ = 0;  ///< Of both.
  std::future<void> storing_;
};

}  // namespace

void take_runs(Transfer& transfer, FileCopier& files) {
  JobReader reader(transfer);
  JobImport runs(transfer, files, "run");
  read_dump(transfer.source.dump, "runs", [&](std::string_view /*collection*/, const Json& record) {
    transfer.attempt("run", record, [&](const Id& id) {
      runs.add(reader.read_run(record, id));
      if (!runs.was_retried(id)) transfer.set_of_run[id] = id_in(record, "parameter_set_id");
    });
    runs.send_if_full();
  });
  runs.finish();
}

void take_analyses(Transfer& transfer, FileCopier& files) {
  JobReader reader(transfer);
  JobImport analyses(transfer, files, "analysis");
  read_dump(transfer.source.dump, "analyses", [&](std::string_view /*collection*/, const Json& record) {
    transfer.attempt("analysis", record,
                     [&](const Id& id) { analyses.add(reader.read_analysis(record, id)); });
    analyses.send_if_full();
  });
  analyses.finish();
}

}  // namespace shoal::oacis
