#include "study/draw_stream.hpp"

#include <fmt/ranges.h>

#include <cstring>

#include "core/error.hpp"
#include "study/result_folder.hpp"

namespace shoal::study {

DrawStream::DrawStream(const ProblemFile& file, const std::filesystem::path& folder)
    : file_(file),
      draft_(folder / "draws.csv.part"),
      counts_(file.sampler.chains),
      predictive_(file.problem, file.sampler),
      posterior_(file, folder / "posterior.nc") {
  start_table();
}

void DrawStream::start_table() {
  table_ = std::ofstream(draft_, std::ios::binary);
  keep_from_children(draft_);
  table_ << fmt::format("chain,draw,{}\n", fmt::join(file_.parameter_names, ","));
  flush();
}

void DrawStream::add_row(std::size_t chain, std::size_t draw, std::span<const double> parameters) {
  table_ << fmt::format("{},{},{}\n", chain, draw, fmt::join(parameters, ","));
}

void DrawStream::add(const infer::Draw& draw) {
  posterior_.add(draw);
  if (draw.level != file_.problem.finest()) return;
  predictive_.add(draw);
  add_row(draw.chain, counts_[draw.chain]++, draw.parameters);
}

void DrawStream::flush() {
  if (!table_.flush()) throw Error("cannot write {}: {}", draft_.string(), std::strerror(errno));
}

void DrawStream::finish(const std::vector<Vectors>& draws) {
  posterior_.finish(predictive_);
  // The rows came as the servers finished, and the file must not depend on that.
  flush();
  start_table();
  Vector x(draws.size());
  for (std::size_t chain = 0; chain < draws.front().size(); ++chain) {
    for (std::size_t draw = 0; draw < draws.front()[chain].size(); ++draw) {
      for (std::size_t i = 0; i < x.size(); ++i) x[i] = draws[i][chain][draw];
      add_row(chain, draw, x);
    }
  }
  flush();
  publish(draft_);
}

}  // namespace shoal::study
