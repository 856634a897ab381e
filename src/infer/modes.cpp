#include "infer/modes.hpp"

#include <algorithm>

#include "core/portable_math.hpp"
#include "infer/prior.hpp"

namespace shoal::infer {
namespace {

/// This part of the picks ignores the shares, which are only estimates.
constexpr double even_picks = 0.2;

}  // namespace

double log_sum(const Vector& terms) {
  const double largest = std::ranges::max(terms);
  if (largest == -infinity) return largest;
  double sum = 0;
  for (const double term : terms) sum += portable::exp(term - largest);
  return largest + portable::log(sum);
}

std::size_t Modes::index_at(const Vector& u) const {
  std::size_t best = 0;
  double highest = -infinity;
  for (std::size_t i = 0; i < size(); ++i) {
    if (const double height = at(i).envelope.log_density(u); height > highest) {
      best = i;
      highest = height;
    }
  }
  return best;
}

double Modes::odds(std::size_t index) const {
  return (1 - even_picks) * at(index).share + even_picks / static_cast<double>(size());
}

std::size_t Modes::pick(RandomStream& random) const {
  double left = random.uniform();
  for (std::size_t i = 0; i + 1 < size(); ++i) {
    left -= odds(i);
    if (left < 0) return i;
  }
  return size() - 1;
}

double Modes::log_mixture(const Vector& u) const {
  Vector terms(size());
  for (std::size_t i = 0; i < size(); ++i)
    terms[i] = portable::log(odds(i)) + at(i).envelope.log_density(u) - at(i).envelope.log_mass();
  return log_sum(terms);
}

double Modes::walk(const Vector& from, RandomStream& random, Vector& to) const {
  const Covariance& out = at(index_at(from)).step;
  out.draw(from, random, to);
  const Covariance& back = at(index_at(to)).step;
  if (&out == &back) return 0;
  return out.log_volume() - back.log_volume() +
         0.5 * (out.distance_squared(to, from) - back.distance_squared(from, to));
}

double Modes::leap(const Vector& from, RandomStream& random, Vector& to) const {
  at(pick(random)).envelope.draw(random, to);
  return log_mixture(from) - log_mixture(to);
}

double Modes::jump(const Vector& from, RandomStream& random, Vector& to) const {
  const std::size_t here = index_at(from);
  const std::size_t there = pick(random);
  const Envelope& source = at(here).envelope;
  const Envelope& goal = at(there).envelope;
  to = from;
  add_multiple(-1, source.centre(), to);
  source.spread().whiten(to);
  goal.spread().colour(to);
  add_multiple(1, goal.centre(), to);
  // From a point of any other mode, no jump would lead back.
  if (there == here || index_at(to) != there) {
    to = from;
    return 0;
  }
  return goal.spread().log_volume() - source.spread().log_volume() + portable::log(odds(here) / odds(there));
}

}  // namespace shoal::infer
