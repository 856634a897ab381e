#include "infer/chain.hpp"

#include <cmath>

#include "core/portable_math.hpp"

namespace shoal::infer {
namespace {

constexpr std::size_t max_doublings = 10;

}  // namespace

Chain::Chain(const Target& target, const Proposal& proposal, const State& start, StreamKey key)
    : target_(&target),
      proposal_(&proposal),
      key_(key),
      frames_(target.stages.size(), Frame{start}),
      candidate_(start) {
  begin_subchains(target.top());
}

StreamKey Chain::key(std::size_t stage) const {
  StreamKey result = key_;
  result.level = static_cast<std::uint32_t>(stage);
  result.step = frames_[stage].step;
  return result;
}

std::uint64_t Chain::seed() const {
  return RandomStream("solve", key(stage_)).bits() + (trajectory_ ? trajectory_->length() + 1 : 0);
}

/// Every subchain below starts from this stage's state, whatever became of its last offer. Which of
/// its states it will offer is drawn evenly, before it sees any.
void Chain::begin_subchains(std::size_t stage) {
  for (; stage > 0; --stage) {
    Frame& below = frames_[stage - 1];
    below.state = frames_[stage].state;
    below.taken = 0;
    below.offer_after = 1 + RandomStream("offer", key(stage)).below(target_->stages[stage - 1].subchain);
  }
  stage_ = 0;
}

void Chain::restart_at(const State& state) {
  frames_.back().state = state;
  begin_subchains(target_->top());
}

bool Chain::ask() {
  if (phase_ == Phase::between_steps) propose();
  return phase_ != Phase::decided;
}

void Chain::propose() {
  RandomStream random("step", key(stage_));
  log_uniform_ = portable::log(random.uniform());
  const State& here = frames_[stage_].state;
  phase_ = Phase::needs_outputs;
  if (stage_ > 0) {
    std::swap(candidate_, frames_[stage_ - 1].offer);
  } else if (move_ = proposal_->choose(random); move_ == Move::trajectory) {
    if (!here.gradient.empty()) return begin_trajectory();
    candidate_ = here;
    return ask_gradient();
  } else {
    log_hastings_ = proposal_->draw(move_, target_->problem->prior, here.u, random, candidate_.u);
    if (!target_->place(candidate_)) return decide(0, false);
  }
  if (candidate_.u == here.u) decide(0, false);  // A repeat counts as a step, but needs no solve.
}

Question Chain::question() const {
  return {target_->stages[stage_].level, candidate_.x,
          phase_ == Phase::needs_gradient ? &sensitivity_->by_outputs : nullptr};
}

/// Whatever made the proposal has already favoured it, so that preference is divided out: above the
/// first stage, it is the coarser stage's density (Christen and Fox, 2005).
double Chain::log_ratio() const {
  const auto gain = [&](std::size_t stage) {
    return candidate_.log_densities[stage] - frames_[stage_].state.log_densities[stage];
  };
  return gain(stage_) + (stage_ > 0 ? -gain(stage_ - 1) : log_hastings_);
}

double Chain::expected_log_ratio() const {
  if (stage_ > 0 || proposal_->envelope.empty()) return 0;
  const auto height = [&](const Vector& u) {
    const Envelope& envelope = proposal_->envelope_at(u);
    return envelope.log_density(envelope.centre()) - 0.5 * envelope.distance_squared(u);
  };
  return log_hastings_ + height(candidate_.u) - height(state().u);
}

void Chain::tell(std::optional<Vector> answer) {
  if (phase_ == Phase::needs_gradient) return take_gradient(std::move(answer));
  target_->enter(candidate_, stage_, std::move(answer));
  if (!trajectory_) {
    const double ratio = log_ratio();
    decide(ratio >= 0 ? 1 : ratio > -infinity ? portable::exp(ratio) : 0, log_uniform_ < ratio);
  } else if (candidate_.log_densities[0] > -infinity) {
    ask_gradient();
  } else {
    trajectory_->arrive(candidate_, false);
    follow_trajectory();
  }
}

void Chain::ask_gradient() {
  phase_ = Phase::needs_gradient;
  sensitivity_ = target_->sensitivity(candidate_);
  if (!sensitivity_) take_gradient(std::nullopt);
}

void Chain::take_gradient(std::optional<Vector> by_parameters) {
  target_->differentiate(candidate_, sensitivity_, std::move(by_parameters));
  if (!trajectory_) {
    frames_[0].state.gradient = candidate_.gradient;
    return begin_trajectory();
  }
  trajectory_->arrive(candidate_, true);
  follow_trajectory();
}

void Chain::begin_trajectory() {
  trajectory_.emplace(frames_[0].state, proposal_->step_at(frames_[0].state.u),
                      proposal_->kernel == Kernel::nuts ? max_doublings : 1,
                      RandomStream("trajectory", key(0)));
  follow_trajectory();
}

void Chain::follow_trajectory() {
  if (!trajectory_->is_done()) {
    trajectory_->leapfrog(candidate_.u);
    phase_ = Phase::needs_outputs;
    if (target_->place(candidate_)) return;
    trajectory_->arrive(candidate_, false);
  }
  candidate_ = trajectory_->choice();
  const Vector& start = frames_[0].state.u;
  // The way back from another mode would be taken with another step.
  const bool reversible = &proposal_->step_at(candidate_.u) == &proposal_->step_at(start);
  decide(trajectory_->acceptance(), reversible && candidate_.u != start);
}

void Chain::decide(double chance, bool moved) {
  phase_ = Phase::decided;
  chance_ = chance;
  moved_ = moved;
}

Step Chain::step() const {
  return {stage_,
          frames_[stage_].state,
          candidate_,
          chance_,
          moved_,
          move_,
          trajectory_ && trajectory_->diverged()};
}

bool Chain::take_step() {
  Frame& frame = frames_[stage_];
  if (moved_) std::swap(frame.state, candidate_);
  ++frame.step;
  phase_ = Phase::between_steps;
  trajectory_.reset();

  const bool finest = is_on_top();
  if (!finest && ++frame.taken == frame.offer_after) frame.offer = frame.state;
  // A subchain runs on past its offer, or the mean of its states would not be the offer's expectation.
  if (finest || frame.taken < target_->stages[stage_].subchain) {
    begin_subchains(stage_);
  } else {
    ++stage_;
  }
  return finest;
}

}  // namespace shoal::infer
