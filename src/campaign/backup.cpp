#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "campaign/copies.hpp"
#include "campaign/job_row.hpp"
#include "campaign/operations.hpp"
#include "campaign/result_tree.hpp"
#include "campaign/workspace.hpp"
#include "core/descriptor.hpp"
#include "core/files.hpp"

// A backup is a database in which nothing is pending, and the files of the jobs that it lists.
namespace shoal::campaign {
namespace {

namespace fs = std::filesystem;

constexpr const char* origin_name = "backup-of";  // Holds the workspace's id.
constexpr const char* draft_name = "unfinished.sqlite";

struct Copied {
  std::size_t jobs = 0;
  std::size_t files = 0;
};

/// Leaves alone a file that has the same size and time already. Analyses are copied as jobs of their own.
void mirror(const fs::path& from, const fs::path& to, const std::vector<std::string>& left_out,
            Copied& copied) {
  const fs::file_status status = fs::symlink_status(from);
  if (fs::is_directory(status)) {
    fs::create_directories(to);
    for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
      const std::string name = entry.path().filename();
      if (std::ranges::count(left_out, name) == 0) mirror(entry, to / name, {}, copied);
    }
  } else if (fs::is_symlink(status)) {
    fs::remove(to);
    fs::copy_symlink(from, to);
  } else if (fs::is_regular_file(status)) {
    const fs::file_time_type time = fs::last_write_time(from);
    if (fs::exists(fs::symlink_status(to))) {
      if (fs::file_size(to) == fs::file_size(from) && fs::last_write_time(to) == time) return;
      fs::remove(to);
    }
    fs::copy_file(from, to);
    fs::last_write_time(to, time);
    ++copied.files;
  }
}

std::vector<std::string> analyses_within(store::Database& database, const Id& run) {
  std::vector<std::string> names;
  for (auto& row = database.query("SELECT id FROM jobs WHERE run_id = ?", {run}); row.step();)
    names.emplace_back(row.text(0));
  return names;
}

Copied copy_results(store::Database& database, const fs::path& from, const fs::path& to) {
  const Catalog catalog = Catalog::load(database);
  Copied copied;
  Id last_set;
  for (auto& statement = database.query("SELECT " SHOAL_WHOLE_JOB " FROM jobs"); statement.step();
       ++copied.jobs) {
    const JobRow row(statement);
    const JobRef job = row.ref();
    const Executable& simulator = catalog.simulator_of(catalog.executable(job.executable));
    std::vector<Id> attempts = row.earlier_attempts();
    if (row.has(JobRow::launch)) attempts.push_back(job.id);
    for (const Id& id : attempts) {
      const std::string directory = job_directory(simulator, job.set, job.run, id);
      mirror(from / directory, to / directory, analyses_within(database, id), copied);
      const fs::path label = fs::path(set_directory(simulator, job.set)) / parameters_file;
      if (std::exchange(last_set, job.set) != job.set && fs::exists(to / label.parent_path())) {
        mirror(from / label, to / label, {}, copied);
      }
    }
  }
  return copied;
}

/// The database gets its name only when all that it lists is on the disk.
void publish(const fs::path& folder, const char* name) {
  const Descriptor opened(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!opened || syncfs(opened.get()) != 0 ||
      rename((folder / draft_name).c_str(), (folder / name).c_str()) != 0 || fsync(opened.get()) != 0) {
    throw Error("cannot write to {}: {}", folder.string(), std::strerror(errno));
  }
}

void remove_draft(const fs::path& folder) {
  for (const char* suffix : {"", "-wal", "-journal"}) fs::remove(folder / (std::string(draft_name) + suffix));
}

/// Keeps the last backup's database under another name if it has results that the draft lacks, so that a
/// backup on a timer does not repeat a mistaken removal. Their files stay in any case.
std::string keep_if_richer(const fs::path& folder, store::Database& draft) {
  const fs::path last = folder / Workspace::backup_name;
  if (!fs::exists(last)) return {};
  draft.run("ATTACH ? AS last", {last.string()});
  const bool is_richer =
      draft
          .integer("SELECT 1 FROM last.jobs WHERE status = ? AND id NOT IN (SELECT id FROM main.jobs)",
                   {number(Status::finished)})
          .has_value();
  draft.roll_back();
  draft.run("DETACH last");
  if (!is_richer) return {};
  std::string time = time_text(time_now());
  std::erase(time, ':');
  fs::path kept = folder / fmt::format("before-{}.sqlite", time);
  for (int n = 2; fs::exists(kept); ++n) kept = folder / fmt::format("before-{}-{}.sqlite", time, n);
  fs::copy_file(last, kept);
  return kept;
}

void claim_target(const fs::path& folder, const std::string& workspace_id) {
  if (fs::exists(folder / origin_name)) {
    if (read_file(folder / origin_name, 100) == workspace_id) return;
    throw InputError("{} is the backup of another workspace", folder.string());
  }
  if (fs::exists(folder) && (!fs::is_directory(folder) || !fs::is_empty(folder))) {
    throw InputError("{} is neither an empty folder nor an earlier backup", folder.string());
  }
  fs::create_directories(folder);
  write_file(folder / origin_name, workspace_id);
}

}  // namespace

Json back_up(Workspace& workspace, const Json& request) {
  const fs::path given = Fields(request, {"to"}).required("to");
  if (!given.is_absolute()) throw InputError("to: \"{}\" is not an absolute path", given.string());
  const fs::path folder = fs::weakly_canonical(given);
  if (lies_within(folder, workspace.folder())) throw InputError("a backup cannot lie within the workspace");

  const auto held = workspace.hold_trash();
  {
    store::Database reader(workspace.folder() / Workspace::database_name);
    auto& row = reader.query("SELECT id FROM workspace");
    claim_target(folder, row.step() ? std::string(row.text(0)) : "");
    reader.roll_back();
    remove_draft(folder);
    reader.run("VACUUM INTO ?", {(folder / draft_name).string()});
  }
  Copied copied;
  std::string kept;
  {
    store::Database draft(folder / draft_name, migrations());
    part_from_original(draft);
    copied = copy_results(draft, workspace.results(), folder / Workspace::results_name);
    kept = keep_if_richer(folder, draft);
  }
  publish(folder, Workspace::backup_name);
  return Json::Object{{"directory", folder.string()},
                      {"jobs", copied.jobs},
                      {"files", copied.files},
                      {"earlier", text_or_null(kept)}};
}

void restore(const fs::path& backup, const fs::path& folder) {
  const fs::path database = fs::is_regular_file(backup) ? backup : backup / Workspace::backup_name;
  if (!fs::exists(database) || !fs::exists(database.parent_path() / origin_name) ||
      database.filename() == draft_name)
    throw InputError("{} holds no finished backup", backup.string());
  const bool was_begun =
      fs::exists(folder / draft_name) && !fs::exists(folder / origin_name) && !is_workspace(folder);
  if (fs::exists(folder) && !fs::is_empty(folder) && !was_begun) {
    throw InputError("{} is not empty; restore into a new folder", folder.string());
  }
  fs::create_directories(folder);
  remove_draft(folder);
  fs::copy_file(database, folder / draft_name);
  fs::permissions(folder / draft_name, fs::perms::owner_write, fs::perm_options::add);
  {
    store::Database draft(folder / draft_name, migrations());
    copy_results(draft, database.parent_path() / Workspace::results_name, folder / Workspace::results_name);
  }
  publish(folder, Workspace::database_name);
}

}  // namespace shoal::campaign
