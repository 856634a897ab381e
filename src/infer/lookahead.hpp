#pragma once

#include <array>
#include <deque>
#include <unordered_map>

#include "infer/chain.hpp"

namespace shoal::infer {

/// Gives idle servers the solves that the chains are likeliest to ask for. Copies of each chain run
/// ahead, and fork at every finest step into one that accepts and one that rejects. They only start
/// solves: a chain makes all its own decisions, and takes an answer only to the very question it asks.
/// So nothing here, timings included, can change a draw.
class Lookahead {
 public:
  Lookahead(const Target& target, const std::vector<Chain>& chains, Solves& solves);

  /// The solve for a chain's open question, started now unless it was made ahead.
  std::shared_ptr<const Solve> solve_for(std::size_t chain);
  /// A chain's finest solve gave a log ratio this much above the expected one.
  void learn(double surprise);
  void follow(std::size_t chain, bool moved);

  /// Does the one most promising piece of work short of the finest step `horizon`, if a server is free for
  /// it.
  bool work(std::uint64_t horizon);

 private:
  /// One finest step that a chain may take.
  struct Branch {
    Chain scout;
    Vector origin;
    std::shared_ptr<const Solve> awaited;  // On a coarser level, where scouts make no guesses.
    std::optional<std::size_t> needs_slot_on;
    std::optional<double> chance;  // Of acceptance, once the step's own solves are all started.
    std::array<std::unique_ptr<Branch>, 2> next;  // After a rejection, and after an acceptance.
  };
  struct Lead {
    double likelihood;
    std::size_t chain = 0;
    Branch* branch = nullptr;
    std::optional<bool> fork;  // The outcome after which to open a new branch.
  };
  struct Made {
    std::uint64_t step;
    std::shared_ptr<const Solve> solve;
  };

  std::shared_ptr<const Solve> made_for(std::size_t chain, const Chain& asker) const;
  void search(Branch& branch, std::size_t chain, double likelihood, std::uint64_t horizon, Lead& best) const;
  void pursue(Branch& branch, std::size_t chain);
  double chance_of_acceptance(const Chain& scout) const;
  std::shared_ptr<const Solve> start(std::size_t chain, const Chain& asker, bool ahead);

  const std::vector<Chain>& chains_;
  Solves& solves_;
  std::size_t level_;
  std::vector<std::unique_ptr<Branch>> roots_;
  std::vector<std::unordered_multimap<std::uint64_t, Made>> made_;  // Per chain, by seed.
  std::deque<double> surprises_;
};

}  // namespace shoal::infer
