#include "infer/trajectory.hpp"

#include <algorithm>
#include <cmath>

#include "core/portable_math.hpp"

namespace shoal::infer {
namespace {

constexpr double runaway_energy = 1000;

/// Whether both ends of a run of points, whose momenta add up to `a` plus `b`, still move apart.
bool spreads(const Vector& first, const Vector& last, const Vector& a, const Vector& b) {
  return dot(first, a) + dot(first, b) > 0 && dot(last, a) + dot(last, b) > 0;
}

}  // namespace

Trajectory::Trajectory(const State& start, const Covariance& step, std::size_t max_depth, RandomStream random)
    : step_(&step), max_depth_(max_depth), random_(random) {
  Vector momentum(start.u.size());
  for (double& entry : momentum) entry = random_.normal();
  first_log_weight_ = start.log_densities[0] - 0.5 * dot(momentum, momentum);
  growing_ = resting_ = {start.u, momentum, force_at(start)};
  whole_ = {.first = momentum, .last = momentum, .sum = momentum, .choice = start};
  turn_at_random();
}

Vector Trajectory::force_at(const State& state) const {
  Vector force = state.gradient;
  step_->colour_transposed(force);
  return force;
}

void Trajectory::turn_at_random() {
  if (random_.below(2) == 0) return;
  direction_ = -direction_;
  std::swap(growing_, resting_);
  std::swap(whole_.first, whole_.last);
}

void Trajectory::leapfrog(Vector& u) {
  add_multiple(direction_ / 2, growing_.force, growing_.momentum);
  u = growing_.momentum;
  step_->colour(u);
  add_multiple(direction_, u, growing_.u);
  u = growing_.u;
}

/// Returns false if the joined span has turned back, as a whole or across the joint.
bool Trajectory::append(Span& span, Span next, bool favour_next) {
  const bool goes_on = spreads(span.first, next.last, span.sum, next.sum) &&
                       spreads(span.first, next.first, span.sum, next.first) &&
                       spreads(span.last, next.last, span.last, next.sum);
  const double log_weight = std::max(span.log_weight, next.log_weight) +
                            portable::log1p(portable::exp(-std::abs(span.log_weight - next.log_weight)));
  if (portable::log(random_.uniform()) < next.log_weight - (favour_next ? span.log_weight : log_weight)) {
    span.choice = std::move(next.choice);
  }
  span.log_weight = log_weight;
  span.last = std::move(next.last);
  add_multiple(1, next.sum, span.sum);
  ++span.depth;
  return goes_on;
}

void Trajectory::arrive(const State& state, bool has_density) {
  ++length_;
  done_ = true;
  if (!has_density) return;
  Vector& momentum = growing_.momentum;
  growing_.force = force_at(state);
  add_multiple(direction_ / 2, growing_.force, momentum);
  const double log_weight = state.log_densities[0] - 0.5 * dot(momentum, momentum) - first_log_weight_;
  if (!(log_weight > -runaway_energy)) {
    diverged_ = true;
    return;
  }
  acceptances_ += portable::exp(std::min(log_weight, 0.0));

  Span piece{.first = momentum, .last = momentum, .sum = momentum, .log_weight = log_weight, .choice = state};
  while (!pieces_.empty() && pieces_.back().depth == piece.depth) {
    // A doubling that turns within itself is dropped whole: from its points, the start is out of reach.
    if (!append(pieces_.back(), std::move(piece), false)) return;
    piece = std::move(pieces_.back());
    pieces_.pop_back();
  }
  if (piece.depth < whole_.depth) {
    pieces_.push_back(std::move(piece));
  } else {
    if (!append(whole_, std::move(piece), true) || whole_.depth == max_depth_) return;
    turn_at_random();
  }
  done_ = false;
}

}  // namespace shoal::infer
