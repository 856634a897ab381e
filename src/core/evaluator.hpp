#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <variant>

#include "core/model.hpp"

namespace shoal {

using Clock = std::chrono::steady_clock;
using TimePoint = Clock::time_point;

inline double seconds(Clock::duration duration) {
  return std::chrono::duration<double>(duration).count();
}

/// One operation of one model at one point.
struct Request {
  std::string model;
  Vectors inputs;
  Json config = Json::Object{};
  Operation operation = Operation::evaluate;
  Derivative derivative;
  std::uint64_t seed = 0;  ///< For models that draw random numbers.
  int priority = 0;        ///< Higher goes first; equals go in the order they came.
};

/// The model ran and refused or failed. The same request would fail again.
struct ModelError {
  std::string type;  ///< As in UM-Bridge: InvalidInput, ModelNotFound, ...
  std::string message;
};

/// No answer came, even after the evaluator's own retries. It says nothing about the point.
struct WorkerLost {
  std::string message;
};

struct Outcome {
  std::variant<Vectors, ModelError, WorkerLost> result;  ///< A derivative is a list of one vector.
  std::size_t worker = 0;                                ///< The slot that did the work, from 0.
  TimePoint started;
  TimePoint finished;
  bool reused = false;  ///< Taken from a log: of the worker and the times, only the duration holds.
};

struct ModelShape {
  Sizes inputs;
  Sizes outputs;
};

/// Runs requests asynchronously. All members are thread-safe. Destroying an evaluator drops the
/// work in progress, and no callback runs afterwards.
class Evaluator {
 public:
  using Ticket = std::uint64_t;
  using Callback = std::function<void(Outcome)>;

  virtual ~Evaluator() = default;

  /// Blocks until the sizes are known. Throws InputError if the model or its config is refused.
  virtual ModelShape shape(const std::string& model, const Json& config) = 0;
  /// How many requests can run at once.
  virtual std::size_t slots() const = 0;
  /// Calls `done` once, on any thread and perhaps before it returns. `done` must not block.
  virtual Ticket submit(Request request, Callback done) = 0;
  /// Drops a request that still waits, with its callback. One that has started runs to its end.
  virtual void cancel(Ticket ticket) = 0;
};

}  // namespace shoal
