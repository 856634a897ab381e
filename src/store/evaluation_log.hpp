#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>

#include "core/vectors.hpp"
#include "store/database.hpp"

namespace shoal::store {

struct LoggedSolve {
  Vectors inputs;
  std::uint64_t seed = 0;
  Vectors outputs;
  double seconds = 0;
};

struct LoggedVersion {
  std::int64_t id;
  std::string identity;
  std::size_t solves;
};

/// Every finished solve of a study, on disk. Nothing is ever removed from it. All members are
/// thread-safe.
class EvaluationLog {
 public:
  using ModelId = std::int64_t;

  explicit EvaluationLog(const std::filesystem::path& file);

  /// Latest first.
  std::vector<LoggedVersion> models();
  /// Gives the model this identity, and makes it the only one that has it.
  void relabel(ModelId model, std::string_view identity);
  /// The identity is a JSON object.
  ModelId add_model(std::string_view identity);
  /// Oldest first.
  std::vector<LoggedSolve> solves(ModelId model);

  /// Never waits for the disk. The solve is durable within about 50 ms, or once `flush` returns or
  /// the log is destroyed.
  void append(ModelId model, LoggedSolve solve);
  void flush();
  /// Throws if writing has failed, so that a study does not go on paying for solves that it cannot keep.
  void check_health();

 private:
  void write_in_batches(const std::stop_token& stop);

  std::mutex database_mutex_;
  Database database_;
  std::mutex queue_mutex_;
  std::condition_variable_any queued_;
  std::vector<std::pair<ModelId, LoggedSolve>> queue_;
  std::exception_ptr failure_;
  std::jthread writer_;
};

}  // namespace shoal::store
