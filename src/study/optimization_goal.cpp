#include "study/optimization_goal.hpp"

#include <algorithm>
#include <cmath>

#include "explore/statistics.hpp"

namespace shoal::study {
namespace {

constexpr double tail = 1e-4;
/// A prior excludes its bounds, and a model may too.
constexpr double inset = 1e-9;

}  // namespace

SearchRange::SearchRange(const infer::Distribution& prior)
    : prior_(prior),
      is_open_below_(!std::isfinite(prior.even_scale(prior.lower_bound()))),
      is_open_above_(!std::isfinite(prior.upper_bound())),
      low_(is_open_below_ ? prior.unrounded().quantile(tail) : prior.lower_bound()),
      high_(is_open_above_ ? prior.unrounded().quantile(1 - tail) : prior.upper_bound()) {}

double SearchRange::at(double unit) const {
  const double even =
      std::lerp(prior_.even_scale(low_), prior_.even_scale(high_), std::clamp(unit, inset, 1 - inset));
  return prior_.nearest(std::min(std::max(prior_.from_even_scale(even), std::nextafter(low_, high_)),
                                 std::nextafter(high_, low_)));
}

double SearchRange::unit_of(double x) const {
  const double start = prior_.even_scale(low_) / 2;
  return std::clamp((prior_.even_scale(x) / 2 - start) / (prior_.even_scale(high_) / 2 - start), 0.0, 1.0);
}

bool SearchRange::cuts_off(double x) const {
  return (is_open_below_ && (x <= low() || unit_of(x) < 1e-3)) ||
         (is_open_above_ && (x >= high() || unit_of(x) > 1 - 1e-3));
}

Goal::Goal(const infer::Problem& problem, std::size_t level, Kind kind, std::size_t output)
    : prior_(problem.prior),
      likelihood_(problem.likelihood_on(level)),
      kind_(kind),
      output_(output),
      inputs_(problem.input_indices(level)),
      parameters_(inputs_) {
  if (kind == Kind::posterior_mode && problem.infers_noise_scale) parameters_.push_back(prior_.size() - 1);
  for (std::size_t i = 0; i < prior_.size(); ++i) ranges_.emplace_back(prior_[i]);
}

Vector Goal::inputs_at(const Vector& unit) const {
  Vector inputs = unit;
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = ranges_[inputs_[i]].at(unit[i]);
  return inputs;
}

Vector Goal::unit_of(const Vector& inputs) const {
  Vector unit = inputs;
  for (std::size_t i = 0; i < unit.size(); ++i) unit[i] = ranges_[inputs_[i]].unit_of(inputs[i]);
  return unit;
}

/// By ever finer grids, since the prior's density may have any shape.
double Goal::likeliest_noise_scale(const Vector& outputs) const {
  const auto height = [&](double unit) {
    const double scale = ranges_.back().at(unit);
    return likelihood_(outputs, scale) + prior_[prior_.size() - 1].log_density(scale);
  };
  std::pair best{height(0.5), 0.5};
  for (int round = 0; round < 15; ++round) {
    const double centre = best.second;
    for (const int place : {-4, -3, -2, -1, 1, 2, 3, 4}) {
      const double unit = std::clamp(centre + std::ldexp(place, -3 - 2 * round), 0.0, 1.0);
      best = std::max(best, {height(unit), unit});
    }
  }
  return ranges_.back().at(best.second);
}

Goal::Scored Goal::score(const Vector& inputs, const Vector& outputs) const {
  Scored scored{Vector(prior_.size(), explore::not_a_number), explore::not_a_number};
  for (std::size_t i = 0; i < inputs.size(); ++i) scored.parameters[inputs_[i]] = inputs[i];
  if (outputs.empty()) return scored;
  if (kind_ != Kind::posterior_mode) {
    scored.value = outputs[output_];
  } else if (likelihood_.accepts(outputs)) {
    const bool has_scale = parameters_.size() > inputs_.size();
    if (has_scale) scored.parameters.back() = likeliest_noise_scale(outputs);
    scored.value = likelihood_(outputs, has_scale ? scored.parameters.back() : 1);
    for (const std::size_t i : parameters_) scored.value += prior_[i].log_density(scored.parameters[i]);
  }
  return scored;
}

std::uint64_t Goal::signature() const {
  Vector facts{static_cast<double>(kind_), static_cast<double>(output_)};
  for (const std::size_t i : parameters_) {
    const SearchRange& range = ranges_[i];
    facts.insert(facts.end(), {range.low(), range.at(0.5), range.high()});
    if (kind_ == Kind::posterior_mode) facts.push_back(prior_[i].log_density(range.at(0.3)));
  }
  if (kind_ == Kind::posterior_mode) {
    facts.insert(facts.end(), likelihood_.observed().begin(), likelihood_.observed().end());
    facts.push_back(likelihood_(Vector(likelihood_.outputs(), 0.7)));
  }
  return hash_bytes(Json(facts).dump());
}

}  // namespace shoal::study
