#include "study/inference.hpp"

#include "study/draw_stream.hpp"
#include "study/live_posterior.hpp"
#include "study/outputs.hpp"
#include "study/series.hpp"

namespace shoal::study {
namespace {

class Watcher final : public infer::Observer {
 public:
  Watcher(Frame& frame, DrawStream& draws) : frame_(frame), draws_(draws), live_(frame.file()) {}

  void on_solve(std::size_t level, const Outcome& outcome) override { frame_.on_solve(level, outcome); }
  void on_draw(const infer::Draw& draw) override {
    draws_.add(draw);
    live_.add(draw);
  }
  void on_progress(const infer::Progress& progress) override {
    const ProblemFile& file = frame_.file();
    if (progress.phase == "sampling" && !file.sampler.failure_is_rejection)
      frame_.logged_model(file.problem.finest()).leave_out_errors();
    draws_.flush();
    live_.show(progress);
    frame_.show(status_of(progress));
  }

 private:
  Frame& frame_;
  DrawStream& draws_;
  LivePosterior live_;
};

}  // namespace

infer::Result run_inference(ProblemFile& file, const Setup& setup) {
  file.sampler.seed = setup.seed;
  Frame frame(file, setup);
  DrawStream draws(file, setup.folder);
  infer::Problem problem = frame.running();
  for (std::size_t level = 0; level < problem.levels.size(); ++level) {
    if (!problem.levels[level].is_cheap()) problem.levels[level].source = frame.logged(level);
  }
  Watcher watcher(frame, draws);
  infer::Result result = infer::sample(problem, file.sampler, watcher);
  frame.end_progress();
  const Json::Array series = draw_series(file, frame.running(), frame.log(), setup.same_model, result);
  frame.stop_models();

  draws.finish(result.draws);
  const Findings findings{file, result, draws.predictive(), series};
  frame.finish(summary(findings), report_data(findings));
  return result;
}

}  // namespace shoal::study
