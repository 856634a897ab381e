#include "infer/sampler.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "infer/recorder.hpp"
#include "infer/warm_up.hpp"

namespace shoal::infer {
namespace {

constexpr std::size_t shortest_block = 10;
constexpr std::size_t stuck_after_steps = 200;

constexpr double tolerated_failures = 0.01;
constexpr double tolerated_divergences = 0.01;

/// A mode with less of the posterior may go unvisited.
constexpr double least_share = 0.01;

/// A traceback ends in what matters.
std::string in_brief(const std::string& failure) {
  if (failure.find('\n') == std::string::npos) return failure;
  return failure.substr(0, failure.find('\n')) + " ..." + failure.substr(failure.rfind('\n') + 1);
}

/// Runs warmed-up chains in blocks, and decides between blocks whether to go on.
class Sampling {
 public:
  Sampling(Workshop& shop, Ensemble& ensemble)
      : options_(shop.options),
        plan_(shop.plan),
        doubt_(shop.doubt),
        progress_(shop.solves.progress()),
        ensemble_(ensemble),
        after_warm_up_(progress_.levels.back()),
        recorder_(ensemble.target(), options_.chains, shop.solves) {}

  void run() {
    if (!options_.failure_is_rejection) ensemble_.stop_on_error();
    while (const std::size_t steps = next_block()) {
      const std::size_t likely = std::max(forecast(), count() + steps);
      progress_.total = static_cast<double>(options_.chains * likely);
      ensemble_.run(
          steps, [this](std::size_t chain, const Step& step) { recorder_.add(chain, step); },
          likely - count() - steps);
      measure();
    }
  }

  void conclude(Result& result) && {
    result.converged = has_mixed() && !is_stuck() && !fails_too_often() && !diverges_too_often() &&
                       !neglected_mode() && doubt_.empty();
    add_notes(result.notes);
    result.proposal = kernel_names[static_cast<std::size_t>(plan_.leaps ? Kernel::automatic : plan_.kernel)];
    result.correction =
        remedy_names[static_cast<std::size_t>(ensemble_.target().stages[0].correction.kind())];
    std::move(recorder_).conclude(result);
    for (std::size_t i = 0; i < result.draws.size(); ++i) {
      if (!is_pinned(i, result.draws[i])) continue;
      result.parameters[i].mixing = perfect_mixing(result.draws[i]);
      result.parameters[i].mcse = 0;
    }
  }

 private:
  std::size_t count() const { return recorder_.draws()[0][0].size(); }
  bool has_mixed() const { return progress_.ess >= wanted_ess && progress_.r_hat <= wanted_r_hat; }

  /// A mode that may matter, but which the chains have entered too seldom to weigh it. If they never go
  /// there, R-hat cannot tell.
  std::optional<std::size_t> neglected_mode() const {
    const Modes& modes = ensemble_.target().modes;
    const auto draws = static_cast<double>(count() * options_.chains);
    for (std::size_t i = 0; i < modes.size(); ++i) {
      const auto& [inside, entries] = recorder_.traffic()[i];
      const double share = static_cast<double>(inside) / draws;
      // Entries into the mode that holds most draws are exits from the others, which are judged themselves.
      if (share > 0.5 || std::max(share, modes[i].at_most) < least_share) continue;
      if (static_cast<double>(entries) < std::max(5.0, 100 * share)) return i;
    }
    return std::nullopt;
  }

  /// A chain stands still, or the chains have long crept about without meeting.
  bool is_stuck() const {
    const std::optional<std::size_t> mode = neglected_mode();
    const bool apart =
        count() >= plan_.patience && (progress_.ess < 2.5 * static_cast<double>(options_.chains) ||
                                      (mode && recorder_.traffic()[*mode].entries == 0));
    return apart || recorder_.longest_standstill() >= std::max(stuck_after_steps, count() / 4);
  }

  /// On a coarser level they may be that level's own fault, so there they get only a note.
  bool diverges_too_often() const {
    return ensemble_.target().top() == 0 && plan_.kernel == Kernel::nuts &&
           static_cast<double>(recorder_.divergences()) >
               tolerated_divergences * static_cast<double>(count() * options_.chains);
  }

  std::size_t failures() const { return progress_.levels.back().failures - after_warm_up_.failures; }
  std::size_t solves() const { return progress_.levels.back().used() - after_warm_up_.used(); }
  bool fails_too_often() const {
    return !options_.failure_is_rejection &&
           static_cast<double>(failures()) > tolerated_failures * static_cast<double>(solves());
  }

  std::size_t affordable_steps() const {
    const std::size_t left = plan_.max_solves - std::min(plan_.max_solves, progress_.levels.back().used());
    // A step costs at most one finest solve, unless it is a trajectory on that level.
    const bool trajectories = plan_.kernel == Kernel::nuts && progress_.levels.size() == 1;
    const std::size_t steps = count() * options_.chains;
    return left / options_.chains / (trajectories && steps > 0 ? 2 * (solves() / steps + 1) : 1);
  }

  /// How many draws a chain is likely to need in all. R-hat's excess over 1 falls like 1 / draws.
  std::size_t forecast() const {
    if (options_.draws) return count() + std::min(*options_.draws - count(), affordable_steps());
    const double least = wanted_ess / static_cast<double>(options_.chains);
    const double growth = std::max(wanted_ess / progress_.ess, (progress_.r_hat - 1) / (wanted_r_hat - 1));
    const double wanted =
        std::isfinite(growth) ? std::max(least, growth * static_cast<double>(count())) : least;
    return static_cast<std::size_t>(std::min(wanted, static_cast<double>(count() + affordable_steps())));
  }

  /// Blocks shrink as the end comes near: tests stay cheap, and few solves are spent past convergence.
  std::size_t next_block() const {
    if (count() == 0)
      return std::clamp<std::size_t>(std::min(affordable_steps(), plan_.max_draws), 1, shortest_block);
    // An estimate of more effective draws than there are draws is luck, and no reason to stop.
    const bool enough =
        has_mixed() && static_cast<double>(count() * options_.chains) >= wanted_ess && !neglected_mode();
    if (!options_.draws && (enough || is_stuck())) return 0;
    const std::size_t missing = forecast() - std::min(forecast(), count());
    const std::size_t block =
        std::max({shortest_block, count() / 20, std::min(options_.draws ? missing : missing / 4, count())});
    return std::min({block, affordable_steps(), plan_.max_draws - count()});
  }

  /// The data may leave an integer one value. Chains that all keep to it agree, and are not stuck.
  bool is_pinned(std::size_t parameter, const Vectors& chains) const {
    return ensemble_.target().problem->prior[parameter].is_whole() &&
           std::ranges::all_of(chains, [&](const Vector& chain) {
             return std::ranges::count(chain, chains[0][0]) == std::ssize(chain);
           });
  }

  static Mixing perfect_mixing(const Vectors& chains) {
    return {.r_hat = 1, .ess_bulk = static_cast<double>(chains.size() * chains[0].size())};
  }

  void measure() {
    progress_.ess = infinity;
    progress_.r_hat = 0;
    for (std::size_t i = 0; const Vectors& chains : recorder_.draws()) {
      const Mixing mixing = is_pinned(i++, chains) ? perfect_mixing(chains) : measure_mixing(chains);
      // NaN is the worst value of all.
      if (std::isnan(mixing.ess_bulk) || mixing.ess_bulk < progress_.ess) progress_.ess = mixing.ess_bulk;
      if (std::isnan(mixing.r_hat) || mixing.r_hat > progress_.r_hat) progress_.r_hat = mixing.r_hat;
    }
  }

  std::string remedy_for_stuck_chains() const {
    if (progress_.levels.size() == 1) {
      return "The posterior may have several modes, or the model noise. Try a longer warmup, proposal = "
             "\"de_mcz\", "
             "or a surrogate as level 0.";
    }
    return plan_.correction_rounds > 0 ? "The coarser levels mislead the finest even when corrected: try a "
                                         "narrower prior, better levels, "
                                         "or the finest alone."
                                       : "The coarser levels mislead the finest: learn the correction, or "
                                         "raise their variance_scale.";
  }

  std::string place_of(const Mode& mode) const {
    Vector x;
    ensemble_.target().problem->prior.place(mode.envelope.centre(), x);
    return fmt::format("[{:.4g}]", fmt::join(x, ", "));
  }

  std::string note_on_modes() const {
    const Modes& modes = ensemble_.target().modes;
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < modes.size(); ++i) {
      const double share =
          static_cast<double>(recorder_.traffic()[i].draws) / static_cast<double>(count() * options_.chains);
      if (share > 0) parts.push_back(fmt::format("{:.3g}% near {}", 100 * share, place_of(modes[i])));
    }
    return fmt::format("Warm-up found {} separate modes. Of the draws, {}.", modes.size(),
                       fmt::join(parts, ", "));
  }

  std::string remedy_for_modes() const {
    if (plan_.scouts == 0) return "Try proposal = \"auto\", which searches for modes and jumps between them.";
    const char* first = progress_.levels.size() == 1   ? "a surrogate as level 0"
                        : plan_.correction_rounds == 0 ? "correction = \"auto\""
                                                       : "a better level 0, the finest level alone";
    return fmt::format("Try {}, or one study per mode, with a prior that holds only that mode.", first);
  }

  std::string limit_to_raise() const {
    return fmt::format(
        "Raise or remove {} to go on; no finished solve is repeated.",
        count() == options_.draws ? "draws" : fmt::format("max_solves, now {},", plan_.max_solves));
  }

  void add_notes(std::vector<std::string>& notes) const {
    const Modes& modes = ensemble_.target().modes;
    if (!modes.empty()) notes.push_back(note_on_modes());
    if (!doubt_.empty()) notes.push_back("Not converged: " + doubt_);
    if (const std::optional<std::size_t> mode = neglected_mode()) {
      notes.push_back(
          fmt::format("Not converged: the posterior has several modes, and the chains entered the one near "
                      "{} only {} times, too few to weigh it. {}",
                      place_of(modes[*mode]), recorder_.traffic()[*mode].entries,
                      is_stuck() ? remedy_for_modes() : limit_to_raise() + " " + remedy_for_modes()));
    } else if (!has_mixed() && std::ranges::any_of(recorder_.draws(), lie_apart)) {
      notes.push_back(
          "Not converged: the chains are stuck in different places, so the posterior seems to have several "
          "modes. " +
          remedy_for_modes());
    } else if (is_stuck()) {
      notes.push_back(fmt::format("Not converged: the chains are stuck, standing still or far apart. {}",
                                  remedy_for_stuck_chains()));
    } else if (!has_mixed()) {
      notes.push_back(fmt::format(
          "Not converged: the worst parameter has R-hat {:.3f} (wanted: at most {}) and bulk ESS {:.0f} "
          "(wanted: at least {}). {}",
          progress_.r_hat, wanted_r_hat, progress_.ess, wanted_ess, limit_to_raise()));
    }
    if (fails_too_often()) {
      notes.push_back(fmt::format(
          "Not converged: {} of {} finest solves after warm-up returned a number that is not finite, which "
          "cuts the posterior. If those parameters are impossible, set on_failure = \"reject\" under "
          "[sampler].",
          failures(), solves()));
    }
    if (plan_.kernel == Kernel::nuts && recorder_.divergences() > 0) {
      notes.push_back(fmt::format(
          "{}{} of {} trajectories diverged, so the chains may shun a narrow region. Check the model's "
          "gradient, "
          "or compare with another proposal.",
          diverges_too_often() ? "Not converged: " : "", recorder_.divergences(), progress_.levels[0].steps));
    }
    for (std::size_t level = 0; level < progress_.levels.size(); ++level) {
      const LevelTally& tally = progress_.levels[level];
      if (tally.failures > 0) {
        notes.push_back(fmt::format("{} of {} solves failed on level {}; for example, {}.", tally.failures,
                                    tally.used(), level, in_brief(tally.last_failure)));
      }
      if (tally.gradient_failures > 0) {
        notes.push_back(
            fmt::format("{} gradients failed on level {}, which slows the chains but does not bias them.",
                        tally.gradient_failures, level));
      }
    }
  }

  const SamplerOptions& options_;
  const Plan& plan_;
  const std::string& doubt_;
  Progress& progress_;
  Ensemble& ensemble_;
  LevelTally after_warm_up_;  // Of the finest level.
  Recorder recorder_;
};

void judge_fit(const Problem& problem, Result& result) {
  const Likelihood likelihood = problem.likelihood_on(problem.finest());
  if (!likelihood.has_data()) return;
  double least = infinity;
  for (std::size_t i = 0; i < result.outputs.size(); ++i) {
    least = std::min(least, likelihood.chi_square(result.outputs[i],
                                                  problem.noise_scale_at(result.levels.back().states[i])));
  }
  result.least_chi_square = least;
  if (const double misfit = std::sqrt(least / static_cast<double>(likelihood.outputs())); misfit > 5) {
    result.notes.push_back(
        fmt::format("No draw fits the data: the best is {:.0f} noise sd off, as a root mean square. Check "
                    "the units, the noise and the prior.",
                    misfit));
  }
}

}  // namespace

Result sample(const Problem& problem, const SamplerOptions& options, Observer& observer) {
  const Plan plan(problem, options);
  Solves solves(problem, observer);
  Result result;
  Workshop shop{problem, options, plan, solves, result.notes};
  const std::unique_ptr<Ensemble> ensemble = warm_up(shop);

  solves.begin_phase("sampling", 0);
  Sampling sampling(shop, *ensemble);
  sampling.run();
  solves.abandon();
  std::move(sampling).conclude(result);
  judge_fit(problem, result);
  return result;
}

}  // namespace shoal::infer
