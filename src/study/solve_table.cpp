#include "study/solve_table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>

#include "core/csv.hpp"
#include "core/error.hpp"
#include "study/result_folder.hpp"

namespace shoal::study {

SolveTable::SolveTable(const std::filesystem::path& folder, const std::vector<std::string>& parameters,
                       const std::vector<std::string>& outputs)
    : draft_(folder / "solves.csv.part"), stream_(draft_), outputs_(outputs.size()) {
  check_health();
  keep_from_children(draft_);
  stream_ << "level,role,seed,status";
  for (const std::string& name : parameters) stream_ << ',' << csv_cell("p." + name);
  for (const std::string& name : outputs) stream_ << ',' << csv_cell("r." + name);
  stream_ << ",error\n";
}

void SolveTable::add(std::size_t level, std::string_view role, const Vector& x, std::uint64_t seed,
                     const Outcome& outcome) {
  std::string_view status = "failed";
  std::string ending(outputs_, ',');
  if (const auto* outputs = std::get_if<Vectors>(&outcome.result)) {
    const Vector values = join(*outputs);
    status = std::ranges::all_of(values, [](double value) { return std::isfinite(value); }) ? "finished"
                                                                                            : "not finite";
    ending = fmt::format("{},", fmt::join(values, ","));
  } else if (const auto* error = std::get_if<ModelError>(&outcome.result)) {
    ending += csv_cell(error->message);
  } else {
    ending += csv_cell(std::get<WorkerLost>(outcome.result).message);
  }
  stream_ << fmt::format("{},{},{},{},{},{}\n", level, csv_cell(role), seed, status, fmt::join(x, ","),
                         ending);
  check_health();
}

void SolveTable::finish() {
  stream_.close();
  check_health();
  publish(draft_);
}

void SolveTable::check_health() const {
  if (!stream_) throw Error("cannot write {}: {}", draft_.string(), std::strerror(errno));
}

}  // namespace shoal::study
