// How the explorer finds separate modes, and makes one proposal for them all.
#include <fmt/format.h>

#include <algorithm>

#include "core/portable_math.hpp"
#include "infer/explorer.hpp"
#include "infer/survey.hpp"
#include "infer/tuning.hpp"

namespace shoal::infer {
namespace {

constexpr std::size_t chains_per_mode = 4;
constexpr std::size_t max_doublings = 2;
/// Chains start only in modes with at least this share.
constexpr double share_for_a_start = 0.02;

/// Where one climb alone found a summit, others may have been found by none.
bool is_lucky(const Survey::Summit& summit) {
  return summit.finders < 2;
}

bool mostly_covers(const Envelope& envelope, const Vectors& sample) {
  const double bulk = 4 + 2 * static_cast<double>(envelope.centre().size());
  return 2 * std::ranges::count_if(sample,
                                   [&](const Vector& u) { return envelope.distance_squared(u) < bulk; }) >
         std::ssize(sample);
}

}  // namespace

/// If the chains have already been everywhere that matters, their proposal stays as it is.
void Explorer::search_modes(const Target& target, const std::vector<Vectors>& paths) {
  shop_.solves.begin_phase("searching for other modes", 0);
  Survey survey(target, Window::implied_covariance(proposal_), shop_);
  Vectors ends(ends_.size());
  std::ranges::transform(ends_, ends.begin(), &State::u);
  const std::vector<Peak> above_chains = survey.climb_from(ends);
  if (summits_.size() > 1) survey.climb_from(summits_);
  survey.scout(shop_.plan.scouts);

  const auto& summits = survey.summits();
  const bool none_astray = !sample_.empty() && std::ranges::all_of(above_chains, [&](const Peak& peak) {
    return survey.matters(peak);
  });
  const bool suffices = none_astray && survey.is_toured_by(paths, envelope().spread()) &&
                        std::ranges::all_of(summits, [&](const Survey::Summit& summit) {
                          return survey.reaches(summit.peak, sample_);
                        });
  for (std::size_t i = 0; !suffices && i < max_doublings && std::ranges::any_of(summits, is_lucky); ++i)
    survey.scout(shop_.plan.scouts << i);
  summits_.clear();
  for (const Survey::Summit& summit : summits) summits_.push_back(summit.peak.u);
  if (suffices) return;
  std::vector<Tuned> parts = tune_to_each_summit(target, survey);
  const bool only_ripples = parts.size() == 1 && none_astray && mostly_covers(envelope(), parts[0].sample);
  if (!only_ripples) adopt(std::move(parts));
}

std::vector<Explorer::Tuned> Explorer::tune_to_each_summit(const Target& target, Survey& survey) {
  const Plan& plan = shop_.plan;
  shop_.solves.begin_phase("tuning the proposal to each mode", 0);
  std::vector<Tuned> parts;
  Vectors visited;
  std::size_t lucky = 0;
  bool left_out = false;
  for (const Survey::Summit& summit : survey.summits()) {
    if (survey.reaches(summit.peak, visited)) continue;
    left_out = parts.size() == plan.max_modes;
    if (left_out) break;
    survey.afford(chains_per_mode * (plan.mode_steps + 1));
    const std::vector<State> starts =
        viable_states(target, Vectors(chains_per_mode, summit.peak.u), shop_.fresh_key(), shop_.solves);
    if (starts.empty()) continue;
    Tuned part = tune(target, Window::suited_to(survey.covariance_at(summit.peak), plan.kernel), starts,
                      plan.mode_steps);
    visited.insert(visited.end(), part.sample.begin(), part.sample.end());
    // The chains may have slid into a mode that is known.
    if (std::ranges::any_of(
            parts, [&](const Tuned& other) { return mostly_covers(other.proposal.envelope, part.sample); }))
      continue;
    lucky += is_lucky(summit);
    parts.push_back(std::move(part));
  }
  if (left_out || lucky > 2) {
    shop_.doubt = fmt::format(
        "the posterior has several modes, and {}. Narrow the prior to those that matter, or remove a "
        "symmetry from the parameters.{}",
        left_out ? fmt::format("more than the {} that can be sampled", plan.max_modes)
                 : fmt::format("{} of them were so hard to find that there are likely more", lucky),
        shop_.problem.levels[0].is_cheap() ? "" : " A surrogate as level 0 allows a wider search.");
  }
  return parts;
}

void Explorer::adopt(std::vector<Tuned> parts) {
  if (parts.empty()) return;
  const auto log_mass = [](const Tuned& part) { return part.proposal.envelope.log_mass(); };
  std::ranges::stable_sort(parts, std::greater<>{}, log_mass);
  Vector log_masses(parts.size());
  std::ranges::transform(parts, log_masses.begin(), log_mass);
  const double total = log_sum(log_masses);

  const double share_from_prior = proposal_.share_from_prior;
  proposal_ = parts.front().proposal;
  proposal_.share_from_prior = share_from_prior;
  sample_.clear();
  Modes modes;
  for (const Tuned& part : parts) {
    modes.push_back({.envelope = part.proposal.envelope, .step = part.proposal.step, .share = 0});
    sample_.insert(sample_.end(), part.sample.begin(), part.sample.end());
  }
  // Envelopes may overlap, so a part's mass goes to wherever its points belong.
  std::size_t homes = 0;
  for (const Tuned& part : parts) {
    const double share = portable::exp(log_mass(part) - total);
    homes += share >= share_for_a_start;
    for (const Vector& u : part.sample)
      modes[modes.index_at(u)].share += share / static_cast<double>(part.sample.size());
  }
  for (Mode& mode : modes) mode.at_most = mode.share;
  // Chains that start in different modes let R-hat tell whether they mix.
  for (std::size_t i = 0; i < ends_.size(); ++i) {
    const std::vector<State>& ends = parts[i % homes].ends;
    ends_[i] = ends[i / homes % ends.size()];
  }
  if (parts.size() < 2) return;
  proposal_.modes = std::move(modes);
  for (Tuned& part : parts) mode_samples_.push_back(std::move(part.sample));
}

}  // namespace shoal::infer
