#include "infer/correction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "surrogate/design.hpp"

namespace shoal::infer {
namespace {

/// Before anything is known of level 0's bias, its posterior is widened this much to cover the true one.
constexpr double first_widening = 10;
constexpr double later_widening = 2;
constexpr std::size_t fewest_points = 4;
/// Errors that give the log-likelihood less variance than this still let about 70% of proposals pass.
constexpr double harmless_disturbance = 0.3;
/// Errors beyond this, even far out, could hide a part of the posterior.
constexpr double gross_disturbance = 2;

/// The points solved so far, and each level's outputs there.
struct Evidence {
  Vectors points;
  std::vector<std::vector<Answer>> answers;  // Per level and point.
};

struct Corrected {
  Stage stage;
  double disturbance = infinity;
};

Vectors whitened(Vectors points, const Covariance& shape) {
  for (Vector& x : points) shape.whiten(x);
  return points;
}

/// Points around level 0's posterior that its density had no say in. They show where it is blind.
Vectors scouts(const Prior& prior, Explorer& explorer) {
  const Envelope envelope = explorer.envelope();
  RandomStream random("scouts", explorer.fresh_key());
  Vectors points(100);
  for (Vector& x : points) x = envelope.draw(random);
  std::erase_if(points, [&](const Vector& x) { return prior.log_density(x) == -infinity; });
  return points;
}

void gather(Evidence& evidence, const Prior& prior, std::size_t count, Explorer& explorer, Solves& solves) {
  const Covariance& shape = explorer.proposal().step;
  const auto known = std::ssize(evidence.points);
  const auto pick = [&](const Vectors& candidates, Vectors avoided, std::size_t wanted) {
    avoided.insert(avoided.end(), evidence.points.begin(), evidence.points.end());
    for (const std::size_t index : surrogate::farthest_points(whitened(candidates, shape),
                                                              whitened(std::move(avoided), shape), wanted)) {
      evidence.points.push_back(candidates[index]);
    }
  };
  const std::size_t scouted = count / 5;
  pick(explorer.sample(), {}, count - scouted);
  pick(scouts(prior, explorer), explorer.sample(), scouted);

  const Vectors points(evidence.points.begin() + known, evidence.points.end());
  for (std::size_t level = 0; level < evidence.answers.size(); ++level) {
    std::ranges::move(solves.solve_all(level, points, {"correction", explorer.fresh_key()}),
                      std::back_inserter(evidence.answers[level]));
  }
}

/// The mean squared leave-one-out error of each output, over the `count` points that fit the data best.
Vector error_variances(const Emulator& correction, const Vector& log_likelihoods, std::size_t count) {
  std::vector<std::size_t> best(log_likelihoods.size());
  std::iota(best.begin(), best.end(), 0);
  std::ranges::stable_sort(best, std::greater<>{}, [&](std::size_t i) { return log_likelihoods[i]; });
  best.resize(count);

  Vector variances;
  for (const Vector& errors : correction.leave_one_out()) {
    double squares = 0;
    for (const std::size_t i : best) squares += errors[i] * errors[i];
    variances.push_back(squares / static_cast<double>(best.size()));
  }
  return variances;
}

/// If no trustworthy correction is found, the level stays as the user stated it.
Corrected correct(std::size_t level, const Evidence& evidence, const Problem& problem, const Plan& plan) {
  const Likelihood finest = problem.likelihood_on(problem.finest());
  Vectors points;
  Vectors differences;
  Vector log_likelihoods;
  for (std::size_t i = 0; i < evidence.points.size(); ++i) {
    const std::optional<Vector>& fine = evidence.answers.back()[i].outputs;
    const std::optional<Vector>& coarse = evidence.answers[level][i].outputs;
    if (!fine || !coarse) continue;
    Vector difference = *fine;
    std::ranges::transform(difference, *coarse, difference.begin(), std::minus<>{});
    if (!std::isfinite(difference[0])) continue;  // A log-likelihood may be minus infinity.
    points.push_back(evidence.points[i]);
    differences.push_back(std::move(difference));
    log_likelihoods.push_back(finest(*fine));
  }
  Corrected result{{.level = level,
                    .likelihood = problem.likelihood_on(level),
                    .subchain = plan.subchains[level],
                    .doubtful = true}};
  if (points.size() < fewest_points) return result;

  const auto correction = std::make_shared<Emulator>(problem.prior, points, differences);
  // The worse half lies far out, where the chains will seldom go.
  const Vector variances = error_variances(*correction, log_likelihoods, (points.size() + 1) / 2);
  const double disturbance = finest.disturbance(variances);
  // A log-likelihood has no noise that could absorb the correction's errors. They would raise false
  // peaks that catch every chain, and R-hat would not notice.
  if (!finest.has_data() && disturbance > harmless_disturbance) return result;
  result.stage.correction = correction;
  result.stage.likelihood = finest.with_output_errors(variances);
  result.stage.doubtful =
      finest.disturbance(error_variances(*correction, log_likelihoods, points.size())) > gross_disturbance;
  result.disturbance = disturbance;
  return result;
}

}  // namespace

std::vector<Stage> learn_corrections(const Problem& problem, const Plan& plan, Explorer& explorer,
                                     Solves& solves, std::vector<std::string>& notes) {
  Evidence evidence{.answers = std::vector<std::vector<Answer>>(problem.levels.size())};
  Corrected last;
  for (std::size_t round = 0; round < plan.correction_rounds; ++round) {
    Stage wide = last.stage;
    wide.likelihood =
        wide.correction
            ? wide.likelihood.widened(later_widening)
            : problem.likelihood.widened(problem.levels[0].variance_scale.value_or(first_widening));
    explorer.explore(wide);
    solves.begin_phase(
        fmt::format("learning the correction, round {} of {}", round + 1, plan.correction_rounds), 0);
    gather(evidence, problem.prior, plan.points_per_round, explorer, solves);
    last = correct(0, evidence, problem, plan);
  }
  explorer.explore(last.stage);
  if (!last.stage.correction) {
    notes.emplace_back(
        "Level 0 is not corrected: warm-up could not learn how it differs from the finest level.");
  }

  std::vector<Stage> stages{last.stage};
  for (std::size_t level = 1; level < problem.finest(); ++level) {
    const Corrected middle = correct(level, evidence, problem, plan);
    const bool needless = last.disturbance < harmless_disturbance;
    if (needless || middle.disturbance > last.disturbance / 2) {
      notes.push_back(fmt::format(
          "Level {} was skipped after warm-up: with its learned correction, level {} {}. "
          "Set correction = \"none\" to run every level.",
          level, last.stage.level,
          needless ? "is close enough to the finest level" : "predicts the finest level about as well"));
    } else {
      last = middle;
      stages.push_back(middle.stage);
    }
  }
  return stages;
}

}  // namespace shoal::infer
