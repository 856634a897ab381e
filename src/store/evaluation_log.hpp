#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>

#include "core/evaluator.hpp"
#include "store/database.hpp"

namespace shoal::store {

struct LoggedSolve {
  Vectors inputs;
  std::uint64_t seed = 0;
  Vectors outputs;
  double seconds = 0;
  std::string derivative;           ///< Which one was asked for, as JSON. Empty for the model's value.
  std::optional<ModelError> error;  ///< In place of outputs.
};

struct LoggedVersion {
  std::int64_t id;
  std::string identity;
  std::size_t solves;
  std::string surroundings;  ///< Empty until it is set.
};

/// Every finished solve of a study, on disk. No output is ever removed from it. All members are
/// thread-safe.
class EvaluationLog {
 public:
  using ModelId = std::int64_t;

  explicit EvaluationLog(const std::filesystem::path& file);

  /// The method of the study that the log belongs to. A log with no solves goes to this one.
  std::string claim(std::string_view method);

  /// Latest first.
  std::vector<LoggedVersion> models();
  /// Gives the model this identity, and makes it the only one that has it.
  void relabel(ModelId model, std::string_view identity);
  /// The identity is a JSON object.
  ModelId add_model(std::string_view identity);
  void set_surroundings(ModelId model, std::string_view surroundings);
  /// The values, oldest first, and then the derivatives and errors. An error counts only if the model has
  /// given a value since: until then its cause may be an outage, and it is forgotten at the next opening.
  std::vector<LoggedSolve> solves(ModelId model);

  /// Once this returns, the solve survives the death of the process, and within about 50 ms a power cut.
  /// It seldom waits for the disk, and never throws.
  void append(ModelId model, const LoggedSolve& solve);
  /// Throws if writing has failed, so that a study does not go on paying for solves that it cannot keep.
  void check_health();

 private:
  void sync_now_and_then(const std::stop_token& stop);

  std::mutex mutex_;
  Database database_;
  std::filesystem::path write_ahead_log_;
  std::condition_variable_any appended_;
  bool is_synced_ = true;
  std::exception_ptr failure_;
  std::jthread syncer_;
};

}  // namespace shoal::store
