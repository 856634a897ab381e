#include "tsunami/tide.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numbers>

namespace shoal::tsunami {
namespace {

constexpr double lunar_day = 24.8412 * 3600;
constexpr int harmonics = 2;
/// One degree of drift for each such span follows the beat between the constituents of a band.
constexpr double seconds_per_degree = 18 * 3600;
constexpr int max_degree = 12;
constexpr double routine_interval = 900;
/// Residuals above this height in metres count in proportion, not in square (Huber's loss).
constexpr double quiet_sea = 0.01;
constexpr int passes = 20;
/// Over a short record the waves are hard to tell apart. This keeps their sizes bounded.
constexpr double ridge = 1e-6;

Eigen::MatrixXd tidal_basis(std::span<const double> times) {
  const double span = times.back() - times.front();
  const int drifts = 1 + std::clamp(static_cast<int>(std::round(span / seconds_per_degree)), 1, max_degree);
  Eigen::MatrixXd basis(times.size(), drifts * (1 + 2 * harmonics));
  for (Eigen::Index row = 0; row < basis.rows(); ++row) {
    const double elapsed = times[row] - times.front();
    const double phase = 2 * std::numbers::pi * elapsed / lunar_day;
    for (int drift = 0, column = 0; drift < drifts; ++drift) {
      const double chebyshev = std::cos(drift * std::acos(2 * elapsed / span - 1));
      basis(row, column++) = chebyshev;
      for (int k = 1; k <= harmonics; ++k) {
        basis(row, column++) = chebyshev * std::cos(k * phase);
        basis(row, column++) = chebyshev * std::sin(k * phase);
      }
    }
  }
  return basis;
}

}  // namespace

std::vector<double> without_tide(std::span<const double> times, std::span<const double> heights) {
  const Eigen::MatrixXd basis = tidal_basis(times);
  const Eigen::Index count = basis.rows();
  Eigen::VectorXd shares(count);
  for (Eigen::Index k = 0; k < count; ++k) {
    const double around = times[std::min(k + 1, count - 1)] - times[std::max<Eigen::Index>(k - 1, 0)];
    shares[k] = std::min(around / 2 / routine_interval, 1.0);
  }
  Eigen::VectorXd centred = Eigen::Map<const Eigen::VectorXd>(heights.data(), count);
  centred.array() -= centred.mean();
  Eigen::VectorXd weights = shares;
  Eigen::VectorXd residuals;
  for (int pass = 0; pass < passes; ++pass) {
    const Eigen::MatrixXd weighted = weights.asDiagonal() * basis;
    Eigen::MatrixXd normal = weighted.transpose() * basis;
    normal.diagonal().array() += ridge;
    residuals = centred - basis * normal.ldlt().solve(weighted.transpose() * centred);
    weights = shares.array() * quiet_sea / residuals.array().abs().max(quiet_sea);
  }
  return {residuals.begin(), residuals.end()};
}

}  // namespace shoal::tsunami
