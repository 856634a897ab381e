#include "infer/chain.hpp"

#include <cmath>

namespace shoal::infer {

Chain::Chain(const Target& target, const Proposal& proposal, const State& start, StreamKey key)
    : target_(&target),
      proposal_(&proposal),
      key_(key),
      frames_(target.stages.size(), Frame{start}),
      candidate_(start) {
  clear_records(0);
  begin_step(target.top());
}

void Chain::clear_records(std::size_t capacity) {
  records_.assign(frames_.size(), StageRecord(std::max<std::size_t>(capacity, 2)));
}

StreamKey Chain::key(std::size_t stage) const {
  StreamKey result = key_;
  result.level = static_cast<std::uint32_t>(stage);
  result.step = frames_[stage].step;
  return result;
}

std::uint64_t Chain::seed() const {
  return RandomStream("solve", key(stage_)).bits();
}

/// Every subchain below starts from this stage's state, whatever became of its last proposal, and
/// has its length drawn before it sees any state.
void Chain::begin_step(std::size_t stage) {
  for (; stage > 0; --stage) {
    Frame& below = frames_[stage - 1];
    below.state = frames_[stage].state;
    below.steps_left =
        1 + RandomStream("subchain length", key(stage)).below(target_->stages[stage - 1].subchain);
  }
  stage_ = 0;
}

std::optional<Chain::Question> Chain::ask() {
  while (stage_ <= target_->top()) {
    if (propose()) return Question{target_->stages[stage_].level, candidate_.x};
    end_step(false);
  }
  begin_step(target_->top());
  return std::nullopt;
}

/// Returns false if the step is a repeat that needs no solve.
bool Chain::propose() {
  RandomStream random("step", key(stage_));
  log_uniform_ = std::log(random.uniform());
  const Vector& here = frames_[stage_].state.x;
  from_prior_ = stage_ == 0 && random.uniform() < proposal_->share_from_prior;
  if (stage_ > 0) {
    candidate_ = frames_[stage_ - 1].state;
    return candidate_.x != here;
  }
  if (from_prior_) {
    candidate_.x = target_->prior->draw(random);
  } else {
    proposal_->step.draw(here, random, candidate_.x);
  }
  candidate_.outputs.clear();
  candidate_.log_prior = target_->prior->log_density(candidate_.x);
  return candidate_.log_prior > -infinity && candidate_.x != here;
}

/// Whatever made the proposal has already favoured it, so that preference is divided out: the
/// coarser stage's density (Christen and Fox, 2005), or the prior's.
double Chain::log_acceptance_ratio() const {
  const State& current = frames_[stage_].state;
  const auto gain = [&](std::size_t stage) {
    return candidate_.log_densities[stage] - current.log_densities[stage];
  };
  if (stage_ > 0) return gain(stage_) - gain(stage_ - 1);
  return gain(0) - (from_prior_ ? candidate_.log_prior - current.log_prior : 0);
}

void Chain::tell(std::optional<Vector> outputs) {
  target_->weigh(candidate_, stage_, std::move(outputs));
  const bool accepted = log_uniform_ < log_acceptance_ratio();
  if (accepted) std::swap(frames_[stage_].state, candidate_);
  end_step(accepted);
}

void Chain::end_step(bool moved) {
  Frame& frame = frames_[stage_];
  StageRecord& record = records_[stage_];
  ++frame.step;
  ++record.steps;
  record.moves += moved;
  if (stage_ == 0 && !from_prior_) {
    ++record.walks;
    record.walk_moves += moved;
  }
  record.states.add(frame.state);

  if (stage_ == target_->top()) steps_since_move_ = moved ? 0 : steps_since_move_ + 1;
  if (stage_ < target_->top() && --frame.steps_left > 0) {
    begin_step(stage_);
  } else {
    ++stage_;
  }
}

}  // namespace shoal::infer
