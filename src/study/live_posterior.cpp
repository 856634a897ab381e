#include "study/live_posterior.hpp"

#include <bit>
#include <cmath>

#include "core/audience.hpp"
#include "infer/diagnostics.hpp"
#include "study/outputs.hpp"
#include "study/thinning.hpp"

namespace shoal::study {
namespace {

constexpr std::size_t most_parameters = 24;
constexpr std::size_t most_numbers = 60'000;
constexpr std::size_t most_tests = 1000;
/// Fewer have no R-hat.
constexpr std::size_t fewest_draws = 4;

/// `chains` are by chain, draw and parameter.
void add_sample(Json::Object& view, const std::vector<std::string>& names, std::vector<Vectors> chains) {
  const bool has_draws = chains.front().size() >= fewest_draws;
  Json::Array draws;
  Json::Object estimates;
  for (std::size_t i = 0; has_draws && i < names.size(); ++i) {
    Vectors values;
    for (const Vectors& chain : chains) {
      values.emplace_back();
      for (const Vector& draw : chain) values.back().push_back(draw[i]);
    }
    const infer::Diagnostics found = infer::diagnose(values);
    estimates.emplace_back(names[i], parameter_summary(found, {found.moments.mean, found.mcse}));
    draws.emplace_back(values);
  }
  view.insert(
      view.end(),
      {{"parameter_names", names}, {"parameters", std::move(estimates)}, {"draws", std::move(draws)}});
}

}  // namespace

LivePosterior::LivePosterior(const ProblemFile& file)
    : file_(file),
      parameters_(std::min(file.parameter_names.size(), most_parameters)),
      capacity_(std::clamp<std::size_t>(most_numbers / parameters_ / file.sampler.chains, 16, 2000)),
      chains_(file.sampler.chains, infer::Thinned<Vector>(capacity_)),
      counts_(file.sampler.chains) {}

void LivePosterior::add(const infer::Draw& draw) {
  if (!audience() || draw.level + 1 != file_.levels.size()) return;
  ++counts_[draw.chain];
  chains_[draw.chain].offer(
      [&] { return Vector(draw.parameters.begin(), draw.parameters.begin() + parameters_); });
}

void LivePosterior::show(const infer::Progress& progress) {
  if (!audience()) return;
  const std::size_t count = std::ranges::min(counts_);
  if (std::isfinite(progress.ess) && (tests_.empty() || tests_.back()[1] != progress.ess)) {
    if (tests_.size() == most_tests) tests_ = every(2, tests_);
    tests_.push_back({static_cast<double>(count), progress.ess, progress.r_hat});
  }
  if (!audience()->wants_view()) return;

  // Chains that are ahead have been thinned further, and the diagnostics need equally many draws from each.
  const auto stride_at = [&](std::size_t seen) { return std::bit_ceil(stride_for(seen, capacity_)); };
  const std::size_t thinning = stride_at(std::ranges::max(counts_));
  std::vector<Vectors> chains;
  for (std::size_t chain = 0; chain < chains_.size(); ++chain) {
    chains.push_back(every(thinning / stride_at(counts_[chain]), chains_[chain].items()));
    chains.back().resize((count + thinning - 1) / thinning);
  }
  Json::Array levels;
  for (std::size_t i = 0; i < progress.levels.size(); ++i) {
    const infer::LevelTally& tally = progress.levels[i];
    levels.emplace_back(Json::Object{{"description", file_.levels[i].description},
                                     {"evaluations", tally.evaluations},
                                     {"failures", tally.failures},
                                     {"acceptance", tally.acceptance()},
                                     {"seconds_per_solve", tally.seconds_per_solve()}});
  }
  Json::Object view{{"levels", std::move(levels)},
                    {"tests", tests_},
                    {"draws_per_chain", count},
                    {"thinning", thinning},
                    {"parameters_omitted", file_.parameter_names.size() - parameters_}};
  const std::vector names(file_.parameter_names.begin(), file_.parameter_names.begin() + parameters_);
  audience()->show_view([view = std::move(view), names, chains = std::move(chains)]() mutable {
    add_sample(view, names, std::move(chains));
    return Json(std::move(view));
  });
}

}  // namespace shoal::study
