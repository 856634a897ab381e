#include "oacis/dump.hpp"

#include <algorithm>
#include <boost/crc.hpp>
#include <cstdint>
#include <map>
#include <set>

#include "campaign/id.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "oacis/dump_file.hpp"

namespace shoal::oacis {
namespace {

namespace fs = std::filesystem;
using Piece = DumpFile::Piece;
using Checksum = boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ~std::uint64_t{0}, ~std::uint64_t{0}, true, true>;

constexpr std::string_view usual_database = "oacis_development";

struct CollectionFile {
  fs::path path;
  std::string collection;
  bool is_bson;
};

std::vector<CollectionFile> files_in(const fs::path& folder) {
  std::vector<CollectionFile> files;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    const fs::path name = entry.path().extension() == ".gz" ? entry.path().stem() : entry.path().filename();
    const bool is_bson = name.extension() == ".bson";
    if (!is_bson && name.extension() != ".json" && name.extension() != ".jsonl") continue;
    const std::string collection = name.string().substr(0, name.string().find('.'));
    if (!collection.empty() && collection != "prelude" && name.stem().extension() != ".metadata")
      files.push_back({entry.path(), collection, is_bson});
  }
  std::ranges::sort(files, {}, &CollectionFile::path);
  return files;
}

void gather_dump_folders(const fs::path& folder, int levels, std::vector<fs::path>& found) {
  if (std::ranges::count(files_in(folder), "simulators", &CollectionFile::collection) > 0) {
    found.push_back(folder);
    return;
  }
  if (levels == 0) return;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    if (entry.is_directory(unreadable) && !is_id(entry.path().filename().string()))
      gather_dump_folders(entry, levels - 1, found);
  }
}

/// mongodump writes each collection's metadata first, so a file may be seen to be missing.
void expect_all_files(const fs::path& folder, const std::vector<CollectionFile>& files) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    const std::string collection = name.substr(0, name.find('.'));
    if (!collection.empty() && name.starts_with(collection + ".metadata.json") &&
        std::ranges::count(files, collection, &CollectionFile::collection) == 0) {
      throw InputError("{} lacks {}.bson. Copy or dump it again", folder.string(), collection);
    }
  }
}

void read_folder(const fs::path& folder, std::string_view wanted, const RecordVisitor& visit) {
  const std::vector<CollectionFile> files = files_in(folder);
  expect_all_files(folder, files);
  for (const CollectionFile& each : files) {
    if (!wanted.empty() && each.collection != wanted) continue;
    DumpFile file(each.path);
    if (!each.is_bson) {
      file.read_export([&](const Json& record) { visit(each.collection, record); });
      continue;
    }
    for (Piece piece = file.next(); piece != Piece::end; piece = file.next()) {
      if (piece == Piece::terminator) file.refuse("a record has no valid size");
      visit(each.collection, file.document());
    }
  }
}

class Archive {
 public:
  explicit Archive(const fs::path& path) : file_(path) {
    if (!file_.begins_archive()) {
      throw InputError("{} is no archive of mongodump. For .bson or .json files, name their folder",
                       path.string());
    }
    if (!next_in_block()) file_.refuse("it has no header");
    std::map<std::string, std::set<std::string>> databases;
    while (next_in_block()) {
      const Json listed = file_.document();
      databases[name_in(listed, "db")].insert(name_in(listed, "collection"));
    }
    std::erase_if(databases, [](const auto& database) { return !database.second.contains("simulators"); });
    if (databases.empty()) throw InputError("{} holds no collection of simulators", path.string());
    database_ = databases.size() == 1 ? databases.begin()->first : usual_database;
    if (!databases.contains(database_))
      throw InputError("{} holds several databases of OACIS; dump one, with mongodump --db", path.string());
    for (const std::string& collection : databases[database_]) unfinished_[collection];
  }

  void read(std::string_view wanted, const RecordVisitor& visit) {
    for (Piece piece = file_.next(); piece != Piece::end; piece = file_.next()) {
      if (piece == Piece::terminator) file_.refuse("a block has no label");
      const Json label = file_.document();
      const std::string collection = name_in(label, "collection");
      const bool is_ours = name_in(label, "db") == database_;
      if (is_ours && !unfinished_.contains(collection)) file_.refuse("a block belongs to no open collection");
      while (next_in_block()) {
        if (!is_ours) continue;
        if (wanted.empty()) unfinished_[collection].process_bytes(file_.bytes().data(), file_.bytes().size());
        if (wanted.empty() || collection == wanted) visit(collection, file_.document());
      }
      if (!is_ours || !label.find("EOF") || label.at("EOF") != Json(true)) continue;
      const Json* stated = label.find("CRC");
      if (wanted.empty() && stated && *stated != Json(unfinished_[collection].checksum()))
        file_.refuse(fmt::format("the checksum of {} is wrong", collection));
      unfinished_.erase(collection);
    }
    if (!unfinished_.empty()) file_.refuse_as_cut_short();
  }

 private:
  bool next_in_block() {
    const Piece piece = file_.next();
    if (piece == Piece::end) file_.refuse_as_cut_short();
    return piece == Piece::document;
  }

  std::string name_in(const Json& label, std::string_view key) const {
    const Json* name = label.find(key);
    if (!name || !name->is_string()) file_.refuse(fmt::format("a label names no {}", key));
    return name->string();
  }

  DumpFile file_;
  std::string database_;
  std::map<std::string, Checksum> unfinished_;
};

}  // namespace

bool is_id(std::string_view name) {
  return is_hexadecimal(name, campaign::Id::digits);
}

fs::path find_dump_folder(const fs::path& folder) {
  std::vector<fs::path> found;
  gather_dump_folders(folder, 2, found);
  const auto is_unusual = [](const fs::path& each) { return each.filename() != usual_database; };
  if (!std::ranges::all_of(found, is_unusual)) std::erase_if(found, is_unusual);
  std::ranges::sort(found);
  if (found.size() > 1) {
    throw InputError("{} holds several dumps, such as {} and {}; name one with --dump", folder.string(),
                     found[0].string(), found[1].string());
  }
  return found.empty() ? fs::path() : found.front();
}

void read_dump(const fs::path& dump, std::string_view collection, const RecordVisitor& visit) {
  fs::is_directory(dump) ? read_folder(dump, collection, visit) : Archive(dump).read(collection, visit);
}

}  // namespace shoal::oacis
