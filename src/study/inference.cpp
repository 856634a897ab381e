#include "study/inference.hpp"

#include "core/error.hpp"
#include "core/files.hpp"
#include "study/draw_stream.hpp"
#include "study/models.hpp"
#include "study/outputs.hpp"
#include "study/progress_line.hpp"
#include "study/result_folder.hpp"
#include "study/resume.hpp"
#include "study/series.hpp"

namespace shoal::study {
namespace {

using LoggedLevels = std::vector<std::unique_ptr<LoggedModel>>;  // Null for a surrogate.

class Watcher final : public ProgressLine {
 public:
  Watcher(const ProblemFile& file, const LoggedLevels& logged, Timeline& timeline, DrawStream& draws)
      : file_(file), logged_(logged), timeline_(timeline), draws_(draws) {}

  void on_solve(std::size_t level, const Outcome& outcome) override {
    timeline_.add(level, outcome);
    logged_[level]->look_around();
  }
  void on_draw(const infer::Draw& draw) override { draws_.add(draw); }
  void on_progress(const infer::Progress& progress) override {
    if (progress.phase == "sampling" && !file_.sampler.failure_is_rejection)
      logged_.back()->leave_out_errors();
    draws_.flush();
    ProgressLine::on_progress(progress);
  }

 private:
  const ProblemFile& file_;
  const LoggedLevels& logged_;
  Timeline& timeline_;
  DrawStream& draws_;
};

infer::Result sample_through_log(const ProblemFile& file, infer::Problem problem, store::EvaluationLog& log,
                                 bool same_model, Timeline& timeline, DrawStream& draws) {
  LoggedLevels logged(problem.levels.size());
  for (std::size_t level = 0; level < logged.size(); ++level) {
    if (problem.levels[level].is_cheap()) continue;
    logged[level] = resume(log, served_level(file, problem, level), same_model);
    std::get<infer::Solved>(problem.levels[level].source).evaluator = logged[level].get();
  }
  Watcher watcher(file, logged, timeline, draws);
  return infer::sample(problem, file.sampler, watcher);
}

}  // namespace

infer::Result run_inference(const ProblemFile& file, const std::filesystem::path& folder, bool same_model) {
  const TimePoint began = Clock::now();
  if (std::error_code error; !std::filesystem::create_directories(folder, error) && error) {
    throw InputError("cannot make the folder {}: {}", folder.string(), error.message());
  }
  store::EvaluationLog log(folder / "solves.sqlite");
  set_results_aside(folder);
  DrawStream draws(file, folder);
  std::optional<Models> models(std::in_place, file);

  Timeline timeline(models->problem());
  infer::Result result = sample_through_log(file, models->problem(), log, same_model, timeline, draws);
  if (timeline.reused() > 0) print_note(fmt::format("{} solves came from the log.", timeline.reused()));
  const Json::Array series = draw_series(file, models->problem(), log, same_model, result);
  models.reset();

  draws.finish(result.draws);
  const Findings findings{file, result, timeline, draws.predictive(), series, seconds(Clock::now() - began)};
  write_file(folder / "report.html", report_html(findings));
  write_file(folder / "summary.json", summary(findings).dump_indented());
  log.check_health();
  return result;
}

}  // namespace shoal::study
