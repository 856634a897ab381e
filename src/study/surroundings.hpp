#pragma once

#include <map>
#include <set>

#include "study/model_identity.hpp"

namespace shoal::study {

/// The files that a model may open although its command does not name them: those under the problem's
/// folder, under a script or folder that the command names, and those whose paths such a script mentions.
/// A change there proves nothing, but is a reason to solve a logged point again.
class Surroundings {
 public:
  struct Change {
    std::string file;
    bool is_mentioned;  ///< By a file that the command names.
  };

  /// `earlier` is the `dump` of an earlier run, or empty.
  Surroundings(const ServedModel& model, const std::string& earlier);

  /// False if the model may change with no trace here: it has a URL, runs on another host, is a program
  /// that names no file of its own, or has too many files around it.
  bool shows_the_model() const { return shows_the_model_; }
  /// Since the earlier run; a mentioned file if there is one.
  const std::optional<Change>& change() const { return change_; }

  /// For a simulator, whose identity has its files: a name that no other study has, and that stays.
  const std::string& study() const { return digests_.at("study").string(); }

  /// Call it between solves. A file that has changed at the first such look and two more is the model's
  /// output, and no longer counts. Returns whether it found one.
  bool look_for_outputs();
  std::string dump() const;

 private:
  using Times = std::map<std::string, std::filesystem::file_time_type>;

  void read_named(const std::filesystem::path& word);
  Times list() const;
  bool is_mentioned(const std::string& name) const;
  void compare(const Json& earlier);

  const ProblemFile& file_;
  std::set<std::filesystem::path> roots_;
  std::string named_texts_;
  bool shows_the_model_ = false;
  Times times_;
  std::map<std::string, Json> digests_;
  std::size_t looks_ = 0;
  std::map<std::string, std::size_t> changes_;
  std::optional<Change> change_;
};

}  // namespace shoal::study
