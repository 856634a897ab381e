#include "infer/diagnostics.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <limits>
#include <numeric>
#include <unsupported/Eigen/FFT>

#include "infer/normal.hpp"

namespace shoal::infer {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

Vectors transformed(Vectors chains, auto function) {
  for (Vector& chain : chains) std::ranges::transform(chain, chain.begin(), function);
  return chains;
}

/// A drifting chain then shows as two halves that disagree.
Vectors split_in_halves(const Vectors& chains) {
  Vectors halves;
  for (const Vector& chain : chains) {
    const auto half = std::ssize(chain) / 2;
    halves.emplace_back(chain.begin(), chain.begin() + half);
    halves.emplace_back(chain.end() - half, chain.end());
  }
  return halves;
}

/// Replaces each draw by the normal quantile of its rank. Ties share their average rank.
Vectors normal_scores(Vectors chains) {
  std::vector<std::pair<double, double*>> order;
  for (Vector& chain : chains) {
    for (double& draw : chain) order.emplace_back(draw, &draw);
  }
  std::ranges::sort(order, {}, &std::pair<double, double*>::first);
  for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
    while (end < order.size() && order[end].first == order[first].first) ++end;
    const double rank = 0.5 * static_cast<double>(first + 1 + end);
    const double score = normal_quantile((rank - 0.375) / (static_cast<double>(order.size()) + 0.25));
    for (std::size_t i = first; i < end; ++i) *order[i].second = score;
  }
  return chains;
}

struct Variances {
  double within;  ///< The mean of the chains' own variances.
  double pooled;  ///< Also counts the spread of their means.
};

Variances variances(const Vectors& chains) {
  Vector means;
  double within = 0;
  for (const Vector& chain : chains) {
    const auto [mean, sd] = moments(chain);
    means.push_back(mean);
    within += sd * sd / static_cast<double>(chains.size());
  }
  const auto length = static_cast<double>(chains.front().size());
  return {within, within * (length - 1) / length + std::pow(moments(means).sd, 2)};
}

double r_hat(const Vectors& halves) {
  const auto [within, pooled] = variances(halves);
  return std::sqrt(pooled / within);
}

/// At every lag, averaged over the chains.
Vector autocovariance(const Vectors& chains) {
  const std::size_t length = chains.front().size();
  const std::size_t padded = std::bit_ceil(2 * length);
  Eigen::FFT<double> fft;
  fft.SetFlag(Eigen::FFT<double>::HalfSpectrum);
  std::vector<std::complex<double>> spectrum(padded / 2 + 1);
  std::vector<std::complex<double>> power(spectrum.size());
  Vector series(padded);
  for (const Vector& chain : chains) {
    std::ranges::transform(chain, series.begin(),
                           [mean = moments(chain).mean](double x) { return x - mean; });
    fft.fwd(spectrum.data(), series.data(), std::ssize(series));
    for (std::size_t i = 0; i < power.size(); ++i) {
      power[i] += std::norm(spectrum[i]) / static_cast<double>(length * chains.size());
    }
  }
  fft.inv(series.data(), power.data(), std::ssize(series));
  series.resize(length);
  return series;
}

/// Sums the autocorrelations in pairs, while the pairs stay positive, and lets none exceed the one
/// before it (Geyer's initial monotone sequence).
double effective_sample_size(const Vectors& halves) {
  const Variances variance = variances(halves);
  if (!(variance.pooled > 0)) return not_a_number;
  const Vector covariance = autocovariance(halves);
  const auto correlation = [&](std::size_t lag) {
    return lag == 0 ? 1 : 1 - (variance.within - covariance[lag]) / variance.pooled;
  };

  double time = -1;
  double ceiling = std::numeric_limits<double>::infinity();
  for (std::size_t lag = 0;; lag += 2) {
    const double pair = correlation(lag) + correlation(lag + 1);
    if (pair <= 0 || lag + 4 >= covariance.size()) {
      time += pair >= 0 ? correlation(lag) : std::max(correlation(lag), 0.0);
      break;
    }
    ceiling = std::min(ceiling, pair);
    time += 2 * ceiling;
  }
  const auto draws = static_cast<double>(halves.size() * covariance.size());
  return draws / std::max(time, 1 / std::log10(draws));
}

bool can_be_diagnosed(const Vectors& chains) {
  return chains.front().size() >= 4 && std::ranges::any_of(chains, [](const Vector& chain) {
           return std::ranges::adjacent_find(chain, std::not_equal_to<>{}) != chain.end();
         });
}

}  // namespace

Moments moments(const Vector& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / (count - 1))};
}

double quantile_of_sorted(const Vector& sorted, double probability) {
  const double place = probability * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], place - std::floor(place));
}

double median(Vector values) {
  std::ranges::sort(values);
  return quantile_of_sorted(values, 0.5);
}

Mixing measure_mixing(const Vectors& chains) {
  if (!can_be_diagnosed(chains)) return {not_a_number, not_a_number};
  const Vectors halves = split_in_halves(chains);
  const Vectors scores = normal_scores(halves);
  const double middle = median(join(halves));
  const Vectors folded = normal_scores(transformed(halves, [&](double x) { return std::abs(x - middle); }));
  return {std::max(r_hat(scores), r_hat(folded)), effective_sample_size(scores)};
}

bool lie_apart(const Vectors& chains) {
  std::vector<std::ranges::minmax_result<double>> ranges;
  for (const Vector& chain : chains) {
    constexpr std::size_t fewest_moves = 20;
    std::size_t moves = 0;
    for (std::size_t i = 1; i < chain.size(); ++i) moves += chain[i] != chain[i - 1];
    if (moves >= fewest_moves) ranges.push_back(std::ranges::minmax(chain));
  }
  return std::ranges::any_of(ranges, [&](const auto& low) {
    return std::ranges::any_of(ranges, [&](const auto& high) {
      return high.min - low.max > (low.max - low.min) + (high.max - high.min);
    });
  });
}

double standard_error(const Vectors& chains) {
  if (chains.front().size() < 4) return not_a_number;
  const Vector all = join(chains);
  if (std::ranges::adjacent_find(all, std::not_equal_to<>{}) == all.end()) return 0;
  return moments(all).sd / std::sqrt(effective_sample_size(split_in_halves(chains)));
}

Diagnostics diagnose(const Vectors& chains) {
  Vector sorted = join(chains);
  std::ranges::sort(sorted);
  const auto quantile = [&](double probability) { return quantile_of_sorted(sorted, probability); };
  Diagnostics result{.moments = moments(sorted),
                     .mixing = measure_mixing(chains),
                     .ess_tail = not_a_number,
                     .ess_mean = not_a_number,
                     .mcse = not_a_number,
                     .quantiles = {quantile(0.025), quantile(0.5), quantile(0.975)}};
  if (!can_be_diagnosed(chains)) return result;

  const Vectors halves = split_in_halves(chains);
  const auto ess_below = [&](double limit) {
    return effective_sample_size(transformed(halves, [&](double x) { return x <= limit ? 1.0 : 0.0; }));
  };
  result.ess_tail = std::min(ess_below(quantile(0.05)), ess_below(quantile(0.95)));
  result.ess_mean = effective_sample_size(halves);
  result.mcse = result.moments.sd / std::sqrt(result.ess_mean);
  return result;
}

}  // namespace shoal::infer
