#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace shoal {

/// How many cores this program may keep busy: the least of its affinity mask, its control groups' CPU
/// quotas and its Slurm allocation on this node. At least 1.
std::size_t allotted_cores();

/// The tightest CPU quota, in whole cores, of this process's control groups and their ancestors.
/// /proc and /sys are sought under `root`.
std::optional<std::size_t> cgroup_cores(const std::filesystem::path& root = "/");

struct CoreShares {
  std::size_t servers;
  std::size_t threads;  ///< For each server.
};

/// Chooses what the user left open so that servers x threads fills the cores without passing them.
/// With both open, every core gets a server.
CoreShares share_cores(std::optional<std::size_t> servers, std::optional<std::size_t> threads,
                       std::size_t cores = allotted_cores());

}  // namespace shoal
