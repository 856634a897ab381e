#include "campaign/schema.hpp"

#include <numeric>

namespace shoal::campaign {
namespace {

constexpr std::array<const char*, 3> formats{R"sql(
CREATE TABLE workspace (id TEXT NOT NULL, last_id TEXT NOT NULL, last_key INTEGER NOT NULL, location TEXT NOT NULL);
INSERT INTO workspace VALUES (lower(hex(randomblob(12))), '', 0, '');

CREATE TABLE definitions (
  key INTEGER PRIMARY KEY, id TEXT NOT NULL, kind TEXT NOT NULL, body TEXT NOT NULL, folder TEXT NOT NULL,
  created_at REAL NOT NULL, updated_at REAL NOT NULL);

-- Sets and jobs lie in the order of the sets, so that one pass over both makes a table of results.
CREATE TABLE sets (
  simulator INTEGER, id TEXT, parameters BLOB NOT NULL, created_at REAL NOT NULL,
  PRIMARY KEY (simulator, id)) WITHOUT ROWID;
CREATE UNIQUE INDEX sets_by_parameters ON sets (simulator, parameters);

-- Runs and analyses.
CREATE TABLE jobs (
  executable INTEGER, set_id TEXT, id TEXT, status INTEGER NOT NULL, seed INTEGER, version TEXT, result BLOB,
  order_key INTEGER NOT NULL,
  run_id TEXT,                            -- What an analysis of a run reads.
  parameters BLOB,                        -- An analysis's own.
  basis INTEGER,                          -- A hash of the ids of the runs that an analysis of a set read.
  superseded INTEGER NOT NULL DEFAULT 0,  -- By an analysis of the same set on other runs.
  earlier TEXT,                           -- The ids of failed attempts, run together.
  losses INTEGER NOT NULL DEFAULT 0,
  launch INTEGER, scheduler_job TEXT, hostname TEXT, exit_code INTEGER, error TEXT, real_time REAL, cpu_time REAL,
  created_at REAL NOT NULL, submitted_at REAL, started_at REAL, finished_at REAL, included_at REAL,
  PRIMARY KEY (executable, set_id, id)) WITHOUT ROWID;
CREATE UNIQUE INDEX jobs_by_id ON jobs (id);
CREATE INDEX jobs_waiting ON jobs (order_key, id) WHERE status = 0;
CREATE INDEX jobs_by_run ON jobs (run_id) WHERE run_id IS NOT NULL;

-- What was asked for, and what a host was then told. Many jobs share each row.
CREATE TABLE orders (
  key INTEGER PRIMARY KEY AUTOINCREMENT, executable INTEGER NOT NULL, body TEXT NOT NULL, UNIQUE (executable, body));
CREATE TABLE launches (key INTEGER PRIMARY KEY, body TEXT NOT NULL UNIQUE);
CREATE TABLE tallies (
  order_key INTEGER, status INTEGER, count INTEGER NOT NULL, PRIMARY KEY (order_key, status)) WITHOUT ROWID;
CREATE TABLE set_tallies (simulator INTEGER PRIMARY KEY, count INTEGER NOT NULL);
CREATE TABLE durations (executable INTEGER PRIMARY KEY, seconds REAL NOT NULL);

-- The leaves of results. The path is a JSON list of keys.
CREATE TABLE result_columns (
  executable INTEGER, number INTEGER, path TEXT NOT NULL, name TEXT NOT NULL, numeric INTEGER NOT NULL,
  PRIMARY KEY (executable, number), UNIQUE (executable, path), UNIQUE (executable, name)) WITHOUT ROWID;

-- The jobs that hosts hold. An outing outlives the removal of its job.
CREATE TABLE batches (
  id TEXT PRIMARY KEY, host INTEGER NOT NULL, order_key INTEGER NOT NULL, launch INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE outings (
  job TEXT PRIMARY KEY, batch TEXT NOT NULL, directory TEXT NOT NULL,
  withdrawn INTEGER NOT NULL DEFAULT 0  -- 1: stop it. 2: also erase its files.
) WITHOUT ROWID;
CREATE INDEX outings_by_batch ON outings (batch);

-- Directories of the result tree that are yet to be erased.
CREATE TABLE trash (directory TEXT PRIMARY KEY) WITHOUT ROWID;
)sql",
                                             R"sql(
-- The conditions are a JSON list of texts.
CREATE TABLE filters (
  simulator INTEGER, name TEXT, conditions TEXT NOT NULL, PRIMARY KEY (simulator, name)) WITHOUT ROWID;
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE notifications (
  id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, text TEXT NOT NULL, link TEXT NOT NULL,
  read INTEGER NOT NULL DEFAULT 0);

-- What a study calls a run, so that it finds its own again when it resumes.
ALTER TABLE jobs ADD COLUMN request_key TEXT;
CREATE INDEX jobs_by_request ON jobs (request_key) WHERE request_key IS NOT NULL;

-- Standard errors that sweeps aim at. A set follows the latest aim that named it.
CREATE TABLE aims (
  key INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT NOT NULL, order_key INTEGER NOT NULL, runs_left INTEGER NOT NULL,
  created_at REAL NOT NULL);
CREATE TABLE aimed_sets (
  simulator INTEGER, set_id TEXT, aim INTEGER NOT NULL, PRIMARY KEY (simulator, set_id)) WITHOUT ROWID;
)sql",
                                             R"sql(
-- How many of a job's earlier attempts, from the first, are erased once it has finished.
ALTER TABLE jobs ADD COLUMN replaces INTEGER NOT NULL DEFAULT 0;

-- The checksums, as a JSON object, that a simulator's files had on a host from one time to the other.
CREATE TABLE sightings (
  simulator INTEGER, host TEXT, seen_at REAL, changed_at REAL NOT NULL, files TEXT NOT NULL,
  PRIMARY KEY (simulator, host, seen_at)) WITHOUT ROWID;
-- Hashes of two editions of a simulator that the user has said compute the same.
CREATE TABLE vouches (
  simulator INTEGER, same_as TEXT, made_by TEXT, PRIMARY KEY (simulator, same_as, made_by)) WITHOUT ROWID;
)sql"};

}  // namespace

std::span<const char* const> migrations() {
  return formats;
}

Counts& Counts::operator+=(const Counts& other) {
  for (std::size_t i = 0; i < counts_.size(); ++i) counts_[i] += other.counts_[i];
  return *this;
}

std::int64_t Counts::total() const {
  return std::reduce(counts_.begin(), counts_.end());
}

Json::Object Counts::to_json() const {
  Json::Object members;
  for (std::size_t i = 0; i < counts_.size(); ++i) members.emplace_back(status_names[i], counts_[i]);
  members.emplace_back("total", total());
  return members;
}

}  // namespace shoal::campaign
