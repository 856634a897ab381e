#include "tsunami/tide.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numbers>

namespace shoal::tsunami {
namespace {

constexpr double lunar_day = 24.8412 * 3600;
constexpr int harmonics = 2;
constexpr Eigen::Index waves = 1 + 2 * harmonics;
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
  Eigen::MatrixXd basis(times.size(), drifts * waves);
  for (Eigen::Index row = 0; row < basis.rows(); ++row) {
    const double elapsed = times[row] - times.front();
    const double phase = 2 * std::numbers::pi * elapsed / lunar_day;
    Eigen::Matrix<double, 1, waves> wave;
    wave[0] = 1;
    for (Eigen::Index k = 1; k <= harmonics; ++k) {
      wave[2 * k - 1] = std::cos(static_cast<double>(k) * phase);
      wave[2 * k] = std::sin(static_cast<double>(k) * phase);
    }
    const double angle = std::acos(2 * elapsed / span - 1);
    for (int drift = 0; drift < drifts; ++drift)
      basis.block<1, waves>(row, drift * waves) = std::cos(drift * angle) * wave;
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
  Eigen::MatrixXd weighted;
  for (int pass = 0; pass < passes; ++pass) {
    const Eigen::VectorXd roots = weights.cwiseSqrt();
    weighted = roots.asDiagonal() * basis;
    Eigen::MatrixXd normal = ridge * Eigen::MatrixXd::Identity(basis.cols(), basis.cols());
    normal.selfadjointView<Eigen::Lower>().rankUpdate(weighted.transpose());
    residuals = centred - basis * normal.ldlt().solve(basis.transpose() * weights.cwiseProduct(centred));
    weights = shares.array() * quiet_sea / residuals.array().abs().max(quiet_sea);
  }
  return {residuals.begin(), residuals.end()};
}

}  // namespace shoal::tsunami
