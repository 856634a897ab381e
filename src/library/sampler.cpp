#include "shoal/sampler.hpp"

#include <algorithm>

#include "core/model_threads.hpp"
#include "core/spelling.hpp"
#include "infer/sampler.hpp"
#include "surrogate/gaussian_process.hpp"

namespace shoal {
namespace {

constexpr std::size_t max_threads = 1024;

/// Levels may have different models of one name, and one pool of threads tells them apart by name.
class Renamed final : public Model {
 public:
  Renamed(std::shared_ptr<const Model> model, std::string name)
      : model_(std::move(model)), name_(std::move(name)) {}

  std::string name() const override { return name_; }
  Sizes input_sizes(const Json& config) const override { return model_->input_sizes(config); }
  Sizes output_sizes(const Json& config) const override { return model_->output_sizes(config); }
  Vectors evaluate(const Vectors& inputs, const Json& config) const override {
    return model_->evaluate(inputs, config);
  }
  bool supports(Operation operation) const override { return model_->supports(operation); }
  Vector differentiate(Operation operation, const Derivative& derivative, const Vectors& inputs,
                       const Json& config) const override {
    return model_->differentiate(operation, derivative, inputs, config);
  }

 private:
  std::shared_ptr<const Model> model_;
  std::string name_;
};

void expect_within(const char* name, std::optional<std::size_t> value, std::size_t least, std::size_t most) {
  if (value && (*value < least || *value > most))
    throw InputError("{} must be from {} to {}, not {}", name, least, most, *value);
}

template <class Choice>
Choice choice_of(const char* what, const std::string& name, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw InputError("{}", unknown_name(what, name, names));
  return static_cast<Choice>(found - names.begin());
}

infer::Distribution distribution_of(const Prior& prior) {
  using infer::Distribution;
  const auto whole = [&] {
    switch (prior.family) {
      case Prior::Family::uniform:
        return Distribution::uniform(prior.first, prior.second);
      case Prior::Family::normal:
        return Distribution::normal(prior.first, prior.second);
      case Prior::Family::lognormal:
        return Distribution::lognormal(prior.first, prior.second);
      case Prior::Family::half_normal:
        return Distribution::half_normal(prior.first);
      default:
        return Distribution::half_cauchy(prior.first);
    }
  }();
  return prior.low == -infer::infinity && prior.high == infer::infinity
             ? whole
             : whole.bounded(prior.low, prior.high);
}

infer::Likelihood likelihood_of(const InverseProblem& problem) {
  if (problem.sd.size() + problem.covariance.size() != problem.data.size() ||
      (!problem.sd.empty() && !problem.covariance.empty()))
    throw InputError("the {} values of the data need either as many sds or as many rows of a covariance",
                     problem.data.size());
  if (problem.data.empty()) return {};
  if (!std::ranges::all_of(problem.data, [](double value) { return std::isfinite(value); }))
    throw InputError("the data must be finite");
  if (problem.sd.empty()) return {problem.data, infer::Covariance::full(problem.covariance)};
  Vector variances;
  for (const double sd : problem.sd) {
    if (!(sd > 0 && std::isnormal(sd * sd))) throw InputError("an sd must be above 0 and finite, not {}", sd);
    variances.push_back(sd * sd);
  }
  return {problem.data, infer::Covariance::diagonal(variances)};
}

infer::Level level_of(const std::vector<Level>& levels, std::size_t number, const infer::Problem& problem) {
  const Level& level = levels[number];
  expect_within("subchain", level.subchain, 1, 1'000'000);
  if (!level.model) {
    expect_within("surrogate_points", level.surrogate_points, 4, surrogate::GaussianProcess::max_points);
    std::size_t of = number;
    while (!levels[of].model) ++of;
    return {.source = infer::Surrogate{of, level.surrogate_points}, .subchain = level.subchain};
  }
  const Sizes inputs = level.model->input_sizes(level.config),
              outputs = level.model->output_sizes(level.config);
  if (total(inputs) != problem.prior.size() || total(outputs) != problem.likelihood.outputs()) {
    throw InputError("the model of level {} takes {} numbers and returns {}, but the problem needs {} and {}",
                     number, total(inputs), total(outputs), problem.prior.size(),
                     problem.likelihood.outputs());
  }
  if (!level.is_cheap)
    return {.source = infer::Solved{.model = std::to_string(number), .config = level.config},
            .subchain = level.subchain};
  if (inputs.size() != 1 || outputs.size() != 1 || !level.config.object().empty())
    throw InputError("level {} is cheap, so it must have one input vector, one output vector and no config",
                     number);
  return {.source = infer::Direct{level.model}, .subchain = level.subchain};
}

infer::SamplerOptions options_of(const SamplerOptions& options) {
  expect_within("threads", options.threads, 1, max_threads);
  expect_within("chains", options.chains, 1, 1024);
  expect_within("draws", options.draws, 4, 100'000'000);
  expect_within("warmup", options.warmup, 0, 100'000'000);
  return {.seed = options.seed,
          .chains = options.chains,
          .draws = options.draws,
          .warmup = options.warmup,
          .max_solves = options.max_solves,
          .proposal = choice_of<infer::Kernel>("proposal", options.proposal, infer::kernel_names),
          .correction = choice_of<infer::Remedy>("correction", options.correction, infer::remedy_names),
          .failure_is_rejection = options.failure_is_rejection};
}

Posterior posterior_of(infer::Result result) {
  Posterior posterior{.converged = result.converged, .notes = std::move(result.notes)};
  for (std::size_t i = 0; i < result.parameters.size(); ++i) {
    const infer::Diagnostics& found = result.parameters[i];
    const infer::Estimate& multilevel = result.parameter_means[i].multilevel;
    posterior.parameters.push_back({found.moments.mean, found.moments.sd, found.mcse, found.mixing.ess_bulk,
                                    found.mixing.r_hat, multilevel.mean, multilevel.mcse,
                                    std::move(result.draws[i])});
  }
  for (const infer::LevelResult& level : result.levels)
    posterior.evaluations.push_back(level.tally.evaluations);
  return posterior;
}

}  // namespace

Posterior sample(const InverseProblem& problem, const SamplerOptions& options) {
  const infer::SamplerOptions settings = options_of(options);
  if (problem.priors.empty()) throw InputError("the problem needs a prior for each parameter");
  if (problem.levels.empty() || !problem.levels.back().model)
    throw InputError("the problem needs a last level with a model, which defines the answer");
  std::vector<infer::Distribution> priors;
  std::ranges::transform(problem.priors, std::back_inserter(priors), distribution_of);
  infer::Problem posed{.prior = infer::Prior(std::move(priors)), .likelihood = likelihood_of(problem)};
  std::vector<std::shared_ptr<const Model>> models;
  for (std::size_t number = 0; number < problem.levels.size(); ++number) {
    posed.levels.push_back(level_of(problem.levels, number, posed));
    if (const auto* solved = std::get_if<infer::Solved>(&posed.levels.back().source))
      models.push_back(std::make_shared<Renamed>(problem.levels[number].model, solved->model));
  }
  ModelThreads threads(std::move(models), options.threads);
  for (infer::Level& level : posed.levels) {
    if (auto* solved = std::get_if<infer::Solved>(&level.source)) solved->evaluator = &threads;
  }
  infer::Observer nobody;
  return posterior_of(infer::sample(posed, settings, nobody));
}

}  // namespace shoal
