#include "study/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace shoal::study {
namespace {

double to_microsecond(Clock::duration duration) {
  return std::round(seconds(duration) * 1e6) / 1e6;
}

}  // namespace

Timeline::Timeline(const infer::Problem& problem) {
  std::map<const Evaluator*, std::size_t> pools;
  for (const infer::Level& level : problem.levels) {
    const auto* solved = std::get_if<infer::Solved>(&level.source);
    pool_of_.push_back(solved ? pools.emplace(solved->evaluator, pools.size()).first->second : 0);
  }
}

void Timeline::add(std::size_t level, const Outcome& outcome) {
  if (outcome.reused) {
    ++reused_;
  } else if (solves_.size() == max_listed) {
    ++omitted_;
  } else {
    solves_.push_back({{pool_of_[level], outcome.worker},
                       level,
                       to_microsecond(outcome.started - began_),
                       to_microsecond(outcome.finished - began_)});
  }
}

Json Timeline::to_json() const {
  std::vector<Solve> sorted = solves_;
  std::ranges::sort(sorted, {}, &Solve::start);
  std::map<decltype(Solve::server), std::size_t> rows;
  for (const Solve& solve : sorted) rows.emplace(solve.server, 0);
  for (std::size_t next = 0; auto& [server, row] : rows) row = next++;

  Json::Array server;
  Json::Array level;
  Json::Array start;
  Json::Array end;
  for (const Solve& solve : sorted) {
    server.emplace_back(rows[solve.server]);
    level.emplace_back(solve.level);
    start.emplace_back(solve.start);
    end.emplace_back(solve.end);
  }
  return Json::Object{{"servers", rows.size()}, {"server", server}, {"level", level},
                      {"start", start},         {"end", end},       {"omitted", omitted_}};
}

}  // namespace shoal::study
