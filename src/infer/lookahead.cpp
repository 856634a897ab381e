#include "infer/lookahead.hpp"

#include <algorithm>

namespace shoal::infer {
namespace {

/// A solve that is less likely than this to be used is not worth its electricity.
constexpr double least_likelihood = 0.1;
/// Quicker solves gain nothing from it.
constexpr double least_seconds = 1e-3;
constexpr std::size_t remembered_surprises = 256;

}  // namespace

Lookahead::Lookahead(const Target& target, const std::vector<Chain>& chains, Solves& solves)
    : chains_(chains),
      solves_(solves),
      level_(target.stages.back().level),
      roots_(chains.size()),
      made_(chains.size()) {}

std::shared_ptr<const Solve> Lookahead::made_for(std::size_t chain, const Chain& asker) const {
  for (auto [entry, end] = made_[chain].equal_range(asker.seed()); entry != end; ++entry) {
    if (entry->second.solve->answers(asker.question())) return entry->second.solve;
  }
  return nullptr;
}

std::shared_ptr<const Solve> Lookahead::start(std::size_t chain, const Chain& asker, bool ahead) {
  auto solve = solves_.start(asker.question(), asker.seed(), ahead);
  made_[chain].emplace(asker.seed(), Made{asker.finest_steps(), solve});
  return solve;
}

std::shared_ptr<const Solve> Lookahead::solve_for(std::size_t chain) {
  auto solve = made_for(chain, chains_[chain]);
  return solve ? solve : start(chain, chains_[chain], false);
}

void Lookahead::learn(double surprise) {
  surprises_.push_back(surprise);
  if (surprises_.size() > remembered_surprises) surprises_.pop_front();
}

void Lookahead::follow(std::size_t chain, bool moved) {
  std::unique_ptr<Branch>& root = roots_[chain];
  if (root) root = std::unique_ptr(std::move(root->next[moved]));
  if (root && root->origin != chains_[chain].state().u) root.reset();
  std::erase_if(made_[chain],
                [&](const auto& entry) { return entry.second.step < chains_[chain].finest_steps(); });
}

/// The step's uniform number is known before its solve, so most outcomes are nearly certain.
double Lookahead::chance_of_acceptance(const Chain& scout) const {
  const double needed = scout.bar() - scout.expected_log_ratio();
  const auto enough = std::ranges::count_if(surprises_, [&](double surprise) { return surprise > needed; });
  return (static_cast<double>(enough) + (needed < 0 ? 0.9 : 0.3)) /
         static_cast<double>(surprises_.size() + 1);
}

void Lookahead::search(Branch& branch, std::size_t chain, double likelihood, std::uint64_t horizon,
                       Lead& best) const {
  if (likelihood <= best.likelihood) return;
  if (!branch.chance) {
    const bool waits = (branch.awaited && !branch.awaited->is_done()) ||
                       (branch.needs_slot_on && !solves_.has_idle_slot(*branch.needs_slot_on));
    if (!waits) best = {likelihood, chain, &branch};
    return;
  }
  if (branch.scout.finest_steps() + 1 >= horizon) return;
  for (const bool accepted : {true, false}) {
    const double share = likelihood * (accepted ? *branch.chance : 1 - *branch.chance);
    if (branch.next[accepted]) {
      search(*branch.next[accepted], chain, share, horizon, best);
    } else if (share > best.likelihood && solves_.has_idle_slot(level_)) {
      best = {share, chain, &branch, accepted};
    }
  }
}

/// Runs a scout until it must wait, or until its finest step can be guessed.
void Lookahead::pursue(Branch& branch, std::size_t chain) {
  Chain& scout = branch.scout;
  branch.needs_slot_on.reset();
  while (!branch.chance) {
    if (!scout.ask()) {
      if (scout.is_on_top()) {
        branch.chance = 0;
      } else {
        scout.take_step();
      }
      continue;
    }
    const std::size_t level = scout.question().level;
    if (solves_.is_direct(level)) {
      scout.tell(solves_.peek(scout.question()).outputs);
      continue;
    }
    branch.awaited = made_for(chain, scout);
    if (!branch.awaited && !solves_.has_idle_slot(level)) {
      branch.needs_slot_on = level;
      return;
    }
    if (!branch.awaited) branch.awaited = start(chain, scout, true);
    if (scout.is_on_top()) {
      branch.chance = chance_of_acceptance(scout);
    } else if (branch.awaited->is_done()) {
      scout.tell(branch.awaited->answer.outputs);
    } else {
      return;
    }
  }
}

bool Lookahead::work(std::uint64_t horizon) {
  if (solves_.slots(level_) <= chains_.size()) return false;
  if (solves_.progress().levels[level_].seconds_per_solve() < least_seconds) return false;

  Lead best{least_likelihood};
  for (std::size_t chain = 0; chain < chains_.size(); ++chain) {
    const Chain& real = chains_[chain];
    if (real.finest_steps() >= horizon) continue;
    if (!roots_[chain]) roots_[chain] = std::make_unique<Branch>(Branch{real, real.state().u});
    // One slow solve must not let the scouts of its chain run on without end.
    const std::uint64_t reach = real.finest_steps() + 4 * solves_.slots(level_);
    search(*roots_[chain], chain, 1, std::min(horizon, reach), best);
  }
  if (!best.branch) return false;

  Branch* branch = best.branch;
  if (best.fork) {
    auto& next = branch->next[*best.fork];
    next = std::make_unique<Branch>(Branch{branch->scout});
    next->scout.assume(*best.fork);
    next->scout.take_step();
    next->origin = next->scout.state().u;
    branch = next.get();
  }
  pursue(*branch, best.chain);
  return true;
}

}  // namespace shoal::infer
