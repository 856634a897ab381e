#include "study/frame.hpp"

#include <algorithm>

#include "core/audience.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "study/page.hpp"
#include "study/result_folder.hpp"
#include "study/resume.hpp"
#include "study/simulator_model.hpp"

namespace shoal::study {
namespace {

constexpr auto progress_interval = std::chrono::milliseconds(90);

std::filesystem::path log_in(const std::filesystem::path& folder) {
  if (std::error_code error; !std::filesystem::create_directories(folder, error) && error) {
    throw InputError("cannot make the folder {}: {}", folder.string(), error.message());
  }
  return folder / "solves.sqlite";
}

}  // namespace

Frame::Frame(const ProblemFile& file, Setup setup)
    : file_(file), setup_(std::move(setup)), log_(log_in(setup_.folder)), logged_(file.levels.size()) {
  if (const std::string owner = log_.claim(setup_.method); owner != setup_.method) {
    throw InputError("{} holds a study of shoal {}; give shoal {} another --out", setup_.folder.string(),
                     owner, setup_.method);
  }
  set_results_aside(setup_.folder);
}

const infer::Problem& Frame::running() {
  if (!models_) timeline_.emplace(models_.emplace(file_).problem());
  return models_->problem();
}

LoggedModel& Frame::logged_model(std::size_t level) {
  if (!logged_[level])
    logged_[level] = resume(log_, served_level(file_, running(), level), setup_.same_model);
  return *logged_[level];
}

std::vector<std::pair<std::uint64_t, Vector>> Frame::ordered(std::size_t level) {
  logged_model(level);
  const ServedModel model = served_level(file_, running(), level);
  if (!model.simulator()) return {};
  return model.simulator()->ordered(model.solved.model, model.solved.config);
}

infer::Solved Frame::logged(std::size_t level) {
  infer::Solved solved = std::get<infer::Solved>(running().levels[level].source);
  solved.evaluator = &logged_model(level);
  return solved;
}

std::vector<std::string> Frame::output_names(std::size_t level) {
  const auto& solved = std::get<infer::Solved>(running().levels[level].source);
  const std::size_t count = total(solved.evaluator->shape(solved.model, solved.config).outputs);
  std::vector<std::string> names = file_.output_names;
  while (names.size() < count) names.push_back(fmt::format("output {}", names.size()));
  return names;
}

void Frame::on_solve(std::size_t level, const Outcome& outcome) {
  timeline_->add(level, outcome);
  logged_[level]->on_solve();
}

void Frame::record(std::size_t level, std::string_view role, const Vector& x, std::uint64_t seed,
                   const Outcome& outcome) {
  if (!table_) table_.emplace(setup_.folder, file_.parameter_names, output_names(level));
  if (!file_.levels[level].servers.simulator.empty()) {
    const auto& solved = std::get<infer::Solved>(running().levels[level].source);
    seed = dynamic_cast<SimulatorModel&>(*solved.evaluator).run_seed(solved.model, solved.config, seed);
  }
  table_->add(level, role, x, seed, outcome);
}

void Frame::show(Status status) {
  const TimePoint now = Clock::now();
  if (std::exchange(phase_, status.phase) == status.phase && now - shown_ < progress_interval) return;
  shown_ = now;
  status.reused = timeline_ ? timeline_->reused() : 0;
  if (!line_) line_.emplace();
  line_->show(status);
}

void Frame::end_progress() {
  if (!line_) return;
  line_.reset();
  if (timeline_->reused() > 0) print_note(fmt::format("{} solves came from the log.", timeline_->reused()));
}

void Frame::stop_models() {
  for (std::size_t level = 0; level < logged_.size(); ++level) {
    if (logged_[level] && !setup_.same_model)
      refuse_mixed_solves(log_, served_level(file_, running(), level));
  }
  models_.reset();
  std::ranges::fill(logged_, nullptr);
}

Json Frame::finish(Json::Object summary, Json::Object report) {
  end_progress();
  stop_models();
  if (table_) table_->finish();
  summary.insert(summary.begin(), {{"method", setup_.method},
                                   {"seed", setup_.seed},
                                   {"wall_seconds", seconds(Clock::now() - began_)},
                                   {"reused_solves", timeline_->reused()}});
  Json whole(std::move(summary));
  report.insert(report.begin(),
                {{"title", (file_.path.parent_path().filename() / file_.path.filename()).string()},
                 {"version", SHOAL_VERSION},
                 {"summary", whole},
                 {"timeline", timeline_->to_json()}});
  const Json data(std::move(report));
  write_file(setup_.folder / "report.html", page_html(data));
  write_file(setup_.folder / "summary.json", whole.dump_indented());
  log_.check_health();
  if (audience()) audience()->show_result(whole, data);
  return whole;
}

}  // namespace shoal::study
