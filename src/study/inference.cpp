#include "study/inference.hpp"

#include "core/error.hpp"
#include "core/files.hpp"
#include "study/models.hpp"
#include "study/outputs.hpp"
#include "study/progress_line.hpp"
#include "study/resume.hpp"

namespace shoal::study {
namespace {

class Watcher final : public ProgressLine {
 public:
  explicit Watcher(Timeline& timeline) : timeline_(timeline) {}
  void on_solve(std::size_t level, const Outcome& outcome) override { timeline_.add(level, outcome); }

 private:
  Timeline& timeline_;
};

}  // namespace

infer::Result run_inference(const ProblemFile& file, const std::filesystem::path& folder, bool same_model) {
  const TimePoint began = Clock::now();
  if (std::error_code error; !std::filesystem::create_directories(folder, error) && error) {
    throw InputError("cannot make the folder {}: {}", folder.string(), error.message());
  }
  store::EvaluationLog log(folder / "solves.sqlite");
  std::optional<Models> models(std::in_place, file);

  Timeline timeline(models->problem());
  infer::Result result;
  {
    const LoggedProblem logged = [&] {
      ProgressLine line;
      return resume_from(log, file, models->problem(), same_model, line);
    }();
    for (const std::string& note : logged.notes) print_note(note);
    Watcher watcher(timeline);
    result = infer::sample(logged.problem, file.sampler, watcher);
  }
  models.reset();
  if (timeline.reused() > 0) print_note(fmt::format("{} solves came from the log.", timeline.reused()));

  const Findings findings{file, result, timeline, seconds(Clock::now() - began)};
  write_file(folder / "draws.csv", draws_csv(findings));
  write_file(folder / "report.html", report_html(findings));
  write_file(folder / "summary.json", summary(findings).dump_indented());
  log.flush();
  return result;
}

}  // namespace shoal::study
