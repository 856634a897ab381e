#include "tsunami/okada.hpp"

#include <cmath>

namespace shoal::tsunami {
namespace {

constexpr double rigidity_share = 0.5;  // mu / (lambda + mu)

/// The cosine of a right angle comes out near 1e-16, but Okada's special cases need a true zero.
double snapped(double cosine) {
  return std::abs(cosine) < 1e-7 ? 0 : cosine;
}

/// a / b, or zero where b vanishes, as Okada prescribes for each singular term.
double quotient(double a, double b) {
  return b == 0 ? 0 : a / b;
}

/// r + t, where r^2 = t^2 + rest, without cancellation for negative t.
double sum_with_radius(double r, double t, double rest) {
  return t >= 0 ? r + t : rest / (r - t);
}

}  // namespace

Okada::Okada(const Subfault& subfault)
    : subfault_(subfault),
      along_{std::sin(subfault.strike), std::cos(subfault.strike)},
      sin_dip_(std::sin(subfault.dip)),
      cos_dip_(snapped(std::cos(subfault.dip))),
      strike_slip_(subfault.slip * snapped(std::cos(subfault.rake))),
      dip_slip_(subfault.slip * snapped(std::sin(subfault.rake))) {}

double Okada::corner(double xi, double eta, double q) const {
  const double r = std::sqrt(xi * xi + eta * eta + q * q);
  if (r == 0) return 0;
  const double depth = eta * sin_dip_ - q * cos_dip_;
  double sum = 0;
  if (strike_slip_ != 0) {
    const double r_eta = sum_with_radius(r, eta, xi * xi + q * q);
    const double log_r_eta = r_eta == 0 ? -std::log(r - eta) : std::log(r_eta);
    const double i4 =
        rigidity_share *
        (cos_dip_ == 0 ? -q / (r + depth) : (std::log(r + depth) - sin_dip_ * log_r_eta) / cos_dip_);
    sum += strike_slip_ * (quotient(q * (depth / r + sin_dip_), r_eta) + i4 * sin_dip_);
  }
  if (dip_slip_ != 0) {
    const double x = std::sqrt(xi * xi + q * q);
    const double i5_cos =
        2 * rigidity_share *
        std::atan(quotient(eta * (x + q * cos_dip_) + x * (r + x) * sin_dip_, xi * (r + x) * cos_dip_));
    sum += dip_slip_ * (quotient(depth * q, r * sum_with_radius(r, xi, eta * eta + q * q)) +
                        sin_dip_ * (std::atan(quotient(xi * eta, q * r)) - i5_cos));
  }
  return sum;
}

double Okada::uplift(Point p) const {
  const double east = p.x - subfault_.bottom_centre.x;
  const double north = p.y - subfault_.bottom_centre.y;
  const double x = east * along_.x + north * along_.y + subfault_.length / 2;
  const double y = north * along_.x - east * along_.y;
  const double up_dip = y * cos_dip_ + subfault_.bottom_depth * sin_dip_;
  const double q = y * sin_dip_ - subfault_.bottom_depth * cos_dip_;
  const auto edge = [&](double xi) {
    return corner(xi, up_dip, q) - corner(xi, up_dip - subfault_.width, q);
  };
  return (edge(x - subfault_.length) - edge(x)) / (2 * std::numbers::pi);
}

Box Okada::outline() const {
  Box box;
  for (const double x : {-subfault_.length / 2, subfault_.length / 2}) {
    for (const double y : {0.0, subfault_.width * cos_dip_}) {
      box.include({subfault_.bottom_centre.x + x * along_.x - y * along_.y,
                   subfault_.bottom_centre.y + x * along_.y + y * along_.x});
    }
  }
  return box;
}

}  // namespace shoal::tsunami
