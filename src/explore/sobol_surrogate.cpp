#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "explore/sobol_indices.hpp"
#include "surrogate/gaussian_process.hpp"
#include "surrogate/sobol.hpp"

namespace shoal::explore {
namespace {

using surrogate::GaussianProcess;

/// Answers from a Gaussian process, in the place of the model that it was fitted to.
class Predictor final : public Solver {
 public:
  Predictor(const Solver& model, const GaussianProcess& process) : model_(model), process_(process) {}

  std::size_t dimensions() const override { return model_.dimensions(); }
  std::size_t outputs() const override { return model_.outputs(); }
  std::vector<Answers> solve(const std::string& /*phase*/, const std::vector<Batch>& batches) override {
    std::vector<Answers> answers;
    for (const Batch& batch : batches) {
      Vectors& values = answers.emplace_back(Answers{Vectors(outputs(), Vector(batch.count))}).values;
      Vector sums;
      for (std::size_t i = 0; i < batch.count; ++i) {
        throw_if_interrupted();
        sums.assign(outputs(), 0);
        process_.add_prediction(model_.even_scales(batch.ask(i).unit), sums);
        for (std::size_t k = 0; k < sums.size(); ++k) values[k][i] = sums[k];
      }
    }
    return answers;
  }

 private:
  const Solver& model_;
  const GaussianProcess& process_;
};

/// As many samples of the surrogate as take about a second.
std::size_t affordable_samples(const Solver& solver, const GaussianProcess& process, std::size_t points) {
  const std::size_t solves = solver.dimensions() + 3;
  const std::size_t work = points * ((solver.dimensions() + 10) * process.groups().size() + solver.outputs());
  const std::size_t samples = std::clamp<std::size_t>(4'000'000'000 / (solves * work), 1024, 32768);
  return std::bit_floor(std::min(samples, solver.most_solves() / solves));
}

Estimate mean_square(Vector errors) {
  for (double& error : errors) error *= error;
  return mean_of(errors);
}

/// An index is the squared sine of the angle between the output and a space of functions. If the output lies
/// at `angle` to the surrogate, their angles to any space differ by no more than that.
Estimate widened(const Estimate& index, double scale, double angle) {
  const auto turned = [](double share, double by) {
    const double moved = std::asin(std::sqrt(std::clamp(share, 0.0, 1.0))) + by;
    return std::pow(std::sin(std::clamp(moved, 0.0, std::numbers::pi / 2)), 2);
  };
  return {scale * std::clamp(index.value, 0.0, 1.0), not_a_number, turned(index.low, -angle),
          turned(index.high, angle)};
}

void add_surrogate_error(SobolIndices& indices, const Vector& values, const Vector& repeats,
                         const Vector& errors) {
  const Moments moments(values);
  const Estimate missed = mean_square(errors);
  double noise = 0;
  if (!repeats.empty()) {
    Vector changes(repeats.size());
    std::transform(repeats.begin(), repeats.end(), values.begin(), changes.begin(), std::minus<>{});
    const Estimate twice = mean_square(changes);
    noise = std::min(twice.value / 2, missed.value);
    const double whole = indices.variance + noise;
    // No surrogate can predict the noise, so what it misses is a bound.
    indices.noise = {noise / whole, not_a_number, std::clamp(twice.low / 2, 0.0, noise) / whole,
                     std::min(missed.high / whole, 1.0)};
  }
  const double variance = std::min(moments.variance, indices.variance + missed.value);
  const double angle = std::asin(std::sqrt(std::min(missed.high / variance, 1.0)));
  for (auto* each : {&indices.first, &indices.total}) {
    for (Estimate& index : *each)
      index = widened(index, indices.variance / (indices.variance + noise), angle);
  }
  indices.variance += noise;
  indices.rests_on_few = indices.rests_on_few || variance_rests_on_few(moments);
  indices.surrogate_error = std::sqrt(missed.value / moments.variance);
}

}  // namespace

std::vector<SobolIndices> sobol_indices_by_surrogate(Solver& solver, const SensitivityPlan& plan) {
  const surrogate::SobolSequence sequence(solver.dimensions(),
                                          {"surrogate for indices", {.seed = plan.seed}});
  const std::size_t probes = std::max<std::size_t>(4, plan.samples / 32);
  const Batch batch{plan.level, plan.samples - probes, [&](std::size_t i) {
                      return Question{
                          sequence.point(i),
                          RandomStream("training for indices", {.seed = plan.seed, .step = i}).bits(),
                          "training"};
                    }};
  const RepeatedAnswers answers = solve_with_repeats(solver, batch, 1, probes, probes);

  Vectors points;
  Vectors rows;
  for (std::size_t i = 0; Vector & row : transposed(answers.values)) {
    const Vector unit = sequence.point(i++);
    if (!std::ranges::all_of(row, [](double value) { return std::isfinite(value); })) continue;
    points.push_back(solver.even_scales(unit));
    rows.push_back(std::move(row));
  }
  if (points.size() < 8)
    throw Error("only {} solves gave a finite value for every output; a surrogate needs 8", points.size());

  solver.announce("fitting the surrogate");
  GaussianProcess process(points, rows);
  throw_if_interrupted();
  if (GaussianProcess smooth(points, rows, {.family = surrogate::Family::rbf});
      smooth.log_likelihood() > process.log_likelihood()) {
    process = std::move(smooth);
  }

  solver.announce("sampling the surrogate");
  Predictor predictor(solver, process);
  std::vector<SobolIndices> indices = sobol_indices(
      predictor, {.samples = affordable_samples(solver, process, points.size()), .seed = plan.seed});
  for (std::size_t k = 0; k < indices.size(); ++k)
    add_surrogate_error(indices[k], answers.values[k], answers.repeats[k], process.leave_one_out()[k]);
  return indices;
}

}  // namespace shoal::explore
