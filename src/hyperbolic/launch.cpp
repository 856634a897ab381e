#include "hyperbolic/launch.hpp"

#include <dlfcn.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "core/error.hpp"

namespace shoal::hyperbolic {
namespace {

long number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text ? std::strtol(text, nullptr, 10) : 0;
}

/// As Open MPI, as MPICH and srun's PMI-2, and as srun's PMIx say it.
long ranks_launched() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const long ranks = number_in(variable)) return ranks;
  }
  return std::getenv("PMIX_RANK") ? number_in("SLURM_STEP_NUM_TASKS") : 0;
}

}  // namespace

void let_first_rank_complain() {
  if (ranks_launched() < 2) return;
  if (number_in("OMPI_COMM_WORLD_RANK") > 0 || number_in("PMI_RANK") > 0 || number_in("PMIX_RANK") > 0) {
    std::this_thread::sleep_for(std::chrono::seconds(10));
  }
}

Launch* join_launch() {
  const long ranks = ranks_launched();
  if (ranks < 2) return nullptr;
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const auto& module : {folder / "shoal-mpi.so", folder / "../lib/shoal/shoal-mpi.so"}) {
    if (!std::filesystem::exists(module)) continue;
    // Global, because MPI loads modules of its own that look for its symbols.
    void* handle = dlopen(module.c_str(), RTLD_NOW | RTLD_GLOBAL);
    void* entry = handle ? dlsym(handle, "shoal_start_mpi") : nullptr;
    if (!entry) throw Error("cannot load MPI: {}", dlerror());
    Launch* launch = reinterpret_cast<decltype(&shoal_start_mpi)>(entry)();
    if (launch->size() == ranks) return launch;
    throw Error(
        "{} ranks were started, but MPI sees {}; use the launcher of the MPI that shoal was built with",
        ranks, launch->size());
  }
  throw Error("{} ranks were started, but shoal was built without MPI; install MPI and build it again",
              ranks);
}

}  // namespace shoal::hyperbolic
