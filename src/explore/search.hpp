#pragma once

#include "explore/bayesian.hpp"
#include "explore/evolution.hpp"
#include "explore/statistics.hpp"
#include "surrogate/sobol.hpp"

namespace shoal::explore {

enum class Optimiser : std::uint8_t { automatic, bayesian, evolution };
inline constexpr std::array<std::string_view, 3> optimiser_names{"auto", "bayesian", "evolution"};

struct SearchOptions {
  static constexpr std::size_t max_budget = 1'000'000;
  static constexpr std::size_t max_dimensions = 1000;

  std::size_t dimensions = 0;
  std::uint64_t seed = 0;
  Optimiser optimiser = Optimiser::automatic;
  std::optional<std::size_t> budget;  ///< Solves to spend. Without it, the search ends when it stalls.
  std::optional<double> target;       ///< A value that is good enough, from a model without noise.
  std::optional<double> tolerance;    ///< A gain that is too small to seek.
  std::optional<bool> is_noisy;       ///< Without it, a few solves find out.

  /// Throws InputError if there are too many dimensions.
  void check() const;
};

enum class Ending : std::uint8_t {
  none,
  budget,
  target,
  stall,
  limit,  ///< The default budget is spent, and the values were still falling or never came.
};
inline constexpr std::array<std::string_view, 5> ending_names{"", "budget", "target", "stall", "limit"};

struct Best {
  const Trial* trial;  ///< With noise, the first that confirmed its point.
  Estimate value;      ///< Without noise, it has no error.
  std::size_t confirmations = 0;
};

/// Seeks the least value on the unit cube, by ask and tell, with any number of solves running. It chooses
/// the method, learns whether the model is noisy, and knows when to stop. To resume a search, tell a new one
/// the finished trials in the order of their indices.
class Search {
 public:
  explicit Search(const SearchOptions& options);

  /// The next solve, given how many can run at once. Nothing if no more are wanted unless a running one
  /// changes that.
  std::optional<Trial> ask(std::size_t slots);
  void tell(Trial trial);
  /// Counts a trial as running that was asked for before the search resumed.
  void adopt(const Trial& trial);

  const Trials& trials() const { return done_; }
  std::size_t running() const { return running_.size(); }
  /// `automatic` until the first solves have shown their cost.
  Optimiser optimiser() const { return optimiser_; }
  bool is_noisy() const { return options_.is_noisy.value_or(has_shown_noise_); }
  /// 0 if the search is to end when it stalls.
  std::size_t planned_solves() const { return options_.budget || is_noisy() ? most_solves() : 0; }
  Ending ending() const;
  /// Whether the latest solves have gained no more than the tolerance.
  bool has_stalled() const;
  /// Nothing if every solve failed. A noisy model's is its luckiest draw until a solve has confirmed a point.
  std::optional<Best> best() const;

 private:
  /// The budget, or its default.
  std::size_t most_solves() const;
  std::size_t design_size() const;
  double spread() const;
  double tolerance() const;
  Situation situation() const;
  void choose_optimiser();
  std::optional<Vector> point_to_check();
  bool shows_noise(const Trial& check) const;
  Trial propose();

  SearchOptions options_;
  surrogate::SobolSequence design_;
  Optimiser optimiser_;
  Bayesian bayesian_;
  Evolution evolution_;
  Trials done_;
  Trials running_;
  std::size_t next_index_ = 0;
  std::size_t slots_ = 1;
  std::optional<std::size_t> least_;       // Its place in done_.
  std::map<std::size_t, double> records_;  // By index: each value that is below all before it.
  std::map<std::size_t, double> first_values_;
  std::size_t next_check_ = 0;  // An index.
  bool has_shown_noise_ = false;
  std::optional<Vector> chosen_;  // The point that is being confirmed.
};

}  // namespace shoal::explore
