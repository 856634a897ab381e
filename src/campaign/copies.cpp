#include "campaign/copies.hpp"

namespace shoal::campaign {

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

void note_location(store::Database& database, const std::filesystem::path& file) {
  auto& row = database.query("SELECT location FROM workspace");
  const std::filesystem::path before = row.step() ? row.text(0) : "";
  database.roll_back();
  if (before == file) return;
  std::error_code unknown;
  if (exists(before, unknown) && !equivalent(before, file, unknown)) part_from_original(database);
  database.run("UPDATE workspace SET location = ?", {file.string()});
}

}  // namespace shoal::campaign
