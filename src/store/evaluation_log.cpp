#include "store/evaluation_log.hpp"

#include <array>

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
)"};

/// One sync then serves every solve of this interval.
constexpr auto batch_interval = std::chrono::milliseconds(50);

std::string encode(const Vectors& vectors) {
  return Json(vectors).dump(Json::NonFinite::as_words);
}

Vectors decode(std::string_view text) {
  return to_vectors(Json::parse(text));
}

}  // namespace

EvaluationLog::EvaluationLog(const std::filesystem::path& file)
    : database_(file, migrations), writer_([this](const std::stop_token& stop) { write_in_batches(stop); }) {}

std::vector<LoggedVersion> EvaluationLog::models() {
  const std::scoped_lock lock(database_mutex_);
  Statement query = database_.prepare(
      "SELECT id, identity, (SELECT count(*) FROM solves WHERE model = models.id) FROM models ORDER BY id "
      "DESC");
  std::vector<LoggedVersion> result;
  while (query.step())
    result.push_back(
        {query.integer(0), std::string(query.text(1)), static_cast<std::size_t>(query.integer(2))});
  return result;
}

void EvaluationLog::relabel(ModelId model, std::string_view identity) {
  const std::scoped_lock lock(database_mutex_);
  database_
      .prepare(
          "UPDATE models SET identity = iif(id = ?1, ?2, json_set(identity, '$.superseded', ?1)) "
          "WHERE id = ?1 OR identity = ?2")
      .bind({model, identity})
      .step();
}

EvaluationLog::ModelId EvaluationLog::add_model(std::string_view identity) {
  const std::scoped_lock lock(database_mutex_);
  Statement insert = database_.prepare("INSERT INTO models (identity) VALUES (?) RETURNING id");
  ModelId id = 0;
  for (insert.bind({identity}); insert.step();) id = insert.integer(0);
  return id;
}

std::vector<LoggedSolve> EvaluationLog::solves(ModelId model) {
  const std::scoped_lock lock(database_mutex_);
  Statement query =
      database_.prepare("SELECT inputs, seed, outputs, seconds FROM solves WHERE model = ? ORDER BY id");
  std::vector<LoggedSolve> result;
  for (query.bind({model}); query.step();) {
    result.push_back({decode(query.text(0)), static_cast<std::uint64_t>(query.integer(1)),
                      decode(query.text(2)), query.real(3)});
  }
  return result;
}

void EvaluationLog::append(ModelId model, LoggedSolve solve) {
  const std::scoped_lock lock(queue_mutex_);
  queue_.emplace_back(model, std::move(solve));
  if (queue_.size() == 1) queued_.notify_one();
}

void EvaluationLog::check_health() {
  const std::scoped_lock lock(queue_mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

void EvaluationLog::flush() {
  const std::scoped_lock lock(database_mutex_);
  check_health();
  decltype(queue_) batch;
  {
    const std::scoped_lock queue_lock(queue_mutex_);
    batch.swap(queue_);
  }
  if (batch.empty()) return;
  try {
    database_.execute("BEGIN");
    Statement insert = database_.prepare(
        "INSERT INTO solves (model, inputs, seed, outputs, seconds) VALUES (?, ?, ?, ?, ?)");
    for (const auto& [model, solve] : batch) {
      insert
          .bind({model, encode(solve.inputs), static_cast<std::int64_t>(solve.seed), encode(solve.outputs),
                 solve.seconds})
          .step();
    }
    database_.execute("COMMIT");
  } catch (...) {
    const std::scoped_lock queue_lock(queue_mutex_);
    failure_ = std::current_exception();
    throw;
  }
}

void EvaluationLog::write_in_batches(const std::stop_token& stop) try {
  while (!stop.stop_requested()) {
    std::unique_lock lock(queue_mutex_);
    queued_.wait(lock, stop, [this] { return !queue_.empty(); });
    queued_.wait_for(lock, stop, batch_interval, [] { return false; });
    lock.unlock();
    flush();
  }
  flush();
} catch (...) {  // NOLINT(bugprone-empty-catch): flush has kept the failure for check_health.
}

}  // namespace shoal::store
