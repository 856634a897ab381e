#include "study/training.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/terminal.hpp"
#include "study/models.hpp"
#include "study/resume.hpp"
#include "study/solve_all.hpp"
#include "surrogate/design.hpp"

namespace shoal::study {

Vectors spread_over_prior(const infer::Problem& problem, std::size_t level, std::size_t count,
                          std::uint64_t seed) {
  Vectors points =
      surrogate::latin_hypercube(count, problem.prior.size(), {"training design", {.seed = seed}});
  for (Vector& x : points) x = problem.inputs_at(level, problem.prior.quantiles(std::move(x)));
  return points;
}

surrogate::TrainingData solve_for_training(const ServedModel& model, LoggedModel& logged,
                                           const Vectors& points, std::uint64_t seed) {
  infer::Solved solved = model.solved;
  solved.evaluator = &logged;
  const ModelShape shape = logged.shape(solved.model, solved.config);
  surrogate::TrainingData::check_size(points.size(), total(shape.inputs), total(shape.outputs));
  std::vector<std::uint64_t> seeds(points.size());
  std::ranges::generate(
      seeds, [random = RandomStream("training solves", {.seed = seed})]() mutable { return random.bits(); });
  std::vector<Outcome> outcomes =
      solve_all(solved, points, seeds, model.label + ": training a surrogate", [&] { logged.on_solve(); });

  surrogate::TrainingData data{
      .input_sizes = shape.inputs, .output_sizes = shape.outputs, .config = solved.config};
  std::string failure;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto* error = std::get_if<ModelError>(&outcomes[i].result);
    Vector values = error ? Vector{} : join(std::get<Vectors>(std::exchange(outcomes[i].result, {})));
    if (values.size() == total(shape.outputs) &&
        std::ranges::all_of(values, [](double x) { return std::isfinite(x); })) {
      data.points.push_back(points[i]);
      data.values.push_back(std::move(values));
    } else {
      failure = error ? error->message : "outputs were missing or not finite";
    }
  }
  const std::string failures = fmt::format("{}: {} of {} solves failed", model.label,
                                           points.size() - data.points.size(), points.size());
  if (data.points.size() < 2) throw Error("{}; for example: {}", failures, failure);
  if (data.points.size() < points.size())
    print_note(fmt::format("{}, and are left out; for example: {}", failures, failure));
  return data;
}

surrogate::TrainingData gather_training_data(const ProblemFile& file, const TrainingPlan& plan) {
  const std::size_t level = plan.level.value_or(file.problem.finest());
  if (level > file.problem.finest())
    throw InputError("--level must be from 0 to {}, counting the [[level]] tables", file.problem.finest());
  if (file.problem.levels[level].is_cheap()) throw InputError("level {} is itself a surrogate", level);

  store::EvaluationLog log(plan.log);
  const Models models(file);
  const ServedModel model = served_level(file, models.problem(), level);
  const std::unique_ptr<LoggedModel> logged = resume(log, model, plan.same_model);
  surrogate::TrainingData data = solve_for_training(
      model, *logged, spread_over_prior(file.problem, level, plan.points, plan.seed), plan.seed);
  if (!plan.same_model) refuse_mixed_solves(log, model);
  log.check_health();

  Vector indices(file.parameter_names.size());
  std::iota(indices.begin(), indices.end(), 0);
  for (const double index : file.problem.inputs_at(level, indices))
    data.input_names.push_back(file.parameter_names[static_cast<std::size_t>(index)]);
  data.output_names = file.output_names;
  while (data.output_names.size() < total(data.output_sizes))
    data.output_names.push_back(fmt::format("output {}", data.output_names.size()));
  return data;
}

}  // namespace shoal::study
