#include "infer/audit.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "infer/correction.hpp"

namespace shoal::infer {
namespace {

/// In log density: how far below the envelope a hole begins, and how far off a stage may be in one.
constexpr double shallowest_hole = 3;
/// A stage that fails is taken for this far below the envelope.
constexpr double depth_of_failure = 8;

class Surveyor {
 public:
  Surveyor(const Target& target, const std::vector<State>& starts) : target_(target) {
    for (std::size_t stage = 0; stage <= target.top(); ++stage)
      heights_.push_back(typical_gap(starts, stage, 0));
  }

  /// How far a stage's own density lies below the envelope.
  double depth(const State& state, std::size_t stage) const {
    if (state.outputs[stage].empty()) return stage == target_.top() ? infinity : depth_of_failure;
    return target_.likeness(state.u) + heights_[stage] - target_.own_log_density(state, stage);
  }

  double deepest(const State& state) const {
    double most = -infinity;
    for (std::size_t stage = 0; stage < target_.top(); ++stage) most = std::max(most, depth(state, stage));
    return most;
  }

  /// Deep in a true hole the levels may differ by much, but the finest still has most of its depth.
  bool is_blind(const State& state, std::size_t stage) const {
    const double coarse = depth(state, stage);
    const double fine = depth(state, target_.top());
    // Farther out, a correction's errors are larger, and less is at stake.
    const double leeway =
        target_.envelope_at(state.u).distance_squared(state.u) / static_cast<double>(state.u.size());
    return coarse - fine > shallowest_hole + leeway && fine < coarse / 2;
  }

 private:
  const Target& target_;
  Vector heights_;  // Of each stage above the first.
};

/// Moves up to `count` holes into `probes`, spread over the best third by the score.
void pick(std::vector<State>& holes, std::size_t count, const Envelope& envelope, const auto& score,
          std::vector<State>& probes) {
  std::ranges::stable_sort(holes, std::greater<>{}, score);
  Vectors best(std::min(holes.size(), std::max(count, holes.size() / 3)));
  for (std::size_t i = 0; i < best.size(); ++i) best[i] = holes[i].u;
  Vectors taken(probes.size());
  std::ranges::transform(probes, taken.begin(), &State::u);
  for (const std::size_t index : spread_out(best, taken, count, envelope.spread()))
    probes.push_back(holes[index]);
}

}  // namespace

Sizes blind_stages(const Target& target, const std::vector<State>& starts, Workshop& shop) {
  const Envelope& envelope = target.envelope;
  const bool cheap = std::all_of(target.stages.begin(), target.stages.end() - 1, [&](const Stage& stage) {
    return shop.problem.levels[stage.level].is_cheap();
  });
  const StreamKey key = shop.fresh_key();
  RandomStream random("audit", key);
  Vectors points(cheap ? 1000 : 200);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Envelope& around = target.modes.empty() ? envelope : target.modes[i % target.modes.size()].envelope;
    around.spread().draw(around.centre(), random, points[i], std::sqrt(outreach(shop.problem.prior)));
  }
  std::vector<State> holes = placed(target, points);
  for (std::size_t stage = 0; stage < target.top(); ++stage)
    solve_stage(target, stage, holes, key, shop.solves);

  const Surveyor surveyor(target, starts);
  std::erase_if(holes, [&](const State& state) { return surveyor.deepest(state) < shallowest_hole; });
  // The nearest holes could hide the most, and the steepest are the least natural.
  const auto nearness = [&](const State& state) {
    return 1 / (1 + target.envelope_at(state.u).distance_squared(state.u));
  };
  const auto steepness = [&](const State& state) { return surveyor.deepest(state) * nearness(state); };
  std::vector<State> probes;
  pick(holes, shop.plan.probes / 2, envelope, steepness, probes);
  pick(holes, shop.plan.probes / 2, envelope, nearness, probes);
  solve_stage(target, target.top(), probes, key, shop.solves);

  Sizes found;
  for (std::size_t stage = target.top(); stage-- > 0;) {
    const auto blind =
        std::ranges::find_if(probes, [&](const State& probe) { return surveyor.is_blind(probe, stage); });
    if (blind == probes.end()) continue;
    found.push_back(stage);
    shop.notes.push_back(
        fmt::format("Level {} rules out points that the finest level does not, such as [{:.6g}]. {}",
                    target.stages[stage].level, fmt::join(blind->x, ", "),
                    stage > 0 ? "It was skipped." : "The chains went there regardless, which costs solves."));
  }
  return found;
}

}  // namespace shoal::infer
