#include "infer/tuning.hpp"

#include <algorithm>
#include <cmath>

#include "core/portable_math.hpp"

namespace shoal::infer {
namespace {

constexpr std::size_t visits_per_window = 2000;
constexpr double fewest_moves = 6;

/// How a kernel works best on a normal density.
struct Optimum {
  double step;  // Its covariance, as a multiple of the density's.
  double acceptance;
  double moves_per_point;  // That is independent of the last.
};

/// The walk's figures are those of Gelman, Roberts and Gilks (1996), and MALA's of Roberts and Rosenthal
/// (1998).
Optimum optimum_of(const Proposal& proposal) {
  const auto d = static_cast<double>(proposal.step.size());
  if (proposal.kernel == Kernel::nuts) return {1 / std::sqrt(d), 0.93, 2};
  if (proposal.kernel == Kernel::mala) {
    const double cube_root = portable::pow(d, 1.0 / 3);
    return {1.65 * 1.65 / cube_root, 0.574, 2 * cube_root};
  }
  return {2.38 * 2.38 / d, 0.234 + 0.206 / d, 2 * d};
}

}  // namespace

Proposal Window::first_proposal(Kernel kernel, const Prior& prior) {
  Vector variances = prior.free_sds();
  for (double& variance : variances) variance *= variance / (16 * static_cast<double>(prior.size()));
  return {.kernel = kernel, .step = Covariance::diagonal(variances)};
}

Covariance Window::implied_covariance(const Proposal& proposal) {
  return proposal.step.scaled(1 / (optimum_of(proposal).step * proposal.boldness));
}

Proposal Window::suited_to(const Covariance& covariance, Kernel kernel) {
  Proposal proposal{.kernel = kernel, .step = covariance};
  proposal.step = covariance.scaled(optimum_of(proposal).step);
  return proposal;
}

Window::Window(std::size_t chains)
    : paths_(chains, Path{Thinned<Visit>(std::max<std::size_t>(visits_per_window / chains, 4))}) {}

void Window::add(std::size_t chain, const Step& step) {
  Path& path = paths_[chain];
  path.visits.offer(
      [&] { return Visit{step.state().u, step.state().log_densities[0], step.state().gradient, chain}; });
  Score& score = path.scores[static_cast<std::size_t>(step.move)];
  ++score.tries;
  score.chances += step.chance;
}

double Window::sum(Move move, double Score::* field) const {
  double total = 0;
  for (const Path& path : paths_) total += path.scores[static_cast<std::size_t>(move)].*field;
  return total;
}

std::vector<Window::Visit> Window::visits() const {
  std::vector<Visit> all;
  for (const Path& path : paths_) std::ranges::copy(path.visits.items(), std::back_inserter(all));
  return all;
}

/// From each chain's own mean, so that chains in different modes do not stretch the step.
Vectors Window::deviations(Vector Visit::* field, bool with_gradient) const {
  Vectors all;
  for (const Path& path : paths_) {
    Vectors points;
    for (const Visit& visit : path.visits.items()) {
      if (!with_gradient || !visit.gradient.empty()) points.push_back(visit.*field);
    }
    if (points.empty()) continue;
    const Vector mean = mean_of(points);
    std::ranges::move(deviations_from(mean, std::move(points)), std::back_inserter(all));
  }
  return all;
}

double Window::independent_points(const Proposal& proposal) const {
  return (successes(proposal.tuned_move()) + successes(Move::difference)) /
             optimum_of(proposal).moves_per_point +
         successes(Move::leap) / 2;
}

void Window::adapt_trajectories(Proposal& proposal, double growth) const {
  const double moves = successes(Move::trajectory);
  Covariance shape = implied_covariance(proposal);
  if (const Vectors points = deviations(&Visit::u, true); moves >= fewest_moves && !points.empty()) {
    const bool in_full = std::min(moves, static_cast<double>(points.size())) >=
                         fewest_moves + 2 * static_cast<double>(shape.size());
    shape = shape.matched(points, deviations(&Visit::gradient, true), in_full);
  }
  proposal.step = shape.scaled(optimum_of(proposal).step * proposal.boldness * growth);
  // Beyond these limits it is the shape's size that is wrong.
  proposal.boldness = std::clamp(proposal.boldness * growth, 1e-3, 4.0);
}

void Window::adapt(Proposal& proposal, const Prior& prior) const {
  const Optimum best = optimum_of(proposal);
  const Move move = proposal.tuned_move();
  const double rate = (successes(move) + best.acceptance) / (tries(move) + 1);
  const double growth = rate / best.acceptance * (1 - best.acceptance) / (1 - rate);
  // Near its best size, a leapfrog step's acceptance answers more sharply than a walk's.
  if (move == Move::trajectory)
    return adapt_trajectories(proposal, std::sqrt(growth) * std::min(1.0, 10 * rate));
  if (move == Move::crank_nicolson) {
    proposal.step = proposal.step.scaled(std::min(growth, 1 / proposal.renewal(prior)));
    return;
  }
  const double points = independent_points(proposal);
  proposal.step =
      implied_covariance(proposal)
          .reshaped(deviations(&Visit::u, false), points / (points + static_cast<double>(prior.size())))
          .scaled(best.step * growth);
}

}  // namespace shoal::infer
