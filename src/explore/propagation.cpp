#include "explore/propagation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "explore/replicated_sequence.hpp"

namespace shoal::explore {
namespace {

constexpr std::size_t sequence_replicates = 32;

/// A variance from few samples is no ground for a great many more, so a long way is gone by halves.
double next_step(double count, double wanted) {
  return std::min(wanted, std::clamp(std::sqrt(count * wanted), 2 * count, 16 * count));
}

double term_cost(const Vector& costs, std::size_t term) {
  return costs[term] + (term > 0 ? costs[term - 1] : 0);
}

std::size_t solves_for(const Sizes& counts) {
  return 2 * total(counts) - counts.front();
}

class Sampler {
 public:
  Sampler(Solver& solver, const PropagationPlan& plan)
      : solver_(solver), plan_(plan), counts_(plan.levels.size()) {
    result_.outputs.assign(solver.outputs(), std::vector<Term>(plan.levels.size()));
    result_.costs = plan.costs;
    if (plan.sampling != Sampling::quasi_random) return;
    result_.replicates = sequence_replicates;
    sequence_.emplace(solver.dimensions(), sequence_replicates, Purpose("propagation sequence"), plan.seed);
  }

  Propagation run() {
    Sizes wanted(counts_.size(), plan_.samples);
    solver_.check_room(solves_for(wanted));
    if (solves_for(wanted) > plan_.max_solves) {
      throw InputError("the first samples need {} solves, but max_solves is {}", solves_for(wanted),
                       plan_.max_solves);
    }
    for (std::size_t round = 1; wanted != counts_; ++round) {
      extend(wanted, plan_.tolerances.empty() ? "sampling" : fmt::format("sampling, round {}", round));
      wanted = affordable(next_counts());
    }
    return std::move(result_);
  }

 private:
  Question question(std::size_t term, std::size_t number, const char* role) const {
    const auto level = static_cast<std::uint32_t>(plan_.levels[term]);
    RandomStream random("propagation", {.seed = plan_.seed, .level = level, .step = number});
    Question question{Vector(solver_.dimensions()), random.bits(), role};
    if (sequence_) {
      question.unit = sequence_->point(number);
    } else {
      for (double& coordinate : question.unit) coordinate = random.uniform();
    }
    return question;
  }

  void extend(const Sizes& wanted, const std::string& phase) {
    std::vector<Batch> batches;
    for (std::size_t term = 0; term < counts_.size(); ++term) {
      const auto add = [&](std::size_t level, const char* role) {
        batches.push_back(
            {level, wanted[term] - counts_[term],
             [=, this, first = counts_[term]](std::size_t i) { return question(term, first + i, role); }});
      };
      if (term > 0) add(plan_.levels[term - 1], "coarse");
      add(plan_.levels[term], term > 0 ? "fine" : "sample");
    }
    std::vector<Answers> answers = solver_.solve(phase, batches);
    const auto append = [](Vector& to, const Vector& more) { to.insert(to.end(), more.begin(), more.end()); };
    for (std::size_t k = 0; k < result_.outputs.size(); ++k) {
      for (std::size_t term = 0; term < counts_.size(); ++term) {
        append(result_.outputs[k][term].fine, answers[2 * term].values[k]);
        if (term > 0) append(result_.outputs[k][term].coarse, answers[2 * term - 1].values[k]);
      }
    }
    counts_ = wanted;
    if (result_.costs.empty()) measure_costs(answers);
  }

  /// Ratios of medians, rounded to powers of two. That loses under 3% of the saving, and most runs of a study
  /// then choose the same numbers of samples.
  void measure_costs(std::vector<Answers>& answers) {
    for (std::size_t term = 0; term < counts_.size(); ++term) {
      Vector& seconds = answers[2 * term].seconds;
      std::ranges::sort(seconds);
      result_.costs.push_back(std::max(seconds[seconds.size() / 2], 1e-9));
    }
    const double finest = result_.costs.back();
    for (double& cost : result_.costs) cost = std::exp2(std::round(std::log2(cost / finest)));
  }

  Sizes next_counts() {
    Vector wanted(counts_.begin(), counts_.end());
    result_.meets_tolerances = true;
    for (std::size_t k = 0; k < plan_.tolerances.size(); ++k) {
      const Estimate mean = result_.sample(k, false).mean();
      if (std::isinf(plan_.tolerances[k]) || mean.half_width() <= plan_.tolerances[k]) continue;
      result_.meets_tolerances = false;
      if (!std::isfinite(mean.half_width())) continue;  // More failures would not help.
      if (sequence_) {
        wanted[0] = 2 * static_cast<double>(counts_[0]);
      } else {
        // Aiming a little beyond the tolerance saves rounds, in whose last solves servers stand idle. The
        // interval of a small sample is wider than that of the final one will be, and must not set the aim.
        const double se = std::min(plan_.tolerances[k] / (1.07 * normal_factor), 0.97 * mean.se);
        ask_for(result_.outputs[k], se, wanted);
      }
    }
    Sizes counts;
    for (std::size_t term = 0; term < counts_.size(); ++term)
      counts.push_back(std::ceil(next_step(static_cast<double>(counts_[term]), wanted[term])));
    return counts;
  }

  /// The cheapest counts for this standard error are in proportion to sqrt(variance / cost) (Giles, 2008).
  /// A term that already has more than its share keeps them, which leaves the others less to do.
  void ask_for(const std::vector<Term>& terms, double se, Vector& wanted) const {
    Vector variances;
    for (const Term& term : terms) {
      const Moments moments(term.differences());
      variances.push_back(moments.variance * static_cast<double>(term.fine.size()) / moments.count);
    }
    const auto count = [&](std::size_t term, double effort) {
      return std::max(wanted[term], effort * std::sqrt(variances[term] / term_cost(result_.costs, term)));
    };
    double low = 0;
    double high = 0;
    for (std::size_t term = 0; term < terms.size(); ++term)
      high += std::sqrt(variances[term] * term_cost(result_.costs, term)) / (se * se);
    for (int halving = 0; halving < 40; ++halving) {
      const double effort = (low + high) / 2;
      double variance = 0;
      for (std::size_t term = 0; term < terms.size(); ++term)
        variance += variances[term] / count(term, effort);
      (variance > se * se ? low : high) = effort;
    }
    for (std::size_t term = 0; term < terms.size(); ++term) wanted[term] = count(term, high);
  }

  /// Cuts all the increases by one factor. A sequence keeps its balance only if it doubles.
  Sizes affordable(Sizes wanted) const {
    const std::size_t room = std::min(plan_.max_solves, solver_.most_solves()) - solves_for(counts_);
    const std::size_t more = solves_for(wanted) - solves_for(counts_);
    if (more <= room) return wanted;
    if (sequence_) return counts_;
    for (std::size_t term = 0; term < wanted.size(); ++term)
      wanted[term] = counts_[term] + (wanted[term] - counts_[term]) * room / more;
    return wanted;
  }

  Solver& solver_;
  const PropagationPlan& plan_;
  std::optional<ReplicatedSequence> sequence_;
  Sizes counts_;
  Propagation result_;
};

}  // namespace

Propagation propagate(Solver& solver, const PropagationPlan& plan) {
  return Sampler(solver, plan).run();
}

std::optional<double> remaining_bias(const std::vector<Term>& terms) {
  if (terms.size() < 2) return std::nullopt;
  const Estimate last = mean_of(terms.back().differences());
  const double size = std::abs(last.value) + last.half_width();
  double ratio = 2;
  if (terms.size() > 2 && size > 0) {
    const Estimate before = mean_of(terms[terms.size() - 2].differences());
    ratio = std::clamp((std::abs(before.value) - before.half_width()) / size, 1.5, 4.0);
  }
  return size / (ratio - 1);  // The sum of all further corrections, if each is that many times smaller.
}

double saving(const Propagation& result, const Vector& tolerances, const Vector& costs) {
  double plain_samples = 0;
  for (std::size_t k = 0; k < tolerances.size(); ++k) {
    const double ratio = normal_factor * result.sample(k, false).sd().value / tolerances[k];
    plain_samples = std::max(plain_samples, ratio * ratio);
  }
  double cost = 0;
  for (std::size_t term = 0; term < costs.size(); ++term)
    cost += static_cast<double>(result.outputs.front()[term].fine.size()) * term_cost(costs, term);
  return plain_samples * costs.back() / cost;
}

}  // namespace shoal::explore
