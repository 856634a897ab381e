#include <fstream>

#include "campaign/result_tree.hpp"
#include "oacis/dump.hpp"
#include "oacis/file_copier.hpp"
#include "oacis/transfer.hpp"

namespace shoal::oacis {
namespace {

namespace fs = std::filesystem;

/// Whether the name is that of a record's directory. One that belongs to no record is listed.
bool is_of_record(Transfer& transfer, const std::string& directory, std::string_view name) {
  if (!is_id(name)) return false;
  if (!transfer.fates.contains(Id::stored(name))) {
    transfer.left_out.add("folder", "the dump has no record of it", (fs::path(directory) / name).string());
  }
  return true;
}

void take_set_files(Transfer& transfer, FileCopier& files, const Id& id, const Transfer::Set& set) {
  const FileCopier::Task task{Transfer::directory_of(id, set),
                              campaign::set_directory(*set.simulator, set.id), true};
  const std::size_t entries = files.copy(task, [&](std::string_view name) {
    const std::string_view stem = name.substr(0, Id::digits);
    const bool is_archive = is_id(stem) && name.substr(Id::digits) == archive_suffix;
    if (!is_archive) return !is_of_record(transfer, task.from, name);
    if (transfer.fates.contains(Id::stored(stem))) {
      files.count_second_copy();
    } else {
      transfer.left_out.add("file", "the dump has no record of it", task.from + '/' + std::string(name));
    }
    return false;
  });
  const fs::path label = transfer.workspace.results() / task.to / campaign::parameters_file;
  if (entries > 0 && !fs::exists(fs::symlink_status(label)))
    std::ofstream(label)
        << Json(campaign::named_values(set.simulator->parameters, set.parameters)).dump_indented();
}

}  // namespace

void take_other_files(Transfer& transfer, FileCopier& files) {
  if (transfer.source.tree.empty()) return;
  std::vector<const std::pair<const Id, Transfer::Set>*> sets;
  for (const auto& set : transfer.sets) sets.push_back(&set);
  share_out(sets.size(),
            [&](std::size_t i) { take_set_files(transfer, files, sets[i]->first, sets[i]->second); });

  for (const fs::directory_entry& entry : fs::directory_iterator(transfer.source.tree)) {
    const std::string name = entry.path().filename();
    if (!is_of_record(transfer, "", name)) {
      const bool is_dump = name.starts_with("db_dump") ||
                           (transfer.source.dump.string() + '/').starts_with(entry.path().string() + '/') ||
                           transfer.source.dump == transfer.source.tree;
      if (!is_dump) transfer.left_out.add("file", "it belongs to no simulator", name);
      continue;
    }
    const auto simulator =
        std::ranges::find(transfer.catalog.simulators, Id::stored(name), &campaign::Record::id);
    if (simulator == transfer.catalog.simulators.end()) continue;
    files.copy({name, simulator->folder, true},
               [&](std::string_view inner) { return !is_of_record(transfer, name, inner); });
  }
  files.flush();
}

}  // namespace shoal::oacis
