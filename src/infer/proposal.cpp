#include "infer/proposal.hpp"

#include <algorithm>
#include <cmath>

namespace shoal::infer {
namespace {

/// The rest of DE-MC(Z)'s steps are walks, which reach what the archive does not span.
constexpr double share_of_differences = 0.8;
/// A whole difference leads from one mode to the like point of another.
constexpr double share_of_whole_differences = 0.2;
constexpr double difference_jitter = 0.05;
constexpr double share_of_jumps = 0.25;

double crank_nicolson(double renewal, const Prior& prior, const Vector& from, RandomStream& random,
                      Vector& to) {
  const double kept = std::sqrt(1 - renewal);
  const double fresh = std::sqrt(renewal);
  double log_hastings = 0;
  for (std::size_t i = 0; i < from.size(); ++i) {
    const double before = (from[i] - prior.free_means()[i]) / prior.free_sds()[i];
    const double after = kept * before + fresh * random.normal();
    to[i] = prior.free_means()[i] + prior.free_sds()[i] * after;
    log_hastings += 0.5 * (after * after - before * before);
  }
  return log_hastings;
}

void add_difference(const Vectors& archive, RandomStream& random, Vector& to) {
  const double factor = random.uniform() < share_of_whole_differences
                            ? 1
                            : 2.38 / std::sqrt(2 * static_cast<double>(to.size()));
  add_multiple(factor, archive[random.below(archive.size())], to);
  add_multiple(-factor, archive[random.below(archive.size())], to);
}

}  // namespace

Move Proposal::tuned_move() const {
  if (uses_gradients(kernel)) return Move::trajectory;
  return kernel == Kernel::pcn ? Move::crank_nicolson : Move::walk;
}

Move Proposal::choose(RandomStream& random) const {
  if (!modes.empty() && random.uniform() < share_of_jumps) return Move::jump;
  const double pick = random.uniform();
  if (pick < share_from_prior) return Move::from_prior;
  if (pick < share_from_prior + share_of_leaps) return Move::leap;
  if (!archive.empty() && random.uniform() < share_of_differences) return Move::difference;
  return tuned_move();
}

double Proposal::renewal(const Prior& prior) const {
  return step.variance(0) / std::pow(prior.free_sds()[0], 2);
}

double Proposal::draw(Move move, const Prior& prior, const Vector& from, RandomStream& random,
                      Vector& to) const {
  switch (move) {
    case Move::from_prior:
      return crank_nicolson(1, prior, from, random, to);
    case Move::crank_nicolson:
      return crank_nicolson(std::min(renewal(prior), 1.0), prior, from, random, to);
    case Move::jump:
      return modes.jump(from, random, to);
    case Move::leap:
      if (!modes.empty()) return modes.leap(from, random, to);
      envelope.draw(random, to);
      return envelope.log_density(from) - envelope.log_density(to);
    case Move::difference:
      step.draw(from, random, to, difference_jitter);
      add_difference(archive, random, to);
      return 0;
    default:
      if (!modes.empty()) return modes.walk(from, random, to);
      step.draw(from, random, to);
      return 0;
  }
}

}  // namespace shoal::infer
