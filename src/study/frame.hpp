#pragma once

#include "study/logged_model.hpp"
#include "study/models.hpp"
#include "study/progress_line.hpp"
#include "study/solve_table.hpp"
#include "study/timeline.hpp"

namespace shoal::study {

/// What every study is told, beyond its problem file.
struct Setup {
  std::string method;  ///< The name of its command.
  std::filesystem::path folder;
  std::uint64_t seed = 0;
  bool same_model = false;  ///< The user vouches that a changed command or file computes what it did.
};

/// All that studies share: the folder, the running models, the log through which they resume, progress,
/// and the files of results. One thread uses it.
class Frame {
 public:
  /// Takes the folder, unless it holds a study of another method, and sets earlier results aside.
  Frame(const ProblemFile& file, Setup setup);

  const ProblemFile& file() const { return file_; }
  const Setup& setup() const { return setup_; }
  store::EvaluationLog& log() { return log_; }
  /// The problem with evaluators that log nothing. The first call starts the servers.
  const infer::Problem& running();
  /// A level's model behind the log: what an earlier run has solved is answered at once.
  infer::Solved logged(std::size_t level);
  LoggedModel& logged_model(std::size_t level);
  /// The seeds and inputs of the runs that this study has ordered from a simulator. None for a server.
  std::vector<std::pair<std::uint64_t, Vector>> ordered(std::size_t level);
  /// One for each number that the level returns.
  std::vector<std::string> output_names(std::size_t level);

  /// Call it for each answer of a logged model.
  void on_solve(std::size_t level, const Outcome& outcome);
  /// Adds a row to solves.csv. `role` says what the solve was for; `x` has all the problem's parameters.
  void record(std::size_t level, std::string_view role, const Vector& x, std::uint64_t seed,
              const Outcome& outcome);
  /// Call it as often as you like.
  void show(Status status);
  /// Ends the progress line, and says how many solves came from the log.
  void end_progress();
  void stop_models();

  /// Stops the servers, and writes report.html and summary.json, with the fields that all studies have
  /// added to each. Returns that summary.
  Json finish(Json::Object summary, Json::Object report);

 private:
  const ProblemFile& file_;
  Setup setup_;
  TimePoint began_ = Clock::now();
  store::EvaluationLog log_;
  std::optional<Models> models_;
  std::vector<std::unique_ptr<LoggedModel>> logged_;
  std::optional<Timeline> timeline_;
  std::optional<SolveTable> table_;
  std::optional<ProgressLine> line_;
  std::string phase_;
  TimePoint shown_;
};

}  // namespace shoal::study
