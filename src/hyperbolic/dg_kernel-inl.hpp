// Highway includes this file once for each SIMD target.
#if defined(SHOAL_HYPERBOLIC_DG_KERNEL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_HYPERBOLIC_DG_KERNEL
#undef SHOAL_HYPERBOLIC_DG_KERNEL
#else
#define SHOAL_HYPERBOLIC_DG_KERNEL
#endif

#include <algorithm>
#include <memory>
#include <span>

#include "hyperbolic/corrector-inl.hpp"
#include "hyperbolic/hll-inl.hpp"
#include "hyperbolic/patch_sweep-inl.hpp"
#include "hyperbolic/predictor-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::hyperbolic::HWY_NAMESPACE {

/// Cuts the work into vectors. It builds the equations from their constants each time, so that no
/// vector lives on the heap.
template <class Equations, class Riemann, class Constants, class T = typename Equations::Value::Scalar>
class DgStages : public DgKernel<T> {
 public:
  DgStages(const Constants& constants, const Basis& basis)
      : constants_(constants), tensors_(basis), orders_(basis.subcells, System::fields) {}

  FieldCounts counts() const override { return {System::unknowns, System::fields, System::observed_count}; }

  void predict(DgMesh<T>& mesh, int block, Step step) const override {
    for (int cell = block; cell < block + block_cells; cell += V::count) {
      if (any(polynomials(mesh, cell)))
        Predictor<Equations>(System(constants_), tensors_, mesh, cell, step).run();
    }
  }

  void correct(DgMesh<T>& mesh, int block, Step step, Findings& findings) const override {
    for (int cell = block; cell < block + block_cells; cell += V::count) {
      if (any(polynomials(mesh, cell)))
        Corrector<Equations>(System(constants_), mesh, cell).run(tensors_, step, findings);
    }
  }

  void roll_back(DgMesh<T>& mesh, std::span<const int> cells) const override {
    while (!cells.empty())
      Transfer<Equations>(System(constants_), tensors_, orders_, mesh, pop(cells)).roll_back();
  }

  void sweep(DgMesh<T>& mesh, std::span<const int> cells, Axis axis, Step step,
             Findings& findings) const override {
    while (!cells.empty()) {
      PatchSweep<Equations, Riemann>(System(constants_), tensors_, mesh, pop(cells), axis)
          .run(orders_, step, findings);
    }
  }

  void reconstruct(DgMesh<T>& mesh, std::span<const int> cells, Findings& findings) const override {
    while (!cells.empty()) {
      Transfer<Equations>(System(constants_), tensors_, orders_, mesh, pop(cells)).reconstruct(findings);
    }
  }

 private:
  using System = Physics<Equations>;
  using V = Lanes<T>;

  /// Takes a vector's worth off the front.
  static std::span<const int> pop(std::span<const int>& cells) {
    const auto front = cells.first(std::min<std::size_t>(cells.size(), V::count));
    cells = cells.subspan(front.size());
    return front;
  }

  Constants constants_;
  Tensors<T> tensors_;
  PatchOrders orders_;
};

template <class Equations, class Riemann, class Constants, class T = typename Equations::Value::Scalar>
struct DgStagesMaker {
  std::unique_ptr<const DgKernel<T>> operator()(int degree) const {
    return std::unique_ptr<const DgKernel<T>>(
        new DgStages<Equations, Riemann, Constants>(constants, Basis(degree)));
  }

  Constants constants;
};

/// ADER-DG for these equations, with this Riemann solver in the subcells, on the target being compiled.
template <template <class> class Equations, template <class> class Riemann, class Constants>
DgKernels make_dg_kernels(const Constants& constants) {
  return {DgStagesMaker<Equations<Lanes<float>>, Riemann<Lanes<float>>, Constants>{constants},
          DgStagesMaker<Equations<Lanes<double>>, Riemann<Lanes<double>>, Constants>{constants}};
}

/// The same with `Hll`.
template <template <class> class Equations, class Constants>
DgKernels make_dg_kernels(const Constants& constants) {
  using Float = WithCells<Equations<Lanes<float>>>;
  using Double = WithCells<Equations<Lanes<double>>>;
  return {DgStagesMaker<Float, Hll<Float>, Constants>{constants},
          DgStagesMaker<Double, Hll<Double>, Constants>{constants}};
}

}  // namespace shoal::hyperbolic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
