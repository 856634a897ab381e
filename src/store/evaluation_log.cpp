#include "store/evaluation_log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "core/descriptor.hpp"
#include "core/error.hpp"

namespace shoal::store {
namespace {

constexpr std::array migrations{R"(
  CREATE TABLE models (id INTEGER PRIMARY KEY, identity TEXT NOT NULL);
  CREATE TABLE solves (
    id INTEGER PRIMARY KEY,
    model INTEGER NOT NULL REFERENCES models,
    inputs TEXT NOT NULL,
    seed INTEGER NOT NULL,
    outputs TEXT NOT NULL,
    seconds REAL NOT NULL);
  CREATE INDEX solves_by_model ON solves (model);
)",
                                R"(
  DROP INDEX solves_by_model;
  ALTER TABLE models ADD surroundings TEXT NOT NULL DEFAULT '';
  CREATE TABLE derivatives (
    model INTEGER NOT NULL REFERENCES models,
    inputs TEXT NOT NULL,
    seed INTEGER NOT NULL,
    outputs TEXT NOT NULL,
    seconds REAL NOT NULL,
    derivative TEXT NOT NULL);
  CREATE TABLE errors (
    model INTEGER NOT NULL REFERENCES models,
    inputs TEXT NOT NULL,
    seed INTEGER NOT NULL,
    seconds REAL NOT NULL,
    derivative TEXT NOT NULL,
    type TEXT NOT NULL,
    message TEXT NOT NULL,
    after_solve INTEGER NOT NULL);
)",
                                R"(
  CREATE TABLE study (method TEXT NOT NULL);
  INSERT INTO study SELECT 'infer' WHERE EXISTS (SELECT 1 FROM solves);
)"};

/// One sync then serves every solve of this interval.
constexpr auto sync_interval = std::chrono::milliseconds(50);

std::string encode(const Vectors& vectors) {
  return Json(vectors).dump(Json::NonFinite::as_words);
}

Vectors decode(std::string_view text) {
  return to_vectors(Json::parse(text));
}

}  // namespace

EvaluationLog::EvaluationLog(const std::filesystem::path& file)
    : database_(file, migrations), write_ahead_log_(std::filesystem::canonical(file) += "-wal") {
  database_.execute(
      "DELETE FROM errors WHERE NOT EXISTS "
      "(SELECT 1 FROM solves WHERE solves.id > after_solve AND solves.model = errors.model)");
  // A commit then hands its bytes to the kernel, and leaves the wait for the disk to the thread.
  database_.execute("PRAGMA synchronous = NORMAL");
  syncer_ = std::jthread([this](const std::stop_token& stop) { sync_now_and_then(stop); });
}

std::string EvaluationLog::claim(std::string_view method) {
  const std::scoped_lock lock(mutex_);
  database_.execute("DELETE FROM study WHERE NOT EXISTS (SELECT 1 FROM solves)");
  database_.run("INSERT INTO study SELECT ? WHERE NOT EXISTS (SELECT 1 FROM study)", {method});
  Statement query = database_.prepare("SELECT method FROM study");
  std::string owner;
  while (query.step()) owner = query.text(0);
  return owner;
}

std::vector<LoggedVersion> EvaluationLog::models() {
  const std::scoped_lock lock(mutex_);
  Statement query = database_.prepare(
      "SELECT id, identity, ifnull(total, 0), surroundings FROM models "
      "LEFT JOIN (SELECT model, count(*) AS total FROM solves GROUP BY model) ON model = id ORDER BY id "
      "DESC");
  std::vector<LoggedVersion> result;
  while (query.step()) {
    result.push_back({query.integer(0), std::string(query.text(1)),
                      static_cast<std::size_t>(query.integer(2)), std::string(query.text(3))});
  }
  return result;
}

void EvaluationLog::relabel(ModelId model, std::string_view identity) {
  const std::scoped_lock lock(mutex_);
  database_
      .prepare(
          "UPDATE models SET identity = iif(id = ?1, ?2, json_set(identity, '$.superseded', ?1)) "
          "WHERE id = ?1 OR identity = ?2")
      .bind({model, identity})
      .step();
}

EvaluationLog::ModelId EvaluationLog::add_model(std::string_view identity) {
  const std::scoped_lock lock(mutex_);
  Statement insert = database_.prepare("INSERT INTO models (identity) VALUES (?) RETURNING id");
  ModelId id = 0;
  for (insert.bind({identity}); insert.step();) id = insert.integer(0);
  return id;
}

void EvaluationLog::set_surroundings(ModelId model, std::string_view surroundings) {
  const std::scoped_lock lock(mutex_);
  database_.run("UPDATE models SET surroundings = ? WHERE id = ?", {surroundings, model});
}

std::vector<LoggedSolve> EvaluationLog::solves(ModelId model) {
  const std::scoped_lock lock(mutex_);
  std::vector<LoggedSolve> result;
  for (const char* sql :
       {"SELECT inputs, seed, outputs, seconds, '', NULL, NULL FROM solves WHERE model = ? ORDER BY id",
        "SELECT inputs, seed, outputs, seconds, derivative, NULL, NULL FROM derivatives WHERE model = ?",
        "SELECT inputs, seed, '[]', seconds, derivative, type, message FROM errors WHERE model = ?"}) {
    Statement query = database_.prepare(sql);
    for (query.bind({model}); query.step();) {
      result.push_back({decode(query.text(0)), static_cast<std::uint64_t>(query.integer(1)),
                        decode(query.text(2)), query.real(3), std::string(query.text(4))});
      if (!query.is_null(5)) result.back().error = {std::string(query.text(5)), std::string(query.text(6))};
    }
  }
  return result;
}

void EvaluationLog::append(ModelId model, const LoggedSolve& solve) {
  const std::string inputs = encode(solve.inputs);
  const std::string outputs = encode(solve.outputs);
  const std::scoped_lock lock(mutex_);
  try {
    if (solve.error) {
      database_.run(
          "INSERT INTO errors VALUES (?, ?, ?, ?, ?, ?, ?, (SELECT ifnull(max(id), 0) FROM solves))",
          {model, inputs, solve.seed, solve.seconds, solve.derivative, solve.error->type,
           solve.error->message});
    } else if (solve.derivative.empty()) {
      database_.run("INSERT INTO solves (model, inputs, seed, outputs, seconds) VALUES (?, ?, ?, ?, ?)",
                    {model, inputs, solve.seed, outputs, solve.seconds});
    } else {
      database_.run("INSERT INTO derivatives VALUES (?, ?, ?, ?, ?, ?)",
                    {model, inputs, solve.seed, outputs, solve.seconds, solve.derivative});
    }
  } catch (...) {
    failure_ = std::current_exception();
  }
  if (std::exchange(is_synced_, false)) appended_.notify_one();
}

void EvaluationLog::check_health() {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

// Closing the database syncs what is left.
void EvaluationLog::sync_now_and_then(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (appended_.wait(lock, stop, [this] { return !is_synced_; })) {
    appended_.wait_for(lock, stop, sync_interval, [] { return false; });
    is_synced_ = true;
    lock.unlock();
    const Descriptor file(open(write_ahead_log_.c_str(), O_WRONLY | O_CLOEXEC));
    const int cause = file.get() >= 0 && fdatasync(file.get()) == 0 ? 0 : errno;
    lock.lock();
    if (cause != 0) {
      failure_ = std::make_exception_ptr(
          Error("cannot write {}: {}", write_ahead_log_.string(), std::strerror(cause)));
    }
  }
}

}  // namespace shoal::store
