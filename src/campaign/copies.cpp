#include "campaign/copies.hpp"

#include <algorithm>

namespace shoal::campaign {
namespace {

namespace fs = std::filesystem;

/// Each x of $SHOAL_SOURCE_DIR/x, however that is quoted.
std::vector<std::string> sources_named_in(std::string_view command) {
  constexpr std::string_view variable = "SHOAL_SOURCE_DIR";
  std::vector<std::string> files;
  for (std::size_t place = 0; (place = command.find(variable)) != command.npos;) {
    command.remove_prefix(
        std::min(command.find_first_not_of("}\"/", place + variable.size()), command.size()));
    const std::string_view file = command.substr(0, command.find_first_of(" \t\n\"';&|<>()"));
    if (!file.empty()) files.emplace_back(file);
  }
  return files;
}

}  // namespace

void part_from_original(store::Database& copy) {
  copy.execute(R"sql(
BEGIN;
UPDATE jobs SET status = 5, error = 'it had not ended when the workspace was copied', launch = NULL
  WHERE status < 3;
UPDATE jobs SET launch = NULL WHERE id IN (SELECT job FROM outings);
DELETE FROM tallies;
INSERT INTO tallies SELECT order_key, status, count(*) FROM jobs GROUP BY 1, 2;
DELETE FROM outings; DELETE FROM batches; DELETE FROM trash;
UPDATE workspace SET id = lower(hex(randomblob(12))), location = '';
COMMIT)sql");
}

fs::path last_location(store::Database& database) {
  auto& row = database.query("SELECT location FROM workspace");
  fs::path location = row.step() ? row.text(0) : "";
  database.roll_back();
  return location;
}

std::optional<fs::path> moved_sources(const jobs::Program& program, const fs::path& from,
                                      const fs::path& to) {
  const fs::path old = program.source_dir;
  const fs::path within = old.lexically_relative(from);
  if (within.empty() || *within.begin() == "..") return std::nullopt;
  fs::path moved = within == "." ? to : to / within;
  std::error_code unknown;
  if (!is_directory(moved, unknown)) return std::nullopt;
  if (!exists(old, unknown)) return moved;
  // The workspace may have gone alone, into a folder that has nothing to do with the program.
  const std::vector<std::string> files = sources_named_in(program.command);
  const auto went_along = [&](const std::string& file) { return exists(moved / file, unknown); };
  return !files.empty() && std::ranges::all_of(files, went_along) ? std::optional(moved) : std::nullopt;
}

void note_location(store::Database& database, const fs::path& file) {
  const fs::path before = last_location(database);
  if (before == file) return;
  std::error_code unknown;
  if (exists(before, unknown) && !equivalent(before, file, unknown)) part_from_original(database);
  database.run("UPDATE workspace SET location = ?", {file.string()});
}

}  // namespace shoal::campaign
