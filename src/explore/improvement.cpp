#include "explore/improvement.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace shoal::explore {
namespace {

constexpr std::size_t candidates = 192;
/// A failure teaches nothing of the values, so its chance counts more than once.
constexpr double caution = 4;

/// Of the standard normal distribution at z, with h = pdf + z cdf.
struct Tail {
  double log_cdf;
  double log_h;
  double log_pdf;

  explicit Tail(double z) : log_pdf(-z * z / 2 - std::log(2 * std::numbers::pi) / 2) {
    if (z < -25) {
      log_cdf = log_pdf - std::log(-z);
      log_h = log_cdf - std::log(-z);
    } else {
      const double cdf = std::erfc(-z / std::numbers::sqrt2) / 2;
      log_cdf = std::log(cdf);
      log_h = std::log(std::exp(log_pdf) + z * cdf);
    }
  }
};

void add_slopes(Vector* gradient, const Landscape::Belief& belief, double by_mean, double by_sd) {
  for (std::size_t i = 0; gradient && i < gradient->size(); ++i)
    (*gradient)[i] += by_mean * belief.mean_slopes[i] + by_sd * belief.sd_slopes[i];
}

}  // namespace

double Improvement::logarithm(const Vector& x, Vector* gradient) const {
  if (gradient) gradient->assign(x.size(), 0);
  const Landscape::Belief belief = landscape.at(x, gradient != nullptr);
  const double gap = (below - belief.mean) / belief.sd;
  const Tail tail(gap);
  add_slopes(gradient, belief, -(gap < -25 ? -gap : std::exp(tail.log_cdf - tail.log_h)) / belief.sd,
             (gap < -25 ? gap * gap : std::exp(tail.log_pdf - tail.log_h)) / belief.sd);
  const double gain = tail.log_h + std::log(belief.sd);
  if (!success) return gain;

  const Landscape::Belief label = success->at(x, gradient != nullptr);
  const double sd = std::hypot(label.sd, success->noise_sd());
  const double z = (label.mean - 0.5) / sd;
  const Tail chance(z);
  const double by_z = caution * (z < -25 ? -z : std::exp(chance.log_pdf - chance.log_cdf));
  add_slopes(gradient, label, by_z / sd, -by_z * z * label.sd / (sd * sd));
  return gain + caution * chance.log_cdf;
}

Descended Improvement::greatest(const Box& box, const Vector& centre, RandomStream& random) const {
  // The search runs in the box's own unit cube, so that its steps suit a box of any size.
  const std::size_t size = centre.size();
  const auto placed = [&](Vector u) {
    for (std::size_t i = 0; i < size; ++i) u[i] = std::lerp(box.low[i], box.high[i], u[i]);
    return u;
  };
  const auto loss = [&](const Vector& u, Vector& gradient) {
    const double value = logarithm(placed(u), &gradient);
    for (std::size_t i = 0; i < size; ++i) gradient[i] *= (box.low[i] - box.high[i]) / 16;
    return -value / 16;
  };

  Descended best{};
  for (const bool is_near : {true, false}) {
    Descended start{Vector(size, 0.5), std::numeric_limits<double>::infinity()};
    Vector u(size);
    for (std::size_t k = 0; k < candidates / 2; ++k) {
      const double reach = 0.4 * std::pow(0.01, random.uniform());
      for (std::size_t i = 0; i < size; ++i) {
        const double middle = (centre[i] - box.low[i]) / (box.high[i] - box.low[i]);
        u[i] = is_near ? std::clamp(middle + reach * random.normal(), 0.0, 1.0) : random.uniform();
      }
      if (const double value = -logarithm(placed(u)); value < start.value) start = {u, value};
    }
    Descended found = descend(loss, start.point, {Vector(size, 0), Vector(size, 1)}, 50, 1e-4);
    if (is_near || found.value < best.value) best = std::move(found);
  }
  return {placed(best.point), -16 * best.value};
}

}  // namespace shoal::explore
