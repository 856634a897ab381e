#pragma once

#include "infer/problem.hpp"

namespace shoal::study {

/// Which server solved which level, and when.
class Timeline {
 public:
  static constexpr std::size_t max_listed = 50'000;

  explicit Timeline(const infer::Problem& problem);

  void add(std::size_t level, const Outcome& outcome);
  std::size_t reused() const { return reused_; }
  /// As `Timeline` in web/src/data.ts.
  Json to_json() const;

 private:
  struct Solve {
    std::pair<std::size_t, std::size_t> server;  // Its pool, and its number there.
    std::size_t level;
    double start;
    double end;
  };

  TimePoint began_ = Clock::now();
  std::vector<std::size_t> pool_of_;  // Per level.
  std::vector<Solve> solves_;
  std::size_t omitted_ = 0;
  std::size_t reused_ = 0;
};

}  // namespace shoal::study
