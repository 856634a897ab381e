#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "core/vectors.hpp"

namespace shoal::explore {

/// One solve. Methods work on the unit cube, whose coordinates are the quantiles of the parameters.
struct Question {
  Vector unit;
  std::uint64_t seed = 0;
  std::string role;  ///< What it is for.
};

/// Questions for one level, made on demand. `ask` gives the same question for the same number.
struct Batch {
  std::size_t level = 0;
  std::size_t count = 0;
  std::function<Question(std::size_t)> ask;
};

struct Answers {
  Vectors values;  ///< By output, then by question. NaN where a solve failed.
  Vector seconds;
};

/// A model as the methods that know their questions in advance see it.
class Solver {
 public:
  /// All answers are held in memory.
  static constexpr std::size_t max_solves = 10'000'000;
  static constexpr std::size_t max_numbers = 100'000'000;

  virtual ~Solver() = default;

  virtual std::size_t dimensions() const = 0;
  virtual std::size_t outputs() const = 0;
  /// Answers all the batches side by side.
  virtual std::vector<Answers> solve(const std::string& phase, const std::vector<Batch>& batches) = 0;
  /// The point on the scales on which the model is likely to vary evenly.
  virtual Vector even_scales(Vector unit) const { return unit; }
  /// Names work that needs no solves.
  virtual void announce(const std::string& /*phase*/) {}

  std::size_t most_solves() const;
  /// Throws InputError if that is more than can be held.
  void check_room(std::size_t solves) const;
};

/// Solves the batch, and its questions 0, `stride`, 2 `stride`, ... once more with other seeds, which shows
/// whether the model is random.
struct RepeatedAnswers {
  Vectors values;
  Vectors repeats;  ///< By output. Empty for an output that gave the same again, up to round-off.
};

/// The first `probes` of those questions are repeated; if an output differs, the first `all` are.
RepeatedAnswers solve_with_repeats(Solver& solver, const Batch& batch, std::size_t stride, std::size_t probes,
                                   std::size_t all);

}  // namespace shoal::explore
