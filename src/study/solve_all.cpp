#include "study/solve_all.hpp"

#include <future>

#include "core/interrupt.hpp"
#include "core/terminal.hpp"

namespace shoal::study {

std::vector<Outcome> solve_all(const infer::Solved& model, const Vectors& points,
                               const std::vector<std::uint64_t>& seeds, const std::string& activity,
                               const std::function<void()>& after_each) {
  const Sizes sizes = model.evaluator->shape(model.model, model.config).inputs;
  std::vector<std::future<Outcome>> futures;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto promise = std::make_shared<std::promise<Outcome>>();
    futures.push_back(promise->get_future());
    model.evaluator->submit(
        {.model = model.model, .inputs = split(points[i], sizes), .config = model.config, .seed = seeds[i]},
        [promise](Outcome outcome) { promise->set_value(std::move(outcome)); });
  }
  std::vector<Outcome> outcomes;
  StatusLine line(std::chrono::seconds(10));
  line.show(activity, true);
  for (std::future<Outcome>& next : futures) {
    while (next.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) throw_if_interrupted();
    if (const auto* lost = std::get_if<WorkerLost>(&outcomes.emplace_back(next.get()).result)) {
      throw_if_interrupted();  // Ctrl-C may have reached the worker first.
      throw Error("{} gave no answer: {}", model.model, lost->message);
    }
    if (after_each) after_each();
    line.show(fmt::format("{} | {} of {} solves", activity, outcomes.size(), points.size()));
  }
  return outcomes;
}

}  // namespace shoal::study
