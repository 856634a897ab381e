#pragma once

#include "jobs/edition.hpp"
#include "study/problem_file.hpp"

namespace shoal::study {

class SimulatorModel;

/// A model, and the level of a problem file whose servers solve it.
struct ServedModel {
  const ProblemFile& file;
  std::size_t level;
  infer::Solved solved;
  std::string label;  ///< Such as "Level 2", for messages.

  const LevelEntry& entry() const { return file.levels[level]; }
  SimulatorModel* simulator() const;  ///< Null for a server.
  const sites::SiteOptions& site() const { return (entry().own_pool ? *entry().own_pool : file.pool).site; }
};

/// A level that is no surrogate. `running` is the file's problem, with its evaluators.
inline ServedModel served_level(const ProblemFile& file, const infer::Problem& running, std::size_t level) {
  return {file, level, std::get<infer::Solved>(running.levels[level].source),
          "Level " + std::to_string(level)};
}

using jobs::input_words;
bool is_readable_file(const std::filesystem::path& path);
/// Servers write their logs anew at each run.
bool is_log(const std::filesystem::path& file);
/// A hash of the content or, of a larger file, its size and time.
std::string digest(const std::filesystem::path& file, std::size_t most_bytes = 256 << 20);

/// JSON that changes whenever a model visibly does: its name, config and fingerprint, its command or URLs,
/// its host and set-up, each program and file that the command names, and the modules beside those.
std::string model_identity(const ServedModel& model);

/// Whether two identities have the same name and config.
bool is_version_of(const std::string& first, const std::string& second);
/// The file or the setting in which they differ, for a message.
std::string first_difference(const std::string& before, const std::string& now);

}  // namespace shoal::study
