#include "hosts/scheduler.hpp"

#include <fmt/ranges.h>

#include <array>
#include <cstdlib>

#include "core/error.hpp"
#include "hosts/survey.hpp"

namespace shoal::hosts {
namespace {

constexpr std::array<std::string_view, 6> names{"none", "slurm", "pbs", "torque", "gridengine", "xsub"};
constexpr std::array makers{make_direct, make_slurm, make_pbs, make_torque, make_grid_engine, make_xsub};
static_assert(names.size() == makers.size());

}  // namespace

std::optional<std::chrono::seconds> Scheduler::wall_time(const ParameterValues& parameters) const {
  const auto limit = duration_in(value_of(parameters, "walltime"));
  return limit && limit->count() > 0 ? limit : std::nullopt;
}

std::optional<std::size_t> Scheduler::pack_cores(const ParameterValues& parameters) const {
  const long cores = std::atol(value_of(parameters, "cores").c_str());
  return cores > 0 ? std::optional<std::size_t>(cores) : std::nullopt;
}

std::vector<std::string> Submission::all_options() const {
  std::vector<std::string> all = free_options(parameters);
  all.insert(all.end(), options.begin(), options.end());
  return all;
}

std::span<const std::string_view> scheduler_names() {
  return names;
}

std::unique_ptr<Scheduler> make_scheduler(std::string_view name) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == name) return makers[i]();
  }
  throw InputError("the scheduler {} is unknown; the choices are: {}", name, fmt::join(names, ", "));
}

}  // namespace shoal::hosts
