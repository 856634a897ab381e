#include "study/trial.hpp"

#include <algorithm>

#include "infer/plan.hpp"
#include "infer/solves.hpp"
#include "study/models.hpp"
#include "study/progress_line.hpp"

namespace shoal::study {

Trial try_each_level(const ProblemFile& file) {
  const Models models(file);
  const infer::Problem& problem = models.problem();
  const infer::Plan plan(problem, file.sampler);
  Trial trial{.point = problem.prior.quantiles(Vector(problem.prior.size(), 0.5))};

  ProgressLine line;
  infer::Solves solves(problem, line);
  for (std::size_t index = 0; index < problem.levels.size(); ++index) {
    LevelTrial& level = trial.levels.emplace_back(LevelTrial{.likely_solves = plan.likely_solves[index]});
    const auto* solved = std::get_if<infer::Solved>(&problem.levels[index].source);
    if (!solved) continue;
    solves.begin_phase("solving level " + std::to_string(index), 1);
    level.outputs = solves.solve_all(index, {trial.point}, {"trial", {}}).front().outputs;
    if (level.outputs) level.log_likelihood = problem.likelihood_on(index)(*level.outputs);
    level.failure = solves.progress().levels[index].last_failure;
    level.seconds = solves.progress().levels[index].seconds;

    const std::size_t slots = std::max<std::size_t>(1, solved->evaluator->slots());
    const double work = level.seconds * static_cast<double>(level.likely_solves);
    trial.servers = std::max(trial.servers, slots);
    trial.likely_solve_seconds += work;
    // Solving ahead pays only where most proposals are accepted, as they are behind a coarser level.
    trial.likely_wall_seconds +=
        work / static_cast<double>(file.sampler.solve_ahead && problem.levels.size() > 1
                                       ? slots
                                       : std::min(slots, file.sampler.chains));
  }
  return trial;
}

}  // namespace shoal::study
