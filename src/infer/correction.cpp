#include "infer/correction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "infer/diagnostics.hpp"
#include "surrogate/design.hpp"

namespace shoal::infer {
namespace {

/// Before anything is known of level 0's bias, its posterior is widened this much to cover the true one.
constexpr double first_widening = 10;
constexpr std::size_t fewest_points = 4;
/// Errors that give the log-likelihood less variance than this still let about 70% of proposals pass.
constexpr double harmless_disturbance = 0.3;
/// Below this they let 99% pass, and no Gaussian process is worth fitting.
constexpr double negligible_disturbance = 3e-4;
/// Errors beyond this, even far out, could hide a part of the posterior.
constexpr double gross_disturbance = 2;
/// A Gaussian process flatters itself, since its kernel was fitted to the points that test it.
constexpr double required_gain = 0.7;

/// The points solved so far, and each level's outputs there.
struct Evidence {
  Vectors free_points;
  Vectors points;
  std::vector<std::vector<Answer>> answers;  // Per level and point.
  Modes modes;                               // The last that were found.
  double noise_scale = 1;                    // A typical one.
};

/// The finest level's outputs minus a coarser one's. The points that fit the data best come first.
struct Differences {
  Vectors points;
  Vectors values;

  /// The other half lies far out, where the chains will seldom go.
  std::ptrdiff_t near() const { return (std::ssize(points) + 1) / 2; }
};

struct Fit {
  Correction correction;
  Vectors errors;  // At each point, if it is left out.
};

struct Corrected {
  Stage stage;
  double disturbance = infinity;
};

void gather(Evidence& evidence, Workshop& shop, const Explorer& explorer) {
  Vectors points;
  Vector scales;
  const auto take = [&](const Vectors& sample, std::size_t count, const Envelope& envelope) {
    for (const std::size_t index : spread_out(sample, evidence.free_points, count, envelope.spread()))
      shop.problem.prior.place(evidence.free_points.emplace_back(sample[index]), points.emplace_back());
  };
  if (const Modes& modes = explorer.proposal().modes; modes.empty()) {
    take(explorer.sample(), shop.plan.points_per_round, explorer.envelope());
  } else {
    // Each point goes to the mode that has the fewest.
    Sizes counts(modes.size());
    for (const Vector& u : evidence.free_points) ++counts[modes.index_at(u)];
    const Sizes before = counts;
    for (std::size_t i = 0; i < shop.plan.points_per_round; ++i) ++*std::ranges::min_element(counts);
    for (std::size_t i = 0; i < modes.size(); ++i) {
      if (counts[i] > before[i]) take(explorer.mode_samples()[i], counts[i] - before[i], modes[i].envelope);
    }
    evidence.modes = modes;
  }
  for (const State& end : explorer.ends()) scales.push_back(shop.problem.noise_scale_at(end.x));
  evidence.noise_scale = median(scales);
  evidence.points.insert(evidence.points.end(), points.begin(), points.end());
  for (std::size_t level = 0; level < evidence.answers.size(); ++level) {
    std::ranges::move(shop.solves.solve_all(level, points, {"correction", shop.fresh_key()}),
                      std::back_inserter(evidence.answers[level]));
  }
}

Differences differences_on(std::size_t level, const Evidence& evidence, const Likelihood& finest) {
  std::vector<std::pair<double, std::size_t>> misfits;
  for (std::size_t i = 0; i < evidence.points.size(); ++i) {
    const std::optional<Vector>& fine = evidence.answers.back()[i].outputs;
    const std::optional<Vector>& coarse = evidence.answers[level][i].outputs;
    // A log-likelihood may be minus infinity.
    if (fine && coarse && std::isfinite(fine->front() - coarse->front()))
      misfits.emplace_back(-finest(*fine), i);
  }
  std::ranges::sort(misfits);
  // Ranks within each mode, or a correction could be fitted to one of them and rule out the others.
  Vector ranks(std::max<std::size_t>(evidence.modes.size(), 1));
  for (auto& [misfit, i] : misfits) misfit = ranks[evidence.modes.index_at(evidence.free_points[i])]++;
  std::ranges::sort(misfits);
  Differences differences;
  for (const auto& [misfit, i] : misfits) {
    differences.points.push_back(evidence.points[i]);
    add_multiple(-1, evidence.answers[level][i].outputs.value(),
                 differences.values.emplace_back(evidence.answers.back()[i].outputs.value()));
  }
  return differences;
}

/// The adaptive error model of Lykkegaard et al. (2023): the differences are taken for noise with a mean.
Fit fit_shift(const Differences& differences) {
  const Vector mean = mean_of({differences.values.begin(), differences.values.begin() + differences.near()});
  Fit fit{{.shift = mean}, deviations_from(mean, differences.values)};
  const auto count = static_cast<double>(differences.near());
  for (std::ptrdiff_t i = 0; i < differences.near(); ++i) {
    for (double& error : fit.errors[i]) error *= count / (count - 1);
  }
  return fit;
}

Fit fit_process(const Differences& differences, const Problem& problem) {
  const auto process = std::make_shared<Emulator>(
      problem.prior.subset(problem.input_indices(problem.finest())), differences.points, differences.values);
  return {{.process = process}, transposed(process->leave_one_out())};
}

/// If no trustworthy correction is found, the level stays as the user stated it.
Corrected correct(std::size_t level, const Evidence& evidence, const Workshop& shop) {
  const Likelihood finest = shop.problem.likelihood_on(shop.problem.finest());
  const Differences differences = differences_on(level, evidence, finest);
  Corrected result{{.level = level,
                    .likelihood = shop.problem.likelihood_on(level),
                    .subchain = shop.plan.subchains[level],
                    .least_share = share_if_doubted}};
  if (differences.points.size() < fewest_points) return result;

  const auto near_errors = [&](const Fit& fit) {
    return Vectors(fit.errors.begin(), fit.errors.begin() + differences.near());
  };
  const auto disturbance = [&](const Vectors& errors) {
    return finest.disturbance(errors, evidence.noise_scale);
  };
  Fit fit = fit_shift(differences);
  const Remedy wanted = shop.options.correction;
  if (wanted == Remedy::learned ||
      (wanted == Remedy::automatic && disturbance(fit.errors) > negligible_disturbance)) {
    Fit learned = fit_process(differences, shop.problem);
    if (wanted == Remedy::learned ||
        disturbance(near_errors(learned)) < required_gain * disturbance(near_errors(fit))) {
      fit = std::move(learned);
    }
  }
  // A log-likelihood has no noise that could absorb the correction's errors. They would raise false
  // peaks that catch every chain, and R-hat would not notice.
  if (!finest.has_data() && disturbance(near_errors(fit)) > harmless_disturbance) return result;
  result.stage.correction = fit.correction;
  result.stage.likelihood = finest.with_output_errors(near_errors(fit), evidence.noise_scale);
  result.stage.least_share = disturbance(fit.errors) > gross_disturbance ? share_if_doubted : 0;
  result.disturbance = disturbance(near_errors(fit));
  return result;
}

}  // namespace

Sizes spread_out(Vectors candidates, Vectors taken, std::size_t count, const Covariance& shape) {
  for (Vector& u : candidates) shape.whiten(u);
  for (Vector& u : taken) shape.whiten(u);
  return surrogate::farthest_points(candidates, taken, count);
}

double outreach(const Prior& prior) {
  return std::min(2.0, 1 + 2 / static_cast<double>(prior.size()));
}

std::vector<Stage> learn_corrections(Workshop& shop, Explorer& explorer) {
  const Problem& problem = shop.problem;
  Evidence evidence{.answers = std::vector<std::vector<Answer>>(problem.levels.size())};
  Corrected last;
  for (std::size_t round = 0; round < shop.plan.correction_rounds; ++round) {
    // The farthest points of a sample already lie well out, so later rounds need no widening.
    Stage wide = last.stage;
    wide.likelihood =
        wide.correction.kind() != Remedy::none
            ? wide.likelihood.widened(round == 1 ? outreach(problem.prior) : 1)
            : problem.likelihood.widened(problem.levels[0].variance_scale.value_or(first_widening));
    explorer.explore(wide, round == 0);
    shop.solves.begin_phase(
        fmt::format("learning the correction, round {} of {}", round + 1, shop.plan.correction_rounds), 0);
    gather(evidence, shop, explorer);
    last = correct(0, evidence, shop);
  }
  explorer.explore(last.stage);
  if (last.stage.correction.kind() == Remedy::none) {
    shop.notes.emplace_back(
        "Level 0 is not corrected: warm-up could not learn how it differs from the finest level.");
  }

  std::vector<Stage> stages{last.stage};
  for (std::size_t level = 1; level < problem.finest(); ++level) {
    const bool needless = last.disturbance < harmless_disturbance;
    const Corrected middle = needless ? last : correct(level, evidence, shop);
    if (needless || middle.disturbance > last.disturbance / 2) {
      shop.notes.push_back(fmt::format(
          "Level {} was skipped after warm-up: with its correction, level {} {}. "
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
