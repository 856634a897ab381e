#pragma once

#include <map>

#include "study/predictive.hpp"
#include "study/problem_file.hpp"

namespace shoal::study {

/// posterior.nc, in the layout of ArviZ: every level's draws, written as they come. The file takes its
/// name only when it is whole. netCDF is not thread-safe, and no other thread of a study uses it.
class PosteriorFile {
 public:
  PosteriorFile(const ProblemFile& file, std::filesystem::path path);
  PosteriorFile(const PosteriorFile&) = delete;
  PosteriorFile& operator=(const PosteriorFile&) = delete;
  ~PosteriorFile();

  void add(const infer::Draw& draw);
  void finish(const Predictive& predictive);

 private:
  /// Holds some neighbouring columns of a level's rows.
  struct Variable {
    int group;
    int id;
    std::size_t first_column;
    std::size_t width;
  };
  struct Chain {
    std::size_t written = 0;
    Vector waiting;  // Rows of the parameters, the log density and whether the chain moved.
  };
  struct Level {
    std::vector<int> groups;
    std::vector<Variable> variables;
    std::vector<Chain> chains;
  };

  void check(int status) const;
  int add_group(const std::string& name, std::size_t draws);
  int add_dimension(int group, const std::string& name, std::size_t length);
  int add_variable(int group, const std::string& name, int type, const std::vector<int>& dimensions);
  void add_coordinates(int group, const char* dimension, const std::vector<long long>& values);
  Level& level_at(std::size_t index);
  void write_waiting(Level& level, std::size_t chain);
  void add_data(const Predictive& predictive);

  const ProblemFile& file_;
  std::filesystem::path path_;
  std::filesystem::path draft_;
  std::size_t row_width_;
  std::size_t rows_per_write_;
  int id_ = -1;
  std::map<std::size_t, Level> levels_;
};

}  // namespace shoal::study
