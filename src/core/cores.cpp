#include "core/cores.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <string>

namespace shoal {
namespace {

std::size_t affinity_cores() {
  std::array<cpu_set_t, 8> mask{};  // One set holds 1024 cores.
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) return 1;
  return CPU_COUNT_S(sizeof mask, mask.data());
}

/// A batch script may use all that its job has on this node; a task under srun, only its own share.
std::optional<std::size_t> slurm_cores() {
  const char* text = std::getenv("SLURM_STEP_ID") ? std::getenv("SLURM_CPUS_PER_TASK") : nullptr;
  if (!text) text = std::getenv("SLURM_CPUS_ON_NODE");
  const long cores = text ? std::strtol(text, nullptr, 10) : 0;
  if (cores < 1) return std::nullopt;
  return cores;
}

/// No quota is written "max" in version 2 of control groups, and -1 in version 1.
std::optional<std::size_t> quota_of(const std::filesystem::path& group) {
  long quota = 0;
  long period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return std::max(1L, quota / period);
}

}  // namespace

std::optional<std::size_t> cgroup_cores(const std::filesystem::path& root) {
  std::optional<std::size_t> least;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                               std::getline(groups, controllers, ':') &&
                                               std::getline(groups, group);) {
    if (!controllers.empty() && (',' + controllers + ',').find(",cpu,") == std::string::npos) continue;
    const auto mount = root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu");
    for (auto path = std::filesystem::path(group).relative_path();; path = path.parent_path()) {
      if (const auto quota = quota_of(mount / path)) least = std::min(*quota, least.value_or(*quota));
      if (path.empty()) break;
    }
  }
  return least;
}

std::size_t allotted_cores() {
  const std::size_t mask = affinity_cores();
  return std::min({mask, cgroup_cores().value_or(mask), slurm_cores().value_or(mask)});
}

CoreShares share_cores(std::optional<std::size_t> servers, std::optional<std::size_t> threads,
                       std::size_t cores) {
  const auto share = [cores](std::size_t ways) {
    return std::max<std::size_t>(1, cores / std::max<std::size_t>(1, ways));
  };
  const std::size_t chosen = servers.value_or(share(threads.value_or(1)));
  return {.servers = chosen, .threads = threads.value_or(share(chosen))};
}

}  // namespace shoal
