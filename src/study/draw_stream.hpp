#pragma once

#include <fstream>

#include "study/posterior_file.hpp"

namespace shoal::study {

/// Takes the draws of a running study to its folder: the finest level's to draws.csv.part, which can be read
/// meanwhile and outlasts a failure, and every level's to posterior.nc.
class DrawStream {
 public:
  DrawStream(const ProblemFile& file, const std::filesystem::path& folder);

  void add(const infer::Draw& draw);
  /// Hands the rows so far to the system. Throws if writing has failed.
  void flush();
  /// Completes posterior.nc, and draws.csv with its rows in order. `draws` are by parameter, chain and draw.
  void finish(const std::vector<Vectors>& draws);

  const Predictive& predictive() const { return predictive_; }

 private:
  void start_table();
  void add_row(std::size_t chain, std::size_t draw, std::span<const double> parameters);

  const ProblemFile& file_;
  std::filesystem::path draft_;
  std::ofstream table_;
  Sizes counts_;  // Per chain.
  Predictive predictive_;
  PosteriorFile posterior_;
};

}  // namespace shoal::study
