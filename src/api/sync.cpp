#include "api/copies.hpp"
#include "api/files.hpp"
#include "api/marker.hpp"
#include "api/mirror.hpp"
#include "api/scratch.hpp"
#include "campaign/result_tree.hpp"
#include "campaign/workspace.hpp"

namespace shoal::api {
namespace {

namespace fs = std::filesystem;
using campaign::Catalog;
using campaign::Id;
using campaign::Workspace;

/// The copy goes to a machine that faces the public, so it must not even hold what its server would hide.
void remove_secrets(store::Database& database) {
  Catalog catalog = Catalog::load(database);
  for (auto* executables : {&catalog.simulators, &catalog.analyzers}) {
    for (campaign::Executable& executable : *executables) {
      const jobs::Program program = std::exchange(executable.program, {});
      executable.program.command = "#";
      executable.program.is_mpi = program.is_mpi;
      executable.program.files_to_copy = program.files_to_copy;
    }
  }
  for (campaign::Host& host : catalog.hosts) {
    host.spec = {.name = host.name, .scheduler = host.spec.scheduler, .max_jobs = host.spec.max_jobs};
    host.parameters.clear();
    host.parameter_defaults.clear();
  }
  database.execute("PRAGMA synchronous = OFF; BEGIN");
  catalog.save(database);
  // The keys keep the bodies unique.
  database.execute(R"sql(
UPDATE launches SET body = json_set(json_remove(body, '$.pre_process_script', '$.local_pre_process_script',
  '$.print_version_command', '$.source_dir', '$.umbridge', '$.host_parameters'), '$.command', '#' || key);
UPDATE orders SET body = json_set(body, '$.host_parameters', json_object('hidden', key));
UPDATE jobs SET hostname = NULL, scheduler_job = NULL, error = NULL;
UPDATE workspace SET location = '';
DELETE FROM sightings; DELETE FROM vouches;
DELETE FROM outings; DELETE FROM batches; DELETE FROM trash; DELETE FROM settings)sql");
  database.commit();
}

}  // namespace

Json sync_copy(Workspace& workspace, const Json& request) {
  Mirror mirror(workspace, campaign::Fields(request, {"to"}).required("to"), "a read-only copy");
  const Scratch scratch(private_folder(workspace.folder()));
  const fs::path draft_file = scratch.path / Workspace::database_name;
  store::Database(workspace.folder() / Workspace::database_name).run("VACUUM INTO ?", {draft_file.string()});
  store::Database draft(draft_file, campaign::migrations());
  remove_secrets(draft);

  const Catalog catalog = Catalog::load(draft);
  // An analysis of a run comes with the run's directory.
  auto& row = draft.query("SELECT executable, set_id, id FROM jobs WHERE run_id IS NULL AND status > 0");
  while (row.step()) {
    const std::string place = job_directory(catalog.simulator_of(catalog.executable(row.integer(0))),
                                            Id::stored(row.text(1)), {}, Id::stored(row.text(2)));
    Tree(workspace.results(), place, is_private_file)
        .walk([&](const std::string& path, const OpenFile* file) {
          if (file) mirror.copy(fs::path(Workspace::results_name) / place / path, *file);
          return true;
        });
  }
  draft.roll_back();
  // Under this name no owner opens it. A new file has no free pages, in which the secrets would linger.
  mirror.put(Workspace::backup_name,
             [&](const fs::path& file) { draft.run("VACUUM INTO ?", {file.string()}); });
  return mirror.finish(draft.integer("SELECT count(*) FROM jobs").value_or(0));
}

}  // namespace shoal::api
