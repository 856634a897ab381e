#pragma once

#include <functional>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include "hyperbolic/dg_mesh.hpp"

namespace shoal::hyperbolic {

/// What kernels found out while they worked. Each thread has its own, on cache lines of its own.
struct alignas(64) Findings {
  /// A wave is about to cross this face of an awake cell, into one that sleeps.
  struct Alarm {
    int cell;
    Axis axis;
    Side side;
  };

  double rate = 0;            ///< The most cells per second that a wave crossed.
  std::vector<int> troubled;  ///< Polynomials that were rejected.
  std::vector<int> smooth;    ///< Limited cells for which a polynomial will do.
  std::vector<Alarm> alarms;
};

struct Step {
  double start, length;
};

/// The stages of ADER-DG for one system of equations and one degree, compiled for this CPU: see
/// `make_dg_kernels`. Threads call a stage at once, for different cells.
template <class T>
class DgKernel {
 public:
  virtual ~DgKernel() = default;

  virtual FieldCounts counts() const = 0;

  // These take the first cell of a block.
  /// Evolves each polynomial as if it were alone, and leaves its traces.
  virtual void predict(DgMesh<T>& mesh, int block, Step step) const = 0;
  /// Adds what crosses the faces, and judges the result.
  virtual void correct(DgMesh<T>& mesh, int block, Step step, Findings& findings) const = 0;

  // These take up to `block_cells` cells that have patches.
  /// Sets the subcells from the old polynomial.
  virtual void roll_back(DgMesh<T>& mesh, std::span<const int> cells) const = 0;
  /// The first or the second half of a finite-volume step.
  virtual void sweep(DgMesh<T>& mesh, std::span<const int> cells, Axis axis, Step step,
                     Findings& findings) const = 0;
  /// Sets the polynomial from the subcells, and judges it.
  virtual void reconstruct(DgMesh<T>& mesh, std::span<const int> cells, Findings& findings) const = 0;
};

template <class T>
using DgKernelMaker = std::function<std::unique_ptr<const DgKernel<T>>(int degree)>;

/// A system of equations, ready for either precision and any degree.
using DgKernels = std::tuple<DgKernelMaker<float>, DgKernelMaker<double>>;

}  // namespace shoal::hyperbolic
