#include <algorithm>

#include "campaign/fields.hpp"
#include "core/files.hpp"
#include "oacis/dump.hpp"
#include "oacis/import.hpp"

namespace shoal::oacis {
namespace {

namespace fs = std::filesystem;

fs::path existing(const fs::path& path) {
  if (!path.is_absolute()) throw InputError("\"{}\" is not an absolute path", path.string());
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) throw InputError("cannot read {}: {}", path.string(), error.message());
  if (!fs::is_directory(status) && !fs::is_regular_file(status))
    throw InputError("{} is neither a file nor a folder; a dump is read more than once", path.string());
  return path;
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error) throw InputError("cannot read {}: {}", folder.string(), error.message());
  return {fs::begin(entries), fs::end(entries)};
}

/// oacis_dump_db names an archive by its time, and links db_dump to the newest.
fs::path dump_within(const fs::path& folder) {
  fs::path dump;
  for (const fs::path& entry : entries_of(folder)) {
    if (entry.filename().string().starts_with("db_dump") && fs::is_regular_file(entry))
      dump = std::max(dump, entry);
  }
  if (fs::is_regular_file(folder / "db_dump")) dump = folder / "db_dump";
  if (dump.empty()) dump = find_dump_folder(folder);
  if (dump.empty()) {
    throw InputError(
        "{} holds no dump: neither db_dump, simulators.bson nor simulators.json. Run OACIS's "
        "bin/oacis_dump_db, "
        "or name the dump with --dump",
        folder.string());
  }
  return dump;
}

}  // namespace

Source locate_source(const Json& request, const fs::path& workspace) {
  const campaign::Fields fields(request, {"from", "dump"});
  fs::path from = existing(fields.required("from"));
  if (const fs::path root = from / "public" / "Result_development"; fs::is_directory(root)) from = root;
  if (fields.has("dump") && !fs::is_directory(from))
    throw InputError("{} is no folder, as a result tree is", from.string());

  Source source;
  source.dump = fields.has("dump") ? existing(fields.required("dump")) : from;
  source.dump = fs::canonical(fs::is_directory(source.dump) ? dump_within(source.dump) : source.dump);
  const fs::path tree = fs::canonical(fs::is_directory(from) ? from : from.parent_path());
  if (std::ranges::none_of(entries_of(tree),
                           [](const fs::path& entry) { return is_id(entry.filename().string()); }))
    return source;
  const fs::path target = fs::weakly_canonical(workspace);
  if (lies_within(target, tree) || lies_within(tree, target / "results")) {
    throw InputError("the workspace {} and the result tree {} overlap; name another with --workspace",
                     target.string(), tree.string());
  }
  source.tree = tree;
  return source;
}

}  // namespace shoal::oacis
