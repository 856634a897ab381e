#include "explore/search.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace shoal::explore {
namespace {

/// When solves end more often than this, Bayesian optimisation would take longer than the model.
constexpr double cheap_seconds = 0.005;
/// A check lies this far from its point. No smooth model differs there by `noise_share` of its spread.
constexpr double hair = 1e-10;
constexpr double noise_share = 1e-7;

double quantile_of(Vector values, double share) {
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, place);
  return *place;
}

}  // namespace

void SearchOptions::check() const {
  if (dimensions > max_dimensions)
    throw InputError("a search takes at most {} parameters, not {}", max_dimensions, dimensions);
  if (optimiser == Optimiser::bayesian && dimensions > Bayesian::max_dimensions) {
    throw InputError("Bayesian optimisation takes at most {} parameters, not {}; choose evolution",
                     Bayesian::max_dimensions, dimensions);
  }
}

Search::Search(const SearchOptions& options)
    : options_(options),
      design_(options.dimensions, {"search design", {.seed = options.seed}}),
      optimiser_(options.optimiser),
      evolution_(options.dimensions) {
  options.check();
}

std::size_t Search::design_size() const {
  const std::size_t usual = 4 + 2 * options_.dimensions;
  return std::min(usual, std::max<std::size_t>(3, options_.budget.value_or(3 * usual) / 3));
}

std::size_t Search::most_solves() const {
  if (options_.budget) return *options_.budget;
  const std::size_t size = options_.dimensions;
  if (!least_) return 50 + 10 * size;
  if (optimiser_ != Optimiser::evolution)
    return (is_noisy() ? 60 + 30 * size : 100 + 100 * size) + 8 * slots_;
  return std::min((is_noisy() ? 2'000 : 20'000) * size, SearchOptions::max_budget);
}

/// How far the design's better values lie above the best. Its worse ones may be off any scale.
double Search::spread() const {
  Vector gaps;
  for (const auto& [index, value] : first_values_) {
    if (const double gap = value - done_[*least_].value; gap > 0) gaps.push_back(gap);
  }
  return gaps.empty() ? 0 : quantile_of(gaps, 0.25);
}

double Search::tolerance() const {
  if (options_.tolerance) return *options_.tolerance;
  const double scale = spread();
  return 1e-5 * std::clamp(std::abs(done_[*least_].value), 1e-4 * scale, scale);
}

Situation Search::situation() const {
  const double scale = spread();
  return {done_, running_, is_noisy(), tolerance(),
          scale > 0 ? done_[*least_].value + 1e4 * scale : std::numeric_limits<double>::infinity()};
}

bool Search::has_stalled() const {
  if (!least_ || is_noisy() || optimiser_ == Optimiser::automatic) return false;
  const std::size_t size = options_.dimensions;
  const std::size_t patience =
      4 * slots_ +
      (optimiser_ == Optimiser::bayesian ? 20 + 15 * size : Evolution::size_for(size) * (40 + 10 * size));
  if (done_.size() < patience + design_size()) return false;
  const auto after = records_.upper_bound(next_index_ - patience);
  return after != records_.begin() && std::prev(after)->second - done_[*least_].value <= tolerance();
}

Ending Search::ending() const {
  if (least_ && options_.target && !is_noisy() && done_[*least_].value <= *options_.target &&
      (options_.is_noisy || next_check_ > 0))
    return Ending::target;
  if (!options_.budget && has_stalled()) return Ending::stall;
  if (done_.size() + running_.size() < most_solves()) return Ending::none;
  return options_.budget || is_noisy() ? Ending::budget : Ending::limit;
}

void Search::choose_optimiser() {
  if (optimiser_ != Optimiser::automatic || first_values_.size() < design_size()) return;
  Vector durations;
  for (const Trial& trial : done_) {
    if (first_values_.contains(trial.index)) durations.push_back(trial.seconds);
    // Timings vary, and a search that resumes must not change its mind over them.
    if (!options_.budget && trial.role == Role::bayesian) optimiser_ = Optimiser::bayesian;
    if (!options_.budget && trial.role == Role::evolution) optimiser_ = Optimiser::evolution;
  }
  if (optimiser_ != Optimiser::automatic) return;
  const bool is_cheap = quantile_of(durations, 0.5) < cheap_seconds * static_cast<double>(slots_);
  const bool is_scarce = options_.budget && *options_.budget <= 300 + 100 * options_.dimensions;
  optimiser_ = options_.dimensions <= Bayesian::max_dimensions && (is_scarce || !is_cheap)
                   ? Optimiser::bayesian
                   : Optimiser::evolution;
}

/// Checks come ever more seldom. One is too few, since a noisy count may give the same value twice.
std::optional<Vector> Search::point_to_check() {
  if (options_.is_noisy || has_shown_noise_ || next_index_ < next_check_ ||
      std::ranges::count(running_, Role::check, &Trial::role) > 0)
    return std::nullopt;
  Vector point = done_[*least_].point;
  // A model may be infinitely steep at a bound.
  for (double& coordinate : point) coordinate += coordinate > 1e-4 && coordinate < 1 - 1e-4 ? hair : 0;
  return point;
}

bool Search::shows_noise(const Trial& check) const {
  if (check.failed() || !least_) return false;
  const Vector units(options_.dimensions, 1);
  const auto twin = std::ranges::min_element(
      done_, {}, [&](const Trial& trial) { return squared_distance(trial.point, check.point, units); });
  return squared_distance(twin->point, check.point, units) < 1e-12 && !twin->failed() &&
         std::abs(twin->value - check.value) >
             std::max(noise_share * spread(), 1e-12 * std::abs(check.value));
}

Trial Search::propose() {
  Trial trial{.index = next_index_};
  const auto as = [&](Role role, Vector point) { return Trial{trial.index, role, std::move(point)}; };
  const RandomStream random("search", {.seed = options_.seed, .step = trial.index});
  const std::size_t confirmations = std::clamp<std::size_t>(most_solves() / 10, 2, 100);
  if (least_ && is_noisy() && done_.size() + running_.size() + confirmations >= most_solves()) {
    if (!chosen_) chosen_ = bayesian_.most_promising(situation());
    return as(Role::confirm, *chosen_);
  }
  chosen_.reset();
  if (first_values_.size() >= design_size()) {
    if (auto point = point_to_check()) return as(Role::check, *point);
    if (optimiser_ == Optimiser::evolution) {
      if (auto point = evolution_.propose(trial.index, is_noisy(), random))
        return as(Role::evolution, *point);
    } else if (auto point = bayesian_.propose(situation(), random)) {
      return as(Role::bayesian, *point);
    }
  }
  return as(Role::design, design_.point(trial.index));
}

std::optional<Trial> Search::ask(std::size_t slots) {
  slots_ = slots;
  choose_optimiser();
  if (ending() != Ending::none) return std::nullopt;
  // A budget that is spent all at once learns nothing from its own solves.
  if (options_.budget && running_.size() >= std::max<std::size_t>(8, *options_.budget / 4))
    return std::nullopt;
  running_.push_back(propose());
  ++next_index_;
  return running_.back();
}

void Search::adopt(const Trial& trial) {
  if (trial.index >= next_index_)
    chosen_ = trial.role == Role::confirm ? std::optional(trial.point) : std::nullopt;
  next_index_ = std::max(next_index_, trial.index + 1);
  running_.push_back(trial);
}

void Search::tell(Trial trial) {
  const bool is_resumed =
      std::erase_if(running_, [&](const Trial& other) { return other.index == trial.index; }) == 0;
  next_index_ = std::max(next_index_, trial.index + 1);
  if (is_resumed) chosen_ = trial.role == Role::confirm ? std::optional(trial.point) : std::nullopt;
  if (trial.role == Role::check) {
    next_check_ = 4 * trial.index;
    has_shown_noise_ = has_shown_noise_ || shows_noise(trial);
  } else if (trial.role != Role::confirm) {
    evolution_.tell(trial);
  }

  if (!trial.failed()) {
    if (!least_ || trial.value < done_[*least_].value) least_ = done_.size();
    first_values_[trial.index] = trial.value;
    if (first_values_.size() > design_size()) first_values_.erase(std::prev(first_values_.end()));
    auto later = records_.upper_bound(trial.index);
    if (later == records_.begin() || trial.value < std::prev(later)->second) {
      while (later != records_.end() && later->second >= trial.value) later = records_.erase(later);
      records_[trial.index] = trial.value;
    }
  }
  done_.push_back(std::move(trial));
}

std::optional<Best> Search::best() const {
  if (!least_) return std::nullopt;
  const Trial* first = nullptr;
  Vector values;
  if (is_noisy() && chosen_) {
    // Only the solves since the choice are free of it.
    std::size_t since = 0;
    for (const Trial& trial : done_)
      since = trial.role == Role::confirm ? since : std::max(since, trial.index);
    for (const Trial& trial : done_) {
      if (trial.index < since || trial.role != Role::confirm || trial.failed()) continue;
      first = first ? first : &trial;
      values.push_back(trial.value);
    }
  }
  if (!first) return Best{&done_[*least_], {.value = done_[*least_].value}};
  return Best{first, mean_of(values), values.size()};
}

}  // namespace shoal::explore
