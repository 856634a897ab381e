#include "oacis/import.hpp"

#include <algorithm>

#include "oacis/dump.hpp"
#include "oacis/file_copier.hpp"
#include "oacis/transfer.hpp"

namespace shoal::oacis {
namespace {

constexpr std::size_t sets_per_change = 20'000;

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

/// Reads the whole dump before anything is changed.
void survey(Transfer& transfer) {
  std::map<std::string, std::size_t, std::less<>> unread;
  read_dump(transfer.source.dump, {}, [&](std::string_view collection, const Json& record) {
    if (is_among(collection, {"hosts", "host_groups", "simulators", "analyzers", "parameter_set_filters"})) {
      transfer.definitions[std::string(collection)].push_back(record);
    } else if (collection == "analyses") {
      if (const auto id = text_in(record, "_id"); id && is_id(*id)) transfer.analyses.insert(Id::stored(*id));
    } else if (!is_among(collection, {"parameter_sets", "runs", "system"})) {
      ++unread[std::string(collection)];
    }
  });
  for (const auto& [collection, count] : unread) {
    if (collection == "oacis_settings") {
      transfer.notes.add("collection", "not taken, so that no webhook is called unasked", collection);
    } else if (collection == "save_tasks") {
      transfer.left_out.add("collection", "it orders sets that OACIS had yet to make; sweep them again",
                            collection);
    } else if (is_among(collection, {"worker_logs", "notification_events"})) {
      transfer.notes.add("collection", "OACIS's own log, so not taken", collection);
    } else {
      transfer.left_out.add("collection", "it is none of OACIS's", collection);
    }
  }
}

Json report(Transfer& transfer, const FileCopier& files) {
  Json::Object records;
  for (const char* kind : {"host", "group", "simulator", "analyzer", "filter", "set", "run", "analysis"}) {
    const Transfer::Tally& tally = transfer.tallies[kind];
    records.emplace_back(
        kind, Json::Object{{"added", tally.added}, {"updated", tally.updated}, {"present", tally.present}});
  }
  return Json::Object{{"dump", transfer.source.dump.string()},
                      {"tree", campaign::text_or_null(transfer.source.tree.string())},
                      {"records", records},
                      {"files", files.files()},
                      {"bytes", files.bytes()},
                      {"second_copies", files.second_copies()},
                      {"left_out", transfer.left_out.to_json()},
                      {"notes", transfer.notes.to_json()}};
}

void take_sets(Transfer& transfer) {
  std::vector<campaign::ImportedSet> batch;
  const auto store = [&] {
    const std::vector<campaign::StoredSet> stored = campaign::import_sets(transfer.workspace, batch);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      campaign::ImportedSet& set = batch[i];
      ++(stored[i].is_new ? transfer.tallies["set"].added : transfer.tallies["set"].present);
      if (stored[i].id != set.id) {
        transfer.notes.add("set", "another set has the same values, and takes its runs",
                           fmt::format("{} (now {})", set.id.text(), stored[i].id.text()));
      }
      transfer.sets[set.id] = {set.simulator, stored[i].id, std::move(set.parameters)};
    }
    batch.clear();
  };
  const campaign::Keys known{"simulator_id", "v", "runs_status_count_cache", "progress_rate_cache"};
  read_dump(transfer.source.dump, "parameter_sets", [&](std::string_view /*collection*/, const Json& record) {
    transfer.attempt("set", record, [&](const Id& id) {
      const campaign::Executable& simulator =
          transfer.executable(transfer.catalog.simulators, "simulator", id_in(record, "simulator_id"));
      if (!field_of(record, "v").is_object()) throw InputError("it has no values");
      batch.push_back(
          {&simulator, id, transfer.cells_for("set", id, simulator, record.at("v")), creation_time(record)});
      transfer.note_other_fields("set", record, known);
    });
    if (batch.size() == sets_per_change) store();
  });
  store();
}

}  // namespace

Json import_results(campaign::Workspace& workspace, const Json& request) {
  static std::mutex importing;  // Two would write the same files.
  const std::scoped_lock lock(importing);
  Transfer transfer{.workspace = workspace, .source = locate_source(request, workspace.folder())};
  survey(transfer);
  workspace.empty_trash();  // What was removed here may be about to come back.
  take_definitions(transfer);
  take_filters(transfer);
  take_sets(transfer);
  FileCopier files(transfer);
  take_runs(transfer, files);
  take_analyses(transfer, files);
  take_other_files(transfer, files);
  return report(transfer, files);
}

}  // namespace shoal::oacis
