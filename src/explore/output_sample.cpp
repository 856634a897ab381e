#include "explore/output_sample.hpp"

#include <algorithm>
#include <cmath>

namespace shoal::explore {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
/// An event that is expected this often goes unseen in under 2.5% of samples.
constexpr double unseen_hits = 4;

bool has_failed(double value) {
  return !std::isfinite(value);
}

Vector replicate_means(const Vector& values, std::size_t replicates) {
  Vector sums(replicates);
  Vector counts(replicates);
  const double origin = Moments(values).mean;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (has_failed(values[i])) continue;
    sums[i % replicates] += values[i] - origin;
    ++counts[i % replicates];
  }
  for (std::size_t i = 0; i < replicates; ++i) sums[i] /= counts[i];
  return sums;
}

/// The estimate of the distribution function. With several terms it also steps down, so it is sorted into one
/// that only rises (Chernozhukov, Fernandez-Val and Galichon, 2010).
class QuantileFunction {
 public:
  explicit QuantileFunction(const std::vector<Term>& terms) {
    std::vector<std::pair<double, double>> steps;  // Where, and by how much.
    for (const Term& term : terms) {
      const Vector differences = term.differences();
      const double weight = 1 / Moments(differences).count;
      if (weight == infinity) return;
      for (std::size_t i = 0; i < differences.size(); ++i) {
        if (has_failed(differences[i])) continue;
        steps.emplace_back(term.fine[i], weight);
        if (!term.coarse.empty()) steps.emplace_back(term.coarse[i], -weight);
      }
    }
    std::ranges::sort(steps);
    std::vector<std::pair<double, double>> treads;  // How high, and how long.
    double height = 0;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      places_.push_back(steps[i].first);
      height += steps[i].second;
      if (i + 1 < steps.size()) treads.emplace_back(height, steps[i + 1].first - steps[i].first);
    }
    std::ranges::sort(treads);
    for (std::size_t i = 0; i < treads.size(); ++i) {
      heights_.push_back(treads[i].first);
      if (terms.size() > 1) places_[i + 1] = places_[i] + treads[i].second;
    }
  }

  double operator()(double probability) const {
    if (places_.empty() || std::isnan(probability)) return not_a_number;
    if (probability <= 0) return -infinity;
    if (probability >= 1) return infinity;
    return places_[std::ranges::lower_bound(heights_, probability) - heights_.begin()];
  }

 private:
  Vector places_;
  Vector heights_;  // Between one place and the next.
};

}  // namespace

Vector Term::differences(const std::function<double(double)>& f) const {
  Vector values(fine.size(), not_a_number);
  for (std::size_t i = 0; i < fine.size(); ++i) {
    if (has_failed(fine[i]) || (!coarse.empty() && has_failed(coarse[i]))) continue;
    values[i] = f(fine[i]) - (coarse.empty() ? 0 : f(coarse[i]));
  }
  return values;
}

OutputSample::OutputSample(const std::vector<Term>& terms, std::size_t replicates, bool bounds_failures)
    : terms_(terms), replicates_(replicates) {
  if (!bounds_failures) return;
  for (const Term& term : terms) {
    failed_share_ += static_cast<double>(std::ranges::count_if(term.differences(), has_failed)) /
                     static_cast<double>(term.fine.size());
  }
  failed_share_ = std::min(failed_share_, 1.0);
}

OutputSample::Expectation OutputSample::expectation(const std::function<double(double)>& f) const {
  double sum = 0;
  double variance = 0;
  std::vector<Moments> parts;
  for (const Term& term : terms_) {
    const Vector values = term.differences(f);
    sum += parts.emplace_back(values).mean;
    if (replicates_ > 0) parts.back() = Moments(replicate_means(values, replicates_));
    variance += parts.back().variance / parts.back().count;
  }
  double doubt = 0;  // One over the degrees of freedom of Welch and Satterthwaite.
  double skewness = 0;
  for (const Moments& part : parts) {
    const double share = variance > 0 ? part.variance / part.count / variance : 0;
    doubt += share * share / (part.count - 1);
    skewness += part.skewness * std::pow(share, 1.5) / std::sqrt(part.count);
  }
  // Student's interval covers a skewed estimate too seldom. The first term of its Edgeworth series mends
  // that.
  const double factor = student_factor(doubt > 0 ? std::max(1 / doubt, 1.0) : 1) +
                        std::abs(skewness) * (2 * normal_factor * normal_factor + 1) / 6;
  const double se = std::sqrt(variance);
  return {{sum, se, sum - factor * se, sum + factor * se}, skewness};
}

Estimate OutputSample::mean() const {
  return expectation(std::identity{}).estimate;
}

Estimate OutputSample::sd() const {
  const Estimate centre = mean();
  const Estimate square =
      expectation([&](double y) { return (y - centre.value) * (y - centre.value); }).estimate;
  const double variance = square.value + centre.se * centre.se;
  if (!(variance > 0)) return {variance <= 0 ? 0 : not_a_number, not_a_number, 0, std::sqrt(square.high)};
  // The logarithm of a variance is much closer to normal.
  const double sd = std::sqrt(variance);
  const double factor = std::exp(square.half_width() / variance / 2);
  return {sd, square.se / (2 * sd), sd / factor, sd * factor};
}

/// How much probability may cross the threshold unseen: in the first term, and between the two levels of each
/// other. Those can differ only near the threshold, and the first term's many values tell how rare that is.
double OutputSample::unseen_share(double threshold) const {
  if (sorted_base_.empty()) {
    std::ranges::remove_copy_if(terms_.front().fine, std::back_inserter(sorted_base_), has_failed);
    if (terms_.size() > 1) std::ranges::sort(sorted_base_);
  }
  const auto count = static_cast<double>(sorted_base_.size());
  double share = unseen_hits / count;
  for (std::size_t l = 1; l < terms_.size(); ++l) {
    const Vector differences = terms_[l].differences();
    const Moments moments(differences);
    double reach = 0;
    for (const double difference : differences) reach = std::fmax(reach, 2 * std::abs(difference));
    const auto near = std::ranges::upper_bound(sorted_base_, threshold + reach) -
                      std::ranges::upper_bound(sorted_base_, threshold - reach);
    share = std::hypot(share, std::min(unseen_hits / moments.count, static_cast<double>(near) / count));
    threshold -= moments.mean;
  }
  return share;
}

Estimate OutputSample::share_above(double threshold) const {
  const Estimate share = expectation([&](double y) { return y > threshold ? 1 : 0; }).estimate;
  const double half_width = std::hypot(share.half_width(), unseen_share(threshold));
  return {share.value, share.se, share.value - half_width, share.value + half_width};
}

Estimate OutputSample::exceedance(double threshold) const {
  Estimate share = share_above(threshold);
  // A sum over levels can leave [0, 1], and the interval must not shrink to a point then.
  const double half_width = share.half_width();
  share.value = std::clamp(share.value, 0.0, 1.0);
  share.low = std::max(share.value - half_width, 0.0) * (1 - failed_share_);
  share.high = std::min(share.value + half_width, 1.0) * (1 - failed_share_) + failed_share_;
  return share;
}

/// Woodruff's (1952) interval: that of the distribution function at the quantile, mapped back.
std::vector<Estimate> OutputSample::quantiles(const Vector& probabilities) const {
  const QuantileFunction quantile(terms_);
  std::vector<Estimate> estimates;
  for (const double probability : probabilities) {
    const double value = quantile(probability);
    // Both sides, since many values may be equal to it.
    const double half_width =
        std::max(share_above(value).half_width(), share_above(std::nextafter(value, -infinity)).half_width());
    const double kept = 1 - failed_share_;
    estimates.push_back({value, not_a_number, quantile((probability - failed_share_) / kept - half_width),
                         quantile(probability / kept + half_width)});
  }
  return estimates;
}

bool OutputSample::rests_on_few() const {
  // An estimate with skewness s is like a count of 1 / s^2 rare events. Cochran's rule asks for 25 of them.
  const double skewness = OutputSample(terms_, 0, false).expectation(std::identity{}).skewness;
  const double events = std::clamp(static_cast<double>(terms_.back().fine.size()) / 32, 8.0, 25.0);
  return events * skewness * skewness > 1;
}

}  // namespace shoal::explore
