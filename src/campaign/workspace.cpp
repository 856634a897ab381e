#include "campaign/workspace.hpp"

#include "campaign/change.hpp"
#include "campaign/copies.hpp"
#include "campaign/evaluators.hpp"
#include "campaign/operations.hpp"
#include "campaign/queries/sheets.hpp"
#include "campaign/result_tree.hpp"
#include "core/terminal.hpp"

namespace shoal::campaign {
namespace {

constexpr std::size_t most_idle_readers = 4;

std::filesystem::path made(const std::filesystem::path& folder) {
  std::error_code error;
  if (std::filesystem::exists(folder / Workspace::backup_name, error)) {
    throw InputError("{} is a backup or a read-only copy; restore a backup to make a workspace",
                     folder.string());
  }
  std::filesystem::create_directories(folder, error);
  if (error) throw InputError("cannot make the workspace {}: {}", folder.string(), error.message());
  return std::filesystem::canonical(folder);
}

/// A copy of a project must run its own scripts, and not go on running the original's.
void follow_sources(Workspace& workspace, const std::filesystem::path& from) {
  const std::filesystem::path to = workspace.folder().parent_path();
  if (from == to) return;
  Change change(workspace);
  Catalog& catalog = change.edit_catalog();
  for (auto* executables : {&catalog.simulators, &catalog.analyzers}) {
    for (Executable& executable : *executables) {
      const auto moved = moved_sources(executable.program, from, to);
      if (!moved) continue;
      executable.program.source_dir = *moved;
      print_note(fmt::format("The source folder of {} is now {}.", executable.name, moved->string()));
    }
  }
  change.commit();
}

Counts counts_in(store::Statement& row) {
  Counts counts;
  while (row.step()) counts[static_cast<Status>(row.integer(0))] += row.integer(1);
  return counts;
}

}  // namespace

Workspace::Workspace(const std::filesystem::path& folder, Crew::RunnerMaker make_runner,
                     jobs::PoolStarter start_pool)
    : folder_(made(folder)),
      writer_(folder_ / database_name, migrations()),
      catalog_(std::make_shared<Catalog>(Catalog::load(writer_))),
      sheets_(std::make_shared<Sheets>(*this)),
      evaluators_(std::make_shared<Evaluators>(*this)),
      crew_(*this, std::move(make_runner), std::move(start_pool)) {
  if (const std::filesystem::path before = last_location(writer_); !before.empty())
    follow_sources(*this, before.parent_path().parent_path());
  note_location(writer_, folder_ / database_name);
  if (writer_.integer("SELECT last_key FROM workspace") == 0) {
    Change change(*this);
    Host localhost = read_host(Json::Object{{"name", "localhost"}});
    change.enrol(localhost);
    change.edit_catalog().hosts.push_back(localhost);
    change.commit();
  }
  crew_.follow_catalog();
  janitor_ = std::jthread([this] {
    try {
      empty_trash();
    } catch (const std::exception& error) {
      print_note(error.what());
    }
  });
}

Workspace::~Workspace() {
  janitor_.join();
  evaluators_->witness.stop();
  crew_.dismiss();
}

void Workspace::empty_trash() {
  const auto held = hold_trash();
  std::vector<std::string> directories;
  {
    const Snapshot view(*this);
    for (auto& row = view.database().query("SELECT directory FROM trash"); row.step();) {
      directories.emplace_back(row.text(0));
    }
  }
  if (directories.empty()) return;
  std::string failure;
  std::erase_if(directories, [&](const std::string& directory) {
    const std::error_code error = erase_directory(results(), directory);
    if (error)
      failure = fmt::format("cannot erase {}: {}", (results() / directory).string(), error.message());
    return static_cast<bool>(error);
  });
  Change change(*this);
  for (const std::string& directory : directories) {
    change.database().run("DELETE FROM trash WHERE directory = ?", {directory});
  }
  change.commit();
  if (!failure.empty()) throw Error("{}", failure);
}

std::int64_t View::set_count(const Executable& simulator) const {
  return database().integer("SELECT count FROM set_tallies WHERE simulator = ?", {simulator.key}).value_or(0);
}

Counts View::counts(const Executable& executable) const {
  return counts_in(database().query(
      "SELECT status, count FROM orders JOIN tallies ON order_key = key WHERE executable = ?",
      {executable.key}));
}

Counts View::counts(const Executable& executable, const Id& set) const {
  return counts_in(database().query("SELECT status, 1 FROM jobs WHERE executable = ? AND set_id = ?",
                                    {executable.key, set}));
}

Snapshot::Snapshot(Workspace& workspace) : View(workspace) {
  const std::scoped_lock lock(workspace.read_mutex_);
  if (workspace.idle_readers_.empty()) {
    reader_ = std::make_unique<store::Database>(workspace.folder_ / Workspace::database_name);
  } else {
    reader_ = std::move(workspace.idle_readers_.back());
    workspace.idle_readers_.pop_back();
  }
  reader_->run("BEGIN");
  reader_->run("SELECT id FROM workspace");  // The first read fixes the moment.
  database_ = reader_.get();
  catalog_ = workspace.catalog_;
}

Snapshot::~Snapshot() {
  reader_->roll_back();
  const std::scoped_lock lock(workspace_.read_mutex_);
  if (workspace_.idle_readers_.size() < most_idle_readers)
    workspace_.idle_readers_.push_back(std::move(reader_));
}

bool is_workspace(const std::filesystem::path& folder) {
  std::error_code ignored;
  return std::filesystem::exists(folder / Workspace::database_name, ignored);
}

std::uint64_t revision(const Workspace& workspace) {
  return workspace.journal().revision();
}

}  // namespace shoal::campaign
