#include "explore/evolution.hpp"

#include <algorithm>
#include <numbers>

namespace shoal::explore {
namespace {

constexpr double same_place = 1e-9;

bool is_near(const Vector& a, const Vector& b, double gap) {
  return std::ranges::equal(a, b, [&](double x, double y) { return std::abs(x - y) <= gap; });
}

}  // namespace

std::size_t Evolution::size_for(std::size_t dimensions) {
  return std::min<std::size_t>(20 + 5 * dimensions, 200);
}

std::optional<Vector> Evolution::propose(std::size_t index, bool is_noisy, RandomStream random) {
  const Member& parent = members_[index % members_.size()];
  std::vector<const Member*> others;
  for (const Member& member : members_) {
    if (!member.point.empty() && &member != &parent) others.push_back(&member);
  }
  if (parent.point.empty() || others.size() < 4) return std::nullopt;
  // Otherwise a lucky draw would hold its place for ever. The longer a member lasts, the less it is doubted.
  if (is_noisy && std::isfinite(parent.mean) && random.uniform() * (1 + parent.solves) < 1)
    return parent.point;

  Rates rates{.step = 0, .crossover = std::clamp(typical_.crossover + 0.1 * random.normal(), 0.0, 1.0)};
  while (rates.step <= 0)
    rates.step = std::min(1.0, typical_.step + 0.1 * std::tan(std::numbers::pi * (random.uniform() - 0.5)));
  running_[index] = rates;

  const auto leader = others.begin() + static_cast<std::ptrdiff_t>(random.below(2 + others.size() / 5));
  std::ranges::nth_element(others, leader, {}, &Member::mean);
  const Vector& good = (*leader)->point;
  std::swap(others[random.below(others.size())], others.back());
  const Vector& plus = others.back()->point;
  others.pop_back();
  const std::size_t drawn = random.below(others.size() + archive_.size());
  const Vector& minus = drawn < others.size() ? others[drawn]->point : archive_[drawn - others.size()];

  Vector child = parent.point;
  const std::size_t surely = random.below(child.size());
  for (std::size_t i = 0; i < child.size(); ++i) {
    if (i != surely && random.uniform() >= rates.crossover) continue;
    const double moved = child[i] + rates.step * (good[i] - child[i] + plus[i] - minus[i]);
    child[i] = moved < 0 ? child[i] / 2 : moved > 1 ? (child[i] + 1) / 2 : moved;
  }
  return child;
}

void Evolution::tell(const Trial& trial) {
  const auto rates = running_.extract(trial.index);
  Member& member = members_[trial.index % members_.size()];
  // A late child of a population that collapsed would draw the new one to the same place.
  if (member.point.empty() && trial.role == Role::evolution) return;
  if (is_near(member.point, trial.point, same_place / 1000) && std::isfinite(member.mean)) {
    if (!trial.failed()) member.mean = std::lerp(member.mean, trial.value, 1 / ++member.solves);
  } else if (const double value = trial.failed() ? Member{}.mean : trial.value; value <= member.mean) {
    if (value < member.mean && std::isfinite(member.mean)) {
      if (rates) learn(rates.mapped());
      if (archive_.size() < members_.size()) archive_.emplace_back();
      archive_[replaced_++ % archive_.size()] = member.point;
    }
    member = {trial.point, value, 1};
  }
  if (has_collapsed()) *this = Evolution(trial.point.size());
}

/// The step follows the Lehmer mean, which favours long steps against the pull of safe, short ones.
void Evolution::learn(const Rates& winner) {
  const double weight = 0.5 / static_cast<double>(members_.size());
  mean_step_ = std::lerp(mean_step_, winner.step, weight);
  mean_squared_step_ = std::lerp(mean_squared_step_, winner.step * winner.step, weight);
  typical_ = {mean_squared_step_ / mean_step_, std::lerp(typical_.crossover, winner.crossover, weight)};
}

bool Evolution::has_collapsed() const {
  const Member& first = members_.front();
  return std::isfinite(first.mean) && std::ranges::all_of(members_, [&](const Member& member) {
           return std::abs(member.mean - first.mean) <= 1e-14 * std::abs(first.mean) ||
                  is_near(member.point, first.point, same_place);
         });
}

}  // namespace shoal::explore
