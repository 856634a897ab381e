#pragma once

#include <map>

#include "infer/problem.hpp"
#include "infer/progress.hpp"

namespace shoal::infer {

/// What one solve gave: all its outputs in one vector, or none if it failed.
struct Answer {
  std::optional<Vector> outputs;
  std::optional<std::string> error;  ///< Set if the model failed outright, rather than with NaN.
};

/// The sampler's one way to the models. It turns callbacks into a queue that one thread reads,
/// keeps the tally, and reports progress while it waits.
class Solves {
 public:
  Solves(const Problem& problem, Observer& observer);
  Solves(const Solves&) = delete;
  Solves& operator=(const Solves&) = delete;
  ~Solves();

  /// Gives a surrogate level its trained model.
  void install(std::size_t level, std::shared_ptr<const Model> model);
  bool is_direct(std::size_t level) const { return direct_[level] != nullptr; }
  Answer call(std::size_t level, const Vector& x);

  /// Starts a solve on a level that is not direct. No two that are under way may share a tag.
  void submit(std::size_t tag, std::size_t level, const Vector& x, std::uint64_t seed);
  /// The next finished solve and its tag. Throws if its worker was lost for good.
  std::pair<std::size_t, Answer> wait();

  /// Solves all the points side by side, on any kind of level. Each adds 1 to the phase's work done.
  std::vector<Answer> solve_all(std::size_t level, const Vectors& points, RandomStream seeds);

  Progress& progress() { return progress_; }
  void begin_phase(std::string name, std::size_t total);
  /// Reports progress if that is due, and throws if the user has interrupted.
  void tick();

 private:
  struct Inbox;
  struct Pending {
    std::size_t level;
    Evaluator::Ticket ticket;
    Vector x;
  };

  Answer tally(std::size_t level, const Vector& x, Answer answer);

  const Problem& problem_;
  Observer& observer_;
  std::vector<std::shared_ptr<const Model>> direct_;
  std::vector<Sizes> input_sizes_;
  Vectors direct_inputs_{1};
  std::shared_ptr<Inbox> inbox_;  // Shared with callbacks, which may outlive this object.
  std::map<std::size_t, Pending> pending_;
  Progress progress_;
  TimePoint next_report_;
};

}  // namespace shoal::infer
