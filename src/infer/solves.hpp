#pragma once

#include <map>

#include "infer/problem.hpp"
#include "infer/progress.hpp"

namespace shoal::infer {

/// A level's outputs at a point, or the gradient there of their weighted sum.
struct Question {
  std::size_t level;
  const Vector& x;  ///< All the parameters, of which the level's model may take only some.
  const Vector* weights = nullptr;
};

/// What one solve gave: all its outputs in one vector or a slope per parameter, or nothing if it failed.
struct Answer {
  std::optional<Vector> outputs;
  std::optional<std::string> error;  ///< Set if the model failed outright, rather than with NaN.
};

/// A question that has gone to an evaluator.
struct Solve {
  std::size_t level;
  Vector x;
  std::optional<Vector> weights;
  std::size_t open_requests = 0;  ///< A gradient takes one for each pair of input and output vectors.
  Vectors parts;  ///< What those gave. They are added up in a fixed order, so that the sum rounds alike.
  Answer answer;
  std::optional<std::string> lost;  ///< Why its worker never answered.

  bool is_done() const { return open_requests == 0; }
  bool answers(const Question& question) const;
};

/// The sampler's one way to the models. It turns callbacks into a queue that one thread reads,
/// keeps the tally, and reports progress while it waits.
class Solves {
 public:
  Solves(const Problem& problem, Observer& observer);
  Solves(const Solves&) = delete;
  Solves& operator=(const Solves&) = delete;
  ~Solves() { abandon(); }

  /// Gives a surrogate level its trained model.
  void install(std::size_t level, std::shared_ptr<const Model> model);
  bool is_direct(std::size_t level) const { return sources_[level].direct != nullptr; }
  /// Asks a direct level. `peek` leaves no trace in the tally.
  Answer call(const Question& question);
  Answer peek(const Question& question);

  /// Asks a level that is not direct. A solve made ahead gives way to all others.
  std::shared_ptr<const Solve> start(const Question& question, std::uint64_t seed, bool ahead = false);
  /// Takes in one outcome if there is one, and says whether there was.
  bool poll();
  void wait();
  /// Counts a solve that is done as used. Throws if its worker was lost for good.
  Answer use(const Solve& solve);
  /// Waits for the solve, and uses it.
  Answer finish(const Solve& solve);
  /// Gives up whatever is still under way.
  void abandon();

  std::size_t slots(std::size_t level) const;
  bool has_idle_slot(std::size_t level) const;

  /// Solves all the points side by side, on any kind of level. Each adds 1 to the phase's work done.
  std::vector<Answer> solve_all(std::size_t level, const Vectors& points, RandomStream seeds);

  Progress& progress() { return progress_; }
  Observer& observer() { return observer_; }
  void begin_phase(std::string name, std::size_t total);
  /// Reports progress if that is due, and throws if the user has interrupted.
  void tick();

 private:
  struct Inbox;
  struct Source {
    std::shared_ptr<const Model> direct;
    const Solved* solved = nullptr;
    ModelShape shape;
    Sizes indices;  // Of the parameters that it takes.
  };
  struct Pending {
    std::shared_ptr<Solve> solve;
    Evaluator::Ticket ticket = 0;
    std::size_t part = 0;  // Of a gradient, and the inputs that this part is for.
    std::size_t first_input = 0;
    std::size_t inputs = 0;
  };

  void submit(Request request, Pending pending);
  void take_in(const Pending& pending, Outcome outcome);
  void screen(bool is_gradient, Answer& answer) const;
  void count_failure(const Question& question, const Answer& answer);

  const Problem& problem_;
  Observer& observer_;
  std::vector<Source> sources_;
  Vectors direct_inputs_{1};
  std::shared_ptr<Inbox> inbox_;  // Shared with callbacks, which may outlive this object.
  std::map<std::uint64_t, Pending> pending_;
  std::uint64_t next_tag_ = 0;
  std::map<const Evaluator*, std::size_t> busy_;
  Progress progress_;
  TimePoint next_report_;
};

}  // namespace shoal::infer
