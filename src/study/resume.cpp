#include "study/resume.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/terminal.hpp"
#include "core/text.hpp"
#include "study/simulator_model.hpp"
#include "study/solve_all.hpp"
#include "surrogate/design.hpp"

namespace shoal::study {
namespace {

using store::LoggedSolve;

constexpr std::size_t most_probes = 6;
constexpr std::size_t solves_per_probe = 20;

/// The latest model with this identity, unless any version will do. Else the version with the most solves.
std::optional<store::LoggedVersion> closest_version(store::EvaluationLog& log, const std::string& identity,
                                                    bool any_version) {
  std::optional<store::LoggedVersion> closest;
  for (const store::LoggedVersion& version : log.models()) {
    if (version.identity == identity && !any_version) return version;
    if (is_version_of(version.identity, identity) && version.solves > (closest ? closest->solves : 0))
      closest = version;
  }
  return closest;
}

/// Spread over the later half of the solves, which lie where the posterior is.
std::vector<const LoggedSolve*> choose_probes(const std::vector<LoggedSolve>& solves, std::size_t inputs,
                                              std::size_t count) {
  std::vector<const LoggedSolve*> usable;
  for (const LoggedSolve& solve : solves) {
    if (!solve.error && solve.derivative.empty() && join(solve.inputs).size() == inputs)
      usable.push_back(&solve);
  }
  const auto is_finite = [](const LoggedSolve* solve) {
    return std::ranges::all_of(join(solve->outputs), [](double value) { return std::isfinite(value); });
  };
  if (std::ranges::any_of(usable, is_finite)) std::erase_if(usable, std::not_fn(is_finite));
  usable.erase(usable.begin(), usable.begin() + std::ssize(usable) / 2);
  Vectors points(usable.size());
  std::ranges::transform(usable, points.begin(),
                         [](const LoggedSolve* solve) { return join(solve->inputs); });
  Vectors axes = transposed(points);
  for (Vector& axis : axes) {
    const auto [low, high] = std::ranges::minmax(axis);
    for (double& value : axis) value = high > low ? (value - low) / (high - low) : 0;
  }
  const std::vector<std::size_t> chosen = surrogate::farthest_points(transposed(axes), {}, count);
  std::vector<const LoggedSolve*> probes(chosen.size());
  std::ranges::transform(chosen, probes.begin(), [&](std::size_t index) { return usable[index]; });
  return probes;
}

/// Allows for sums that threads add up in another order.
bool agree(const Vector& first, const Vector& second) {
  return std::ranges::equal(first, second, [](double a, double b) {
    return a == b || (std::isnan(a) && std::isnan(b)) || std::abs(a - b) <= 1e-9 * std::abs(a);
  });
}

bool gives_logged_outputs(const ServedModel& model, const std::vector<LoggedSolve>& logged, std::size_t count,
                          const std::string& reason) {
  const infer::Solved& solved = model.solved;
  const auto probes =
      choose_probes(logged, total(solved.evaluator->shape(solved.model, solved.config).inputs), count);
  Vectors points;
  std::vector<std::uint64_t> seeds;
  for (const LoggedSolve* probe : probes) {
    points.push_back(join(probe->inputs));
    seeds.push_back(probe->seed);
  }
  const std::string activity = fmt::format("{}: solving {} again, since {}", model.label,
                                           counted(points.size(), "logged point"), reason);
  bool unchanged = !probes.empty();
  for (std::size_t i = 0; const Outcome& outcome : solve_all(solved, points, seeds, activity)) {
    if (const auto* error = std::get_if<ModelError>(&outcome.result))
      throw Error("{} now fails at a point that it solved before: {}", lower_case(model.label),
                  error->message);
    unchanged = agree(join(probes[i++]->outputs), join(std::get<Vectors>(outcome.result))) && unchanged;
  }
  return unchanged;
}

bool is_unchanged(const ServedModel& model, const store::LoggedVersion& version,
                  const std::vector<LoggedSolve>& logged, const Surroundings& surroundings, bool vouched) {
  if (model.entry().fingerprint || version.solves == 0) return true;
  // Its identity has its files, and a run cannot be repeated with its seed.
  if (model.simulator() && !model.simulator()->is_deterministic()) return true;
  if (const auto& change = surroundings.change()) {
    const std::size_t count = std::clamp<std::size_t>(version.solves / solves_per_probe, 1, most_probes);
    return gives_logged_outputs(model, logged, change->is_mentioned ? count : 1,
                                change->file + " has changed");
  }
  if (surroundings.shows_the_model() && !version.surroundings.empty() && !vouched) return true;
  return gives_logged_outputs(model, logged, 1, "it has no fingerprint");
}

/// The repeats by which methods find noise would get one stored run back, and so find none.
void refuse_false_determinism(const ServedModel& model) {
  SimulatorModel* simulator = model.simulator();
  if (!simulator || !simulator->is_deterministic()) return;
  const infer::Problem& problem = model.file.problem;
  // Off the centre, where noise that is proportional to a parameter may vanish.
  const Vector point =
      problem.inputs_at(model.level, problem.prior.quantiles(Vector(problem.prior.size(), 0.57)));
  simulator->set_checking(true);
  const std::vector<Outcome> outcomes =
      solve_all(model.solved, {point, point}, {1, 2}, model.label + ": checking that it is deterministic");
  simulator->set_checking(false);
  const auto* first = std::get_if<Vectors>(&outcomes.front().result);
  const auto* second = std::get_if<Vectors>(&outcomes.back().result);
  if (!first || !second || agree(join(*first), join(*second))) return;
  throw InputError(
      "{0} is declared deterministic, but two runs with the same parameters and other seeds gave different "
      "outputs. "
      "Correct that with `shoal simulator edit {0} --deterministic false`",
      model.entry().servers.simulator);
}

}  // namespace

std::unique_ptr<LoggedModel> resume(store::EvaluationLog& log, const ServedModel& model, bool same_model) {
  refuse_false_determinism(model);
  const std::string identity = model_identity(model);
  std::optional<store::LoggedVersion> version = closest_version(log, identity, same_model);
  Surroundings surroundings(model, version ? version->surroundings : "");
  if (version && version->identity != identity && !same_model) {
    print_note(
        fmt::format("{} starts afresh: {} has changed. If it computes the same, stop, and add --same-model "
                    "to keep its {} solves.",
                    model.label, first_difference(version->identity, identity), version->solves));
    version.reset();
  }
  std::vector<LoggedSolve> solves;
  if (version) solves = log.solves(version->id);
  if (version && !is_unchanged(model, *version, solves, surroundings, version->identity != identity)) {
    print_note(fmt::format(
        "{} starts afresh: it now gives other outputs at a logged point. A model with random outputs needs a "
        "fingerprint to resume.",
        model.label));
    version.reset();
    solves.clear();
  }
  if (version && same_model) log.relabel(version->id, identity);
  const store::EvaluationLog::ModelId id = version ? version->id : log.add_model(identity);
  if (SimulatorModel* simulator = model.simulator())
    simulator->belongs_to(model.solved.model, model.solved.config,
                          fmt::format("{}.{}", surroundings.study(), id));
  return std::make_unique<LoggedModel>(*model.solved.evaluator, log, id, std::move(solves),
                                       std::move(surroundings));
}

void refuse_mixed_solves(store::EvaluationLog& log, const ServedModel& model) {
  if (!model.simulator()) return;
  std::optional<std::string> file;
  try {
    file = model.simulator()->changed_file();
  } catch (const std::exception& error) {
    print_note(fmt::format("{}: cannot tell whether the simulator has changed meanwhile: {}", model.label,
                           error.what()));
  }
  if (!file) return;
  const std::string identity = model_identity(model);
  Json::Object mixed = Json::parse(identity).object();
  for (auto& [key, value] : mixed) {
    if (key != "files") continue;
    Json::Object files = value.object();
    std::erase_if(files, [&](const auto& entry) { return entry.first == *file; });
    value = std::move(files);
  }
  if (const auto version = closest_version(log, identity, false))
    log.relabel(version->id, Json(mixed).dump(Json::NonFinite::as_words));
  throw Error(
      "{} changed during the study, so the solves may be of two versions. The same command starts afresh; if "
      "the change cannot matter, add --same-model to keep them",
      *file);
}

}  // namespace shoal::study
