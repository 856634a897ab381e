#include "explore/bayesian.hpp"

#include <algorithm>
#include <utility>

#include "explore/valley.hpp"
#include "surrogate/design.hpp"

namespace shoal::explore {
namespace {

using Chosen = std::vector<const Trial*>;

/// No process has more points than this, which bounds the time of a step.
constexpr std::size_t most_points = 256;
constexpr std::size_t most_running = 128;
/// Trials this close along each axis are a crowd.
constexpr double crowd_width = 0.02;
constexpr double finest_step = 1e-9;
/// A worse basin is followed while a step promises this share of the way to the best value.
constexpr double catching_up = 0.003;
/// How many basins one step may find exhausted before it gives up on them.
constexpr std::size_t most_basins_tried = 3;

Chosen all_of(const Trials& trials) {
  Chosen all;
  for (const Trial& trial : trials) all.push_back(&trial);
  return all;
}

/// Nearest first.
Chosen nearest(const Chosen& trials, const Vector& centre, const Vector& units, std::size_t count) {
  std::vector<std::pair<double, const Trial*>> ranked;
  for (const Trial* trial : trials) ranked.emplace_back(squared_distance(trial->point, centre, units), trial);
  const auto end = ranked.begin() + static_cast<std::ptrdiff_t>(std::min(count, ranked.size()));
  std::partial_sort(ranked.begin(), end, ranked.end());
  Chosen near;
  std::transform(ranked.begin(), end, std::back_inserter(near), [](const auto& each) { return each.second; });
  return near;
}

/// Keeps the first half of `count`, and an even sample of the rest.
void shorten(Chosen& trials, std::size_t count) {
  if (trials.size() <= count) return;
  const std::size_t kept = count / 2;
  for (std::size_t i = kept; i < count; ++i)
    trials[i] = trials[kept + (i - kept) * (trials.size() - kept) / (count - kept)];
  trials.resize(count);
}

/// The trials that show the whole cube. Without noise they are the best first, and a crowd counts as its
/// best. With noise a crowd is an average, and a choice by value would keep the lucky.
Chosen overview(const Situation& now) {
  Chosen solved;
  Chosen failed;
  for (const Trial& trial : now.done) (now.is_unusable(trial) ? failed : solved).push_back(&trial);
  std::ranges::reverse(failed);
  shorten(failed, most_points / 3);
  if (now.is_noisy) {
    std::ranges::reverse(solved);
  } else {
    std::ranges::sort(solved, {}, &Trial::value);
    shorten(solved, 4 * most_points);
    const auto apart = crowd_width * crowd_width * static_cast<double>(now.done.front().point.size());
    Chosen spread;
    for (const Trial* trial : solved) {
      const auto is_close = [&](const Trial* other) {
        double sum = 0;
        for (std::size_t i = 0; i < trial->point.size() && sum < apart; ++i)
          sum += (trial->point[i] - other->point[i]) * (trial->point[i] - other->point[i]);
        return sum < apart;
      };
      if (std::ranges::none_of(spread, is_close)) spread.push_back(trial);
    }
    solved = std::move(spread);
  }
  shorten(solved, most_points - failed.size());
  solved.insert(solved.end(), failed.begin(), failed.end());
  return solved;
}

/// The length scales, but none so long that its axis is ignored.
Vector units_of(const Landscape& landscape) {
  Vector units = landscape.length_scales();
  const double shortest = std::ranges::min(units);
  for (double& unit : units) unit = std::min(unit / shortest, 10.0);
  return units;
}

/// Whether the process sees a hill on the way to each of the nearest better trials. `solved` is sorted by
/// value.
bool leads_a_basin(const Chosen& solved, std::size_t rank, const Landscape& landscape, const Vector& units) {
  const Vector& from = solved[rank]->point;
  const Chosen better(solved.begin(), solved.begin() + static_cast<std::ptrdiff_t>(rank));
  return std::ranges::all_of(nearest(better, from, units, 2), [&](const Trial* other) {
    Vector between(from.size());
    return std::ranges::any_of(std::array{0.1, 0.3, 0.5, 0.7}, [&](double share) {
      for (std::size_t i = 0; i < from.size(); ++i) between[i] = std::lerp(from[i], other->point[i], share);
      return landscape.mean_at(between) > landscape.smoothed(rank);
    });
  });
}

/// Of some random points whose nearest trial has not failed, the farthest from all.
std::optional<Vector> in_a_gap(const Situation& now, RandomStream& random) {
  Chosen all = all_of(now.running);
  const std::size_t running = all.size();
  for (const Trial& trial : now.done) all.push_back(&trial);
  const Vector units(all.back()->point.size(), 1);
  std::optional<Vector> best;
  double widest = 0;
  for (Vector& x : surrogate::latin_hypercube(16, units.size(), {"gap", {.seed = random.bits()}})) {
    const auto distance = [&](const Trial* trial) { return squared_distance(trial->point, x, units); };
    const auto near = std::ranges::min_element(all, {}, distance);
    const bool has_failed = std::cmp_greater_equal(near - all.begin(), running) && now.is_unusable(**near);
    if (has_failed || distance(*near) <= widest) continue;
    widest = distance(*near);
    best = std::move(x);
  }
  return best;
}

}  // namespace

std::size_t Bayesian::View::lowest() const {
  std::size_t best = 0;
  for (std::size_t i = 1; i < solved.size(); ++i) {
    if (landscape.smoothed(i) < landscape.smoothed(best)) best = i;
  }
  return best;
}

std::optional<Bayesian::View> Bayesian::view_of(const Chosen& trials, const Situation& now, Memory& memory,
                                                bool may_turn) {
  // One more point among many moves the hyperparameters little.
  const bool is_due = now.done.size() > memory.tuned_at + trials.size() / 24;
  if (is_due) memory.tuned_at = now.done.size();
  const int effort = is_due ? 12 : 0;

  Chosen solved;
  Vectors failed;
  Vectors points;
  Vector values;
  for (const Trial* trial : trials) {
    if (now.is_unusable(*trial)) {
      failed.push_back(trial->point);
    } else {
      solved.push_back(trial);
      points.push_back(trial->point);
      values.push_back(trial->value);
    }
  }
  auto landscape =
      Landscape::fit(points, values, memory.values, {.is_noisy = now.is_noisy, .effort = effort});
  if (!landscape) return std::nullopt;
  Vector units = units_of(*landscape);
  // A valley that runs across the axes needs length scales along it and across it.
  if (may_turn && units.size() > 1 && points.size() > 3 * units.size()) {
    auto turned =
        Landscape::fit(points, values, memory.along_valley,
                       {.is_noisy = now.is_noisy, .axes = valley_axes(points, values, units), .effort = 8});
    if (turned && turned->cost() < landscape->cost()) landscape = std::move(turned);
  }
  Vector labels(points.size(), 1);
  points.insert(points.end(), failed.begin(), failed.end());
  labels.resize(points.size(), 0);
  return View{std::move(solved), std::move(failed), std::move(*landscape),
              Landscape::fit(std::move(points), labels, memory.success,
                             {.is_noisy = true, .may_warp = false, .effort = effort}),
              std::move(units)};
}

std::optional<Bayesian::View> Bayesian::view_around(const Trial& centre, const Vector& units,
                                                    const Situation& now, Memory& memory) {
  const std::size_t size = units.size();
  const std::size_t count = (24 + 8 * size + 2 * size * size / 3) * (now.is_noisy ? 2 : 1);
  Chosen near = nearest(all_of(now.done), centre.point, units, std::min(count, most_points));
  if (std::ranges::count(near, &centre) == 0) near.back() = &centre;
  return view_of(near, now, memory, true);
}

/// Running solves are taken to give what the process expects, and failed ones at best `failure_gap` more
/// than the latent value to beat, so that neither is tried again.
Bayesian::Step Bayesian::step_in(View& view, const Box& box, std::size_t from, double failure_gap,
                                 const Situation& now, RandomStream& random) {
  Landscape& landscape = view.landscape;
  const Vector& centre = view.solved[from]->point;
  const double level = landscape.smoothed(from);
  // Among noise, only solves that lie well apart show a slope, and asking for a larger gain spreads them.
  double below = level - (now.is_noisy ? landscape.noise_sd() : 0);
  Vectors points = view.failed;
  Vector latents;
  for (const Vector& point : points)
    latents.push_back(std::max(landscape.mean_at(point), level + failure_gap));
  for (const Trial* trial : nearest(all_of(now.running), centre, view.units, most_running)) {
    points.push_back(trial->point);
    latents.push_back(landscape.mean_at(trial->point));
    if (box.holds(trial->point)) below = std::min(below, latents.back());
  }
  landscape.assume(points, latents);
  const Improvement improvement{landscape, below, view.success ? &*view.success : nullptr};
  auto [point, log_gain] = improvement.greatest(box, centre, random);
  return {std::move(point), landscape.value_of(level) - landscape.value_of(level - std::exp(log_gain))};
}

/// The trust region reaches as far as the centre's nearest neighbours, so it shrinks as solves gather there.
std::optional<Vector> Bayesian::descend_basin(const Trial& centre, const Vector& units, double least_gain,
                                              const Situation& now, Memory& memory, RandomStream& random) {
  if (exhausted_.contains(centre.index)) return std::nullopt;
  std::optional<View> view = view_around(centre, units, now, memory);
  if (!view) {
    exhausted_.insert(centre.index);
    return std::nullopt;
  }
  const std::size_t from =
      now.is_noisy ? view->lowest() : std::ranges::find(view->solved, &centre) - view->solved.begin();
  const Vector& middle = view->solved[from]->point;
  const Vector shape = view->units;
  const std::size_t neighbours = now.is_noisy ? view->solved.size() / 2 : 3 + shape.size();
  const Trial* farthest = nearest(view->solved, middle, shape, neighbours).back();
  const double reach =
      2 * std::sqrt(squared_distance(farthest->point, middle, shape) / static_cast<double>(shape.size()));
  Box box;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const double half = std::clamp(reach * shape[i], finest_step, 0.25);
    box.low.push_back(std::max(0.0, middle[i] - half));
    box.high.push_back(std::min(1.0, middle[i] + half));
  }
  Step step = step_in(*view, box, from, 0, now, random);
  if (now.is_noisy || (step.gain > least_gain && reach > finest_step)) return std::move(step.point);
  if (std::ranges::none_of(now.running, [&](const Trial& trial) { return box.holds(trial.point); }))
    exhausted_.insert(centre.index);
  return std::nullopt;
}

std::optional<Vector> Bayesian::propose(const Situation& now, RandomStream random) {
  std::optional<View> whole = view_of(overview(now), now, whole_);
  if (!whole) return std::nullopt;
  const Vector units = whole->units;
  const std::size_t lowest = whole->lowest();
  // Two steps in three descend a basin.
  const std::size_t turn = (now.done.size() + now.running.size()) % 3;
  if (turn > 0) {
    const Trial& best = *whole->solved[now.is_noisy ? lowest : 0];
    if (auto point = descend_basin(best, units, now.tolerance, now, best_basin_, random)) return point;
    for (std::size_t rank = 1, tried = 0;
         !now.is_noisy && rank < whole->solved.size() && tried < most_basins_tried; ++rank) {
      const Trial& other = *whole->solved[rank];
      if (exhausted_.contains(other.index) || !leads_a_basin(whole->solved, rank, whole->landscape, units))
        continue;
      ++tried;
      const double least_gain = std::max(now.tolerance, catching_up * (other.value - best.value));
      if (auto point = descend_basin(other, units, least_gain, now, other_basin_, random)) return point;
    }
  }
  const std::size_t size = units.size();
  Step step = step_in(*whole, {Vector(size, 0), Vector(size, 1)}, lowest, 0.5, now, random);
  // The overview leaves out crowded trials, so it may ask for one of them again.
  const auto is_known = [&](const Trial& trial) {
    return squared_distance(trial.point, step.point, units) < 1e-6;
  };
  if (!now.is_noisy &&
      (std::ranges::any_of(now.done, is_known) || std::ranges::any_of(now.running, is_known)))
    return in_a_gap(now, random);
  return std::move(step.point);
}

Vector Bayesian::most_promising(const Situation& now) {
  // A search that has fitted nothing so far needs some rounds to settle the warp and the hyperparameters.
  const auto settled = [](Memory& memory, const auto& make) {
    std::optional<View> view;
    for (int round = 0; round < 3; ++round) {
      memory.tuned_at = 0;
      view = make(memory);
    }
    return view;
  };
  const auto whole = settled(whole_, [&](Memory& memory) { return view_of(overview(now), now, memory); });
  if (!whole)
    return std::ranges::find_if_not(now.done, [&](const Trial& trial) { return now.is_unusable(trial); })
        ->point;
  const Trial& centre = *whole->solved[whole->lowest()];
  const auto basin =
      settled(best_basin_, [&](Memory& memory) { return view_around(centre, whole->units, now, memory); });
  return basin ? basin->solved[basin->lowest()]->point : centre.point;
}

}  // namespace shoal::explore
