#include "explore/solver.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "explore/statistics.hpp"

namespace shoal::explore {
namespace {

/// Threads that add up in another order do not make a model random.
bool differs(const Vector& values, std::size_t stride, const Vector& repeats) {
  const double spread = std::sqrt(Moments(values).variance);
  for (std::size_t i = 0; i < repeats.size(); ++i) {
    if (std::abs(repeats[i] - values[i * stride]) > 1e-6 * spread) return true;
  }
  return false;
}

}  // namespace

std::size_t Solver::most_solves() const {
  return std::min(max_solves, max_numbers / std::max<std::size_t>(outputs(), 1));
}

void Solver::check_room(std::size_t solves) const {
  if (solves <= most_solves()) return;
  throw InputError(
      "that needs {} solves, but a study of a model with {} can hold at most {}; the limits are {} "
      "solves, and {} solves times outputs",
      solves, counted(outputs(), "output"), most_solves(), max_solves, max_numbers);
}

RepeatedAnswers solve_with_repeats(Solver& solver, const Batch& batch, std::size_t stride, std::size_t probes,
                                   std::size_t all) {
  solver.check_room(batch.count + all);
  const auto repeats = [&](std::size_t first, std::size_t end) {
    return Batch{batch.level, end - first, [&, first](std::size_t i) {
                   Question question = batch.ask((first + i) * stride);
                   question.seed = RandomStream("repeated solve", {.seed = question.seed}).bits();
                   question.role = "repeat";
                   return question;
                 }};
  };
  probes = std::min(probes, all);
  std::vector<Answers> answers = solver.solve("sampling", {batch, repeats(0, probes)});
  RepeatedAnswers result{std::move(answers[0].values), std::move(answers[1].values)};
  for (std::size_t k = 0; k < result.values.size(); ++k) {
    if (!differs(result.values[k], stride, result.repeats[k])) result.repeats[k].clear();
  }
  if (probes == all || std::ranges::all_of(result.repeats, &Vector::empty)) return result;

  const Vectors rest = std::move(solver.solve("measuring the noise", {repeats(probes, all)})[0].values);
  for (std::size_t k = 0; k < rest.size(); ++k) {
    Vector& known = result.repeats[k];
    if (!known.empty()) known.insert(known.end(), rest[k].begin(), rest[k].end());
  }
  return result;
}

}  // namespace shoal::explore
