#include "infer/estimator.hpp"

#include <algorithm>
#include <cmath>

namespace shoal::infer {
namespace {

constexpr std::size_t max_stored_numbers = 4'000'000;

std::size_t quantities(const Target& target) {
  return target.problem->prior.size() + target.problem->likelihood.outputs();
}

}  // namespace

BatchMeans::BatchMeans(std::size_t series, std::size_t chains)
    : capacity_(2 * std::clamp<std::size_t>(max_stored_numbers / (2 * series * chains), 8, 256)),
      chains_(chains) {}

void BatchMeans::add(std::size_t chain, const Vector& values) {
  auto& [sums, length, count] = chains_[chain];
  if (count == capacity_ * length) {
    for (std::size_t i = 0; i < capacity_ / 2; ++i) {
      add_multiple(1, sums[2 * i], sums[2 * i + 1]);
      sums[i] = std::move(sums[2 * i + 1]);
    }
    sums.resize(capacity_ / 2);
    length *= 2;
  }
  if (count++ % length == 0) sums.emplace_back(values.size());
  add_multiple(1, values, sums.back());
}

Estimate BatchMeans::estimate(std::size_t series) const {
  const std::size_t length = chains_.front().length;
  const std::size_t count = chains_.front().count;
  double total = 0;
  Vectors means;
  for (const Batches& chain : chains_) {
    Vector& complete = means.emplace_back();
    for (const Vector& sums : chain.sums) {
      total += sums[series];
      if (complete.size() < count / length) complete.push_back(sums[series] / static_cast<double>(length));
    }
  }
  const double share_in_complete = static_cast<double>(count - count % length) / static_cast<double>(count);
  return {total / static_cast<double>(count * chains_.size()),
          standard_error(means) * std::sqrt(share_in_complete)};
}

Estimator::Estimator(const Target& target, std::size_t chains)
    : target_(target),
      weights_(target.stages.size(), 1),
      totals_(chains, Vector(quantities(target))),
      plain_(quantities(target), chains),
      multilevel_(quantities(target), chains) {
  for (std::size_t stage = target.top(); stage-- > 0;) {
    weights_[stage] = weights_[stage + 1] / static_cast<double>(target.stages[stage].subchain);
  }
}

/// Any fixed function of the point may be a coarser stage's outputs. Where it failed, the data serve.
void Estimator::add_term(double weight, const State& state, std::size_t stage, Vector& total) const {
  const Vector& outputs = state.outputs[stage];
  add_multiple(weight, state.x, total);
  add_multiple(weight, outputs.empty() ? target_.problem->likelihood.observed() : outputs,
               std::span(total).subspan(state.x.size()));
}

void Estimator::add(std::size_t chain, const Step& step) {
  Vector& total = totals_[chain];
  const std::size_t stage = step.stage;
  // It is the proposal that the stage below averages to, whether it was accepted or not.
  if (stage > 0) add_term(-weights_[stage], step.proposal, stage - 1, total);
  if (stage < target_.top()) return add_term(weights_[stage], step.state(), stage, total);

  if (stage > 0) {
    // Both outcomes, weighed by their chances, have the state's expectation with less variance.
    if (step.chance > 0) add_term(step.chance, step.proposal, stage, total);
    add_term(1 - step.chance, step.from, stage, total);
    multilevel_.add(chain, total);
    std::ranges::fill(total, 0);
  }
  add_term(1, step.state(), stage, total);
  plain_.add(chain, total);
  std::ranges::fill(total, 0);
}

}  // namespace shoal::infer
