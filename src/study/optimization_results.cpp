#include "study/optimization_results.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "study/frame_solver.hpp"

namespace shoal::study {
namespace {

using explore::Ending;
using explore::Trial;

/// The report lists this many solves, or fewer if they have more numbers than this in all.
constexpr std::size_t max_listed = 3000;
constexpr std::size_t max_listed_numbers = 100'000;

std::size_t failures_of(const explore::Search& search) {
  return std::ranges::count_if(search.trials(), &Trial::failed);
}

Verdict verdict_on(const Optimized& found) {
  const explore::Search& search = found.search;
  const explore::Best best = search.best().value();
  Verdict verdict;
  const auto fault = [&](std::string note) {
    verdict.notes.push_back(std::move(note));
    verdict.converged = false;
  };
  if (const std::size_t failures = failures_of(search); failures > 0) {
    verdict.notes.push_back(
        fmt::format("{} of {} solves failed, and the search steered away from them. The first failure: {}",
                    failures, search.trials().size(), found.first_failure));
  }
  if (best.confirmations > 1) {
    verdict.notes.push_back(fmt::format(
        "The model is noisy, so the value is the mean of {} solves made after the point was chosen.",
        best.confirmations));
  } else if (search.is_noisy()) {
    fault(
        "The model is noisy, and too few solves have confirmed this point, so its value may be luck. Run "
        "again with a larger --budget.");
  } else if (std::ranges::all_of(search.trials(), [&](const Trial& trial) {
               return trial.failed() || trial.value == best.trial->value;
             })) {
    fault("No two solves gave different values, so nothing speaks for this point.");
  } else if (search.ending() == Ending::limit) {
    fault(
        "The search reached its default budget before it had settled. A larger --budget goes on from here.");
  } else if (search.ending() == Ending::budget && !search.has_stalled()) {
    verdict.notes.emplace_back(
        "The budget ended the search before it had settled. A larger one goes on from here.");
  }
  std::vector<std::string> cut_off;
  for (const std::size_t i : found.goal.parameters()) {
    if (found.goal.range(i).cuts_off(found.best_parameters[i]))
      cut_off.push_back(found.file.parameter_names[i]);
  }
  verdict.fault(cut_off,
                "the best point lies where the search cuts off the prior's tail, and better ones may lie "
                "beyond; bounds = [low, high] sets the range");
  return verdict;
}

}  // namespace

Json::Object Optimized::summary() const {
  Json::Object parameters;
  Json::Object region;
  for (const std::size_t i : goal.parameters()) {
    parameters.emplace_back(file.parameter_names[i], best_parameters[i]);
    region.emplace_back(file.parameter_names[i], Vector{goal.range(i).low(), goal.range(i).high()});
  }
  const explore::Best best = search.best().value();
  const auto [low, high] = std::minmax({goal.sign() * best.value.low, goal.sign() * best.value.high});
  double seconds = 0;
  for (const Trial& trial : search.trials()) seconds += trial.seconds;
  const std::size_t solves = search.trials().size();
  Json::Array levels;
  for (std::size_t index = 0; index < file.levels.size(); ++index) {
    const bool ran = index == level;
    levels.emplace_back(
        Json::Object{{"description", file.levels[index].description},
                     {"evaluations", ran ? solves : 0},
                     {"failures", ran ? failures_of(search) : 0},
                     {"seconds_per_solve", ran ? Json(seconds / static_cast<double>(solves)) : Json()}});
  }

  constexpr std::array kinds{"minimum", "maximum", "posterior_mode"};
  const Verdict verdict = verdict_on(*this);
  const explore::Optimiser optimiser = search.optimiser();
  return {{"converged", verdict.converged},
          {"notes", verdict.notes},
          {"goal", kinds[static_cast<std::size_t>(goal.kind())]},
          {"objective",
           goal.kind() == Goal::Kind::posterior_mode ? "log posterior" : output_names[goal.output()]},
          {"best", Json::Object{{"parameters", parameters},
                                {"value", goal.sign() * best.value.value},
                                {"value_interval", best.confirmations > 1 ? Json(Vector{low, high}) : Json()},
                                {"confirmations", best.confirmations},
                                {"outputs", best_outputs.empty() ? Json() : Json(best_outputs)}}},
          {"optimizer", optimiser == explore::Optimiser::automatic
                            ? "design"
                            : std::string(explore::optimiser_names[static_cast<std::size_t>(optimiser)])},
          {"stopped_by", std::string(explore::ending_names[static_cast<std::size_t>(search.ending())])},
          {"settled", search.has_stalled()},
          {"noisy", search.is_noisy()},
          {"evaluations", solves},
          {"failures", failures_of(search)},
          {"region", region},
          {"level", level},
          {"levels", levels}};
}

Json::Object Optimized::report() const {
  const explore::Trials& trials = search.trials();
  const std::size_t room = std::min(max_listed, max_listed_numbers / goal.dimensions());
  const std::size_t thinning = (trials.size() + room - 1) / room;
  Sizes numbers;
  Vector values;
  std::vector<std::string> roles;
  Vectors points;
  Vectors records;
  double least = infer::infinity;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const Trial& trial = trials[i];
    if (!trial.failed() && trial.value < least) {
      least = trial.value;
      if (records.size() > max_listed) records.pop_back();
      records.push_back({static_cast<double>(i + 1), goal.sign() * least});
    }
    if (i % thinning != 0) continue;
    numbers.push_back(i + 1);
    values.push_back(goal.sign() * trial.value);
    roles.emplace_back(explore::role_names[static_cast<std::size_t>(trial.role)]);
    points.push_back(goal.inputs_at(trial.point));
  }
  Json::Array inputs;
  for (std::size_t axis = 0; const Vector& along : transposed(points)) {
    const std::size_t i = goal.parameters()[axis++];
    inputs.emplace_back(Json::Object{{"name", file.parameter_names[i]},
                                     {"logarithmic", goal.range(i).is_logarithmic()},
                                     {"values", along}});
  }
  return {{"solves", Json::Object{{"thinning", thinning},
                                  {"number", numbers},
                                  {"value", values},
                                  {"role", roles},
                                  {"inputs", inputs}}},
          {"records", records}};
}

}  // namespace shoal::study
