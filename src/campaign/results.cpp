#include "campaign/results.hpp"

#include <algorithm>

#include "campaign/cells.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace shoal::campaign {
namespace {

constexpr std::size_t max_output_bytes = 16 << 20;
constexpr std::size_t max_leaves = 100'000;
constexpr std::size_t max_path_bytes = 2000;

void collect_leaves(const Json::Object& members, const std::string& path, std::vector<Leaf>& leaves) {
  std::unordered_map<std::string_view, const Json*> last;  // Of keys that repeat, the last wins.
  for (const auto& [key, value] : members) last[key] = &value;
  for (const auto& member : members) {
    const Json* value = std::exchange(last[member.first], nullptr);
    if (!value) continue;
    const std::string inner = path + Json(member.first).dump();
    if (inner.size() > max_path_bytes) throw InputError("a key is longer than {} bytes", max_path_bytes);
    if (value->is_object() && !value->object().empty()) {
      collect_leaves(value->object(), inner + ',', leaves);
    } else {
      leaves.push_back({inner + ']'});
      append_cell(leaves.back().cell, 0, *value);
    }
    if (leaves.size() > max_leaves)
      throw InputError("it has more than {} keys; use lists or files", max_leaves);
  }
}

struct PlacedCell {
  std::span<const std::string> path;
  Cell cell;
};

/// The leaves share their first `depth` keys, and those of one object are neighbours.
Json nest(std::span<const PlacedCell> leaves, std::size_t depth) {
  if (leaves.size() == 1 && leaves.front().path.size() == depth) return leaves.front().cell.value();
  Json::Object members;
  members.reserve(leaves.size());
  while (!leaves.empty()) {
    if (leaves.front().path.size() <= depth) throw Error("a result in the workspace's database is damaged");
    const std::string& key = leaves.front().path[depth];
    const auto end = std::find_if(leaves.begin() + 1, leaves.end(), [&](const PlacedCell& leaf) {
      return leaf.path.size() <= depth || leaf.path[depth] != key;
    });
    members.emplace_back(key, nest({leaves.begin(), end}, depth + 1));
    leaves = {end, leaves.end()};
  }
  return members;
}

}  // namespace

std::vector<Leaf> leaves_of(const Json& result) {
  if (!result.is_object()) return leaves_of(Json::Object{{"result", result}});
  std::vector<Leaf> leaves;
  collect_leaves(result.object(), "[", leaves);
  return leaves;
}

std::optional<std::vector<Leaf>> read_output(const std::filesystem::path& directory) {
  const std::filesystem::path file = directory / "_output.json";
  std::error_code ignored;
  const bool is_file = std::filesystem::is_regular_file(file, ignored);
  if (!is_file && !std::filesystem::exists(std::filesystem::symlink_status(file, ignored))) {
    if (!std::filesystem::exists(directory / "_output.json\r", ignored)) return std::nullopt;
    throw InputError(
        "the script has Windows line ends, which got into the name of _output.json; convert it with "
        "dos2unix");
  }
  return within("_output.json is unreadable", [&] {
    if (!is_file) throw InputError("it is not a plain file");
    const std::string text = read_file(file, max_output_bytes);
    return leaves_of(trimmed(text).empty() ? Json() : Json::parse_with_comments(text));
  });
}

std::string ResultWriter::cells_for(Key executable, const std::vector<Leaf>& leaves) {
  std::string cells;
  auto& known = known_[executable];
  for (const Leaf& leaf : leaves) {
    auto found = known.find(leaf.path);
    if (found == known.end()) found = known.emplace(leaf.path, column_for(executable, leaf.path)).first;
    Known& column = found->second;
    Cell cell = find_cell(leaf.cell, 0).value();
    cell.column = column.number;
    if (cell.is_number() && !std::exchange(column.is_numeric, true)) {
      database_.run("UPDATE result_columns SET numeric = 1 WHERE executable = ? AND number = ?",
                    {executable, column.number});
    }
    append_cell(cells, cell);
  }
  return cells;
}

ResultWriter::Known ResultWriter::column_for(Key executable, const std::string& path) {
  auto& row = database_.query("SELECT number, numeric FROM result_columns WHERE executable = ? AND path = ?",
                              {executable, path});
  if (row.step()) return {static_cast<std::size_t>(row.integer(0)), row.integer(1) != 0};

  std::string name;
  const Json keys = Json::parse(path);
  for (const Json& key : keys.array()) name += key.string() + '.';
  name.pop_back();
  for (std::string other = path; database_.integer(
           "SELECT 1 FROM result_columns WHERE executable = ? AND name = ?", {executable, name});
       other += '\'') {
    name = other;
  }
  const std::size_t number =
      database_.integer("SELECT max(number) FROM result_columns WHERE executable = ?", {executable})
          .value_or(-1) +
      1;
  database_.run("INSERT INTO result_columns VALUES (?, ?, ?, ?, 0)", {executable, number, path, name});
  return {number, false};
}

std::vector<ResultColumn> result_columns(store::Database& database, Key executable) {
  std::vector<ResultColumn> columns;
  auto& row = database.query(
      "SELECT path, name, numeric FROM result_columns WHERE executable = ? ORDER BY number", {executable});
  while (row.step())
    columns.push_back({std::string(row.text(0)), std::string(row.text(1)), row.integer(2) != 0});
  return columns;
}

const std::vector<std::string>& ResultReader::path_of(std::size_t column) {
  const auto [found, is_new] = paths_.try_emplace(column);
  std::vector<std::string>& path = found->second;
  if (!is_new) return path;
  auto& row = database_.query("SELECT path FROM result_columns WHERE executable = ? AND number = ?",
                              {executable_, column});
  if (!row.step()) return path;
  const Json keys = Json::parse(row.text(0));
  if (filter_ && !filter_(keys.array().at(0).string())) return path;
  for (const Json& key : keys.array()) path.push_back(key.string());
  return path;
}

Json ResultReader::read(std::string_view cells) {
  std::vector<PlacedCell> leaves;
  Cell cell;
  for (CellReader reader(cells); reader.next(cell);) {
    if (const auto& path = path_of(cell.column); !path.empty()) leaves.push_back({path, cell});
  }
  return nest(leaves, 0);
}

}  // namespace shoal::campaign
