#pragma once

#include "hyperbolic/ranks.hpp"

namespace shoal::hyperbolic {

/// The ranks that mpirun or srun started. A rank that exits before `finish` ends them all.
class Launch : public Ranks {
 public:
  /// How many ranks may run on the cores of this one, itself included.
  virtual int ranks_on_my_cores() const = 0;
  virtual void finish() = 0;
};

/// Joins the other ranks, once, or gives null if this process was not started as one of several.
/// MPI is in a module that only this loads, so nothing else waits for it or needs it installed.
/// Throws Error if the module is missing.
Launch* join_launch();

/// For a rank that is about to fail. All ranks read the same input, so rank 0 most likely has the same
/// complaint, and its exit ends the others before they repeat it. It returns if that does not happen.
void let_first_rank_complain();

}  // namespace shoal::hyperbolic

/// The module's entry.
extern "C" shoal::hyperbolic::Launch* shoal_start_mpi();
