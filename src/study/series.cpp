#include "study/series.hpp"

#include "core/interrupt.hpp"
#include "study/resume.hpp"
#include "study/thinning.hpp"
#include "study/training.hpp"
#include "surrogate/design.hpp"
#include "surrogate/surrogate.hpp"

namespace shoal::study {
namespace {

constexpr std::size_t curves = 50;
constexpr std::size_t max_values_drawn = 1000;
constexpr std::size_t max_record_drawn = 4000;
/// Training takes posterior draws from the start of the chains, so that a longer run solves nothing new.
constexpr std::size_t early_draws = 10;

ServedModel served(const ProblemFile& file, const infer::Problem& running, const SeriesEntry& entry) {
  ServedModel model = served_level(file, running, entry.level);
  model.solved.model = entry.model;
  model.solved.config = entry.config;
  model.label = fmt::format("Series \"{}\"", entry.title);
  return model;
}

/// Up to `count` draws, spread evenly over the first `length` of every chain, as inputs of the level's model.
Vectors posterior_points(const ServedModel& model, const infer::Result& result, std::size_t length,
                         std::size_t count) {
  const std::size_t all = length * model.file.sampler.chains;
  Vectors points;
  for (std::size_t place = 0; place < all; place += stride_for(all, count)) {
    Vector x;
    for (const Vectors& chains : result.draws) x.push_back(chains[place / length][place % length]);
    points.push_back(model.file.problem.inputs_at(model.level, x));
  }
  return points;
}

surrogate::Surrogate train(const ServedModel& model, std::size_t count, LoggedModel& logged,
                           const infer::Result& result) {
  const std::uint64_t seed = model.file.sampler.seed;
  const Vectors early =
      posterior_points(model, result, std::min(early_draws, result.draws_per_chain()), 1000);
  Vectors points = spread_over_prior(model.file.problem, model.level, count - count / 8, seed);
  for (const std::size_t index : surrogate::farthest_points(early, {}, count / 8))
    points.push_back(early[index]);
  surrogate::TrainingData data = solve_for_training(model, logged, points, seed);
  data.input_names.resize(total(data.input_sizes), "a parameter");
  data.output_names.resize(total(data.output_sizes));
  return surrogate::Surrogate::fit(std::move(data), {.shared_kernel = true});
}

Json draw(const ServedModel& model, const SeriesEntry& entry, const surrogate::Surrogate& fitted,
          const infer::Result& result) {
  const std::size_t length = fitted.data().output_names.size();
  const std::size_t stride = stride_for(length, max_values_drawn);
  const auto curves_at = [&](Vectors points) {
    for (Vector& x : points) x = every(stride, fitted.predict(x));
    return points;
  };
  const auto [first, last] = entry.x.value_or(std::pair(0.0, static_cast<double>(length - 1)));
  Vectors record = entry.record;
  std::erase_if(record, [&, first = first, last = last](const Vector& pair) {
    return pair[0] < first || pair[0] > last;
  });
  const auto accuracy = surrogate::Surrogate::Accuracy::pooled(fitted.accuracy());
  return Json::Object{
      {"title", entry.title},
      {"x_label", entry.x_label},
      {"y_label", entry.y_label},
      {"start", first},
      {"step", (last - first) / static_cast<double>(length - 1) * static_cast<double>(stride)},
      {"prior",
       curves_at(spread_over_prior(model.file.problem, model.level, curves, model.file.sampler.seed + 1))},
      {"posterior", curves_at(posterior_points(model, result, result.draws_per_chain(), curves))},
      {"record", every(stride_for(record.size(), max_record_drawn), record)},
      {"level", entry.level},
      {"solves", fitted.data().points.size()},
      {"error", accuracy.error},
      {"spread", accuracy.spread}};
}

}  // namespace

void check_series(const ProblemFile& file, const infer::Problem& running) {
  for (const SeriesEntry& entry : file.series) {
    try {
      const ModelShape shape =
          served(file, running, entry).solved.evaluator->shape(entry.model, entry.config);
      if (total(shape.inputs) != running.inputs(entry.level) || total(shape.outputs) < 2) {
        throw InputError("it must take {} numbers and return at least 2, not {} and {}",
                         running.inputs(entry.level), total(shape.inputs), total(shape.outputs));
      }
      surrogate::TrainingData::check_size(entry.points, total(shape.inputs), total(shape.outputs));
    } catch (const InputError& error) {
      throw InputError("{}: the model of this series: {}", entry.where, error.what());
    }
  }
}

Json::Array draw_series(const ProblemFile& file, const infer::Problem& running, store::EvaluationLog& log,
                        bool same_model, infer::Result& result) {
  Json::Array all;
  for (const SeriesEntry& entry : file.series) {
    const ServedModel model = served(file, running, entry);
    try {
      const std::unique_ptr<LoggedModel> logged = resume(log, model, same_model);
      all.push_back(draw(model, entry, train(model, entry.points, *logged, result), result));
    } catch (const Interrupted&) {
      throw;
    } catch (const Error& error) {
      result.notes.push_back(
          fmt::format("The report lacks the series \"{}\": {}", entry.title, error.what()));
    }
  }
  return all;
}

}  // namespace shoal::study
