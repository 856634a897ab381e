#include "explore/sobol_indices.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "explore/replicated_sequence.hpp"

namespace shoal::explore {
namespace {

/// Fewer and longer replicates are more accurate, and more of them tell their error better.
constexpr std::size_t replicates = 16;

/// Saltelli's design: a sample is two points A and B, and then A with each coordinate in turn from B.
/// Every solve has its own seed, so a model's noise is independent whether or not it heeds seeds.
class Design {
 public:
  Design(std::size_t dimensions, std::uint64_t seed)
      : dimensions_(dimensions), seed_(seed), sequence_(2 * dimensions, replicates, "Sobol indices", seed) {}

  Question operator()(std::size_t number) {
    const std::size_t sample = number / (dimensions_ + 2);
    const std::size_t column = number % (dimensions_ + 2);
    if (std::exchange(sample_, sample) != sample) both_ = sequence_.point(sample);
    Question question{Vector(dimensions_),
                      RandomStream("Sobol solves", {.seed = seed_, .step = number}).bits(),
                      column == 0   ? "A"
                      : column == 1 ? "B"
                                    : "AB" + std::to_string(column - 2)};
    // A and B take the sequence's axes in turn, so the first parameters get its best ones for both.
    for (std::size_t i = 0; i < dimensions_; ++i)
      question.unit[i] = both_[2 * i + (column == 1 || column == i + 2 ? 1 : 0)];
    return question;
  }

 private:
  std::size_t dimensions_;
  std::uint64_t seed_;
  ReplicatedSequence sequence_;
  std::optional<std::size_t> sample_;
  Vector both_;
};

/// The mean of the finite terms, over all the replicates or all but one.
class Average {
 public:
  void add(std::size_t sample, double term) {
    if (!std::isfinite(term)) return;
    sums_[sample % replicates] += term;
    ++counts_[sample % replicates];
  }

  double without(std::size_t left_out) const {
    double sum = 0;
    double count = 0;
    for (std::size_t replicate = 0; replicate < replicates; ++replicate) {
      if (replicate == left_out) continue;
      sum += sums_[replicate];
      count += counts_[replicate];
    }
    return sum / count;
  }

 private:
  std::array<double, replicates> sums_{};
  std::array<double, replicates> counts_{};
};

Estimate jackknifed(const auto& statistic_without) {
  std::array<double, replicates> each{};
  for (std::size_t replicate = 0; replicate < replicates; ++replicate)
    each[replicate] = statistic_without(replicate);
  return Estimate::student(statistic_without(replicates), jackknife_error(each), replicates - 1);
}

/// First-order indices as in Saltelli et al. (2010), and total ones as in Jansen (1999). Noise cancels in
/// the former. It adds its variance to the latter, which the repeats measure and take off again.
SobolIndices estimate(const Vector& values, const Vector& repeats, std::size_t dimensions) {
  const std::size_t width = dimensions + 2;
  Vector ends;
  for (std::size_t row = 0; row < values.size(); row += width)
    ends.insert(ends.end(), {values[row], values[row + 1]});
  const Moments moments(ends);

  Average offset;
  Average square;
  Average noise;
  std::vector<Average> product(dimensions);
  std::vector<Average> gap(dimensions);
  for (std::size_t sample = 0; sample < values.size() / width; ++sample) {
    const double* row = &values[sample * width];
    for (const double end : {row[0] - moments.mean, row[1] - moments.mean}) {
      offset.add(sample, end);
      square.add(sample, end * end);
    }
    const double scatter = repeats.empty() ? 0 : repeats[sample] - row[0];
    noise.add(sample, scatter * scatter / 2);
    for (std::size_t i = 0; i < dimensions; ++i) {
      const double change = row[i + 2] - row[0];
      product[i].add(sample, (row[1] - moments.mean) * change);
      gap[i].add(sample, change * change / 2);
    }
  }

  const auto share = [&](const auto& part) {
    return jackknifed([&](std::size_t out) {
      return part(out) / (square.without(out) - offset.without(out) * offset.without(out));
    });
  };
  SobolIndices indices{
      .mean = moments.mean, .variance = moments.variance, .rests_on_few = variance_rests_on_few(moments)};
  for (std::size_t i = 0; i < dimensions; ++i) {
    indices.first.push_back(share([&](std::size_t out) { return product[i].without(out); }));
    indices.total.push_back(share([&](std::size_t out) { return gap[i].without(out) - noise.without(out); }));
  }
  if (!repeats.empty()) indices.noise = share([&](std::size_t out) { return noise.without(out); });
  return indices;
}

}  // namespace

bool variance_rests_on_few(const Moments& moments) {
  // The count over the kurtosis is the number of equal terms that would make up the sum of squares. It grows
  // with the sample unless the tails are too heavy.
  return moments.count < std::clamp(moments.count / 64, 8.0, 32.0) * moments.kurtosis;
}

std::vector<SobolIndices> sobol_indices(Solver& solver, const SensitivityPlan& plan) {
  const std::size_t dimensions = solver.dimensions();
  const Batch batch{plan.level, plan.samples * (dimensions + 2), Design(dimensions, plan.seed)};
  const auto [values, repeats] = solve_with_repeats(
      solver, batch, dimensions + 2, std::max<std::size_t>(16, plan.samples / 16), plan.samples);
  std::vector<SobolIndices> indices;
  indices.reserve(values.size());
  for (std::size_t k = 0; k < values.size(); ++k)
    indices.push_back(estimate(values[k], repeats[k], dimensions));
  return indices;
}

}  // namespace shoal::explore
