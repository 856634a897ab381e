// Highway includes this file once for each SIMD target.
#if defined(SHOAL_HYPERBOLIC_PREDICTOR) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_HYPERBOLIC_PREDICTOR
#undef SHOAL_HYPERBOLIC_PREDICTOR
#else
#define SHOAL_HYPERBOLIC_PREDICTOR
#endif

#include <array>
#include <numeric>

#include "hyperbolic/dg_kernel.hpp"
#include "hyperbolic/physics-inl.hpp"
#include "hyperbolic/runge_kutta.hpp"
#include "hyperbolic/tensors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::hyperbolic::HWY_NAMESPACE {

/// The local space-time predictor, for a vector of cells. A Runge-Kutta method evolves each polynomial
/// without its neighbours (Gassner, Dumbser, Hindenlang and Munz, 2011). Its weights integrate the
/// stages' fluxes over the step to the method's own order, so the volume term of the corrector is just
/// the method's result, and the traces cost no further evaluation.
template <class Equations>
class Predictor {
 public:
  using System = Physics<Equations>;
  using V = typename System::V;
  using T = typename V::Scalar;

  HWY_INLINE Predictor(const System& physics, const Tensors<T>& tensors, DgMesh<T>& mesh, int cell, Step step)
      : physics_(physics),
        tensors_(tensors),
        mesh_(mesh),
        method_(predictor_method<T>(mesh.options.degree)),
        cell_(cell),
        step_(step),
        n_(mesh.basis.nodes) {}

  void run() {
    const auto& weights = method_.rows[method_.stages - 1];
    bool traced = false;
    evaluate<Pass::first>(0);
    for (int stage = 0; stage < method_.stages; ++stage) {
      if (weights[stage] != 0) {
        traced ? add_traces<true>(stage, weights[stage]) : add_traces<false>(stage, weights[stage]);
        traced = true;
      }
      differentiate(stage);
      stage + 1 < method_.stages ? evaluate<Pass::inner>(stage + 1) : evaluate<Pass::last>(stage + 1);
    }
  }

 private:
  using State = typename System::State;
  using Flux = typename System::Flux;
  enum class Pass { first, inner, last };

  static constexpr int unknowns = System::unknowns, fields = System::fields;
  static constexpr int potentials =
      std::tuple_size_v<decltype(std::declval<System>().potentials_of(State{}))>;
  static constexpr int most_nodes = max_nodes * max_nodes;

  /// A stage's flux along x. It becomes the divergence, and then the loss: minus the time derivative.
  HWY_INLINE V* losses(int stage) { return &losses_[stage * n_ * n_ * unknowns]; }

  /// One pass over the nodes completes the loss of the stage before, makes this stage's state and
  /// takes its fluxes. After the last stage, that state is the result.
  template <Pass pass>
  void evaluate(int stage) {
    System physics = physics_;
    const T* old = mesh_.nodes[mesh_.now].at(cell_);
    T* result = mesh_.nodes[mesh_.next()].at(cell_);
    const auto active = polynomials(mesh_, cell_);
    std::array<V, RungeKutta::max_stages> weights;
    std::array<const V*, RungeKutta::max_stages> earlier;
    int terms = 0;
    for (int k = 0; k < stage; ++k) {
      weights[terms] = -step_.length * method_.rows[stage - 1][k];
      if (k + 1 < stage && method_.rows[stage - 1][k] != 0) earlier[terms++] = losses(k);
    }
    const V latest_weight = pass == Pass::first ? 0 : weights[terms];
    V* latest = losses(std::max(stage - 1, 0));
    V* flux_x = losses(std::min(stage, method_.stages - 1));

    for (int node = 0, count = n_ * n_; node < count; ++node) {
      State start = load_slots<fields>(old + node * fields * block_cells);
      State state = start;
      if constexpr (pass != Pass::first) {
        Flux loss = completed(physics, take<unknowns>(latest + node * unknowns), stage - 1, node);
        if (pass == Pass::inner) put(loss, latest + node * unknowns);
#pragma GCC unroll 16
        for (int k = 0; k < unknowns; ++k) state[k] = mul_add(latest_weight, loss[k], state[k]);
        for (int term = 0; term < terms; ++term) {
#pragma GCC unroll 16
          for (int k = 0; k < unknowns; ++k) {
            state[k] = mul_add(weights[term], earlier[term][node * unknowns + k], state[k]);
          }
        }
      }
      if constexpr (pass == Pass::last) {
#pragma GCC unroll 16
        for (int k = 0; k < unknowns; ++k) {
          select(active, state[k], start[k]).store(result + (node * fields + k) * block_cells);
        }
      } else {
        Flux along_x = physics.flux(state), along_y = physics.flux(physics.turned(state));
        put(state, &states_[node * fields]);
        put(along_x, flux_x + node * unknowns);
#pragma GCC unroll 16
        for (int k = 0; k < unknowns; ++k) flux_y_[node * unknowns + System::along_y[k]] = along_y[k];
        if constexpr (potentials > 0) {
          put(physics.potentials_of(state), &slopes_[x_axis][node * potentials]);
          put(physics.potentials_of(physics.turned(state)), &slopes_[y_axis][node * potentials]);
        }
      }
    }
  }

  /// Adds the products to a divergence, and takes the source away.
  HWY_INLINE Flux completed([[maybe_unused]] const System& physics, Flux loss, [[maybe_unused]] int stage,
                            [[maybe_unused]] int node) const {
    if constexpr (System::has_product) {
      State state = take<fields>(&states_[node * fields]);
      Flux along_x = physics.product(state, take<potentials>(&slopes_[x_axis][node * potentials]));
      const Flux along_y =
          physics.product(physics.turned(state), take<potentials>(&slopes_[y_axis][node * potentials]));
#pragma GCC unroll 16
      for (int k = 0; k < unknowns; ++k) {
        loss[k] = loss[k] + along_x[k];
        loss[System::along_y[k]] = loss[System::along_y[k]] + along_y[k];
      }
    }
    if constexpr (System::has_source) {
      const auto& row = method_.rows[std::max(stage - 1, 0)];
      const double elapsed = stage == 0 ? 0 : step_.length * std::accumulate(row.begin(), row.end(), 0.0);
      const V column = V::counting() + mesh_.column_of(cell_) + mesh_.basis.points[node % n_];
      const Flux source =
          physics.source(take<fields>(&states_[node * fields]), column * mesh_.grid.spacing[x_axis],
                         (mesh_.row_of(cell_) + mesh_.basis.points[node / n_]) * mesh_.grid.spacing[y_axis],
                         step_.start + elapsed);
#pragma GCC unroll 16
      for (int k = 0; k < unknowns; ++k) loss[k] = loss[k] - source[k];
    }
    return loss;
  }

  void differentiate(int stage) {
    const T per_x = static_cast<T>(1 / mesh_.grid.spacing[x_axis]);
    const T per_y = static_cast<T>(1 / mesh_.grid.spacing[y_axis]);
    tensors_.differentiate(losses(stage), losses(stage), n_, unknowns, per_x);
    tensors_.add_derivative(flux_y_.data(), losses(stage), 1, n_ * unknowns, per_y);
    if constexpr (potentials > 0) {
      tensors_.differentiate(slopes_[y_axis].data(), slopes_[y_axis].data(), 1, n_ * potentials, per_y);
      tensors_.differentiate(slopes_[x_axis].data(), slopes_[x_axis].data(), n_, potentials, per_x);
    }
  }

  template <bool add>
  void add_traces(int stage, double share) {
    const V weight = share;
    const int n = n_;
    const V* flux_x = losses(stage);
    T* trace = mesh_.traces.at(cell_);
#pragma GCC unroll 2
    for (int axis = x_axis; axis <= y_axis; ++axis) {
      const int along = axis == x_axis ? 1 : n, across = axis == x_axis ? n : 1;
      for (int side = low; side <= high; ++side) {
        for (int place = 0, node = side * (n - 1) * along; place < n; ++place, node += across) {
#pragma GCC unroll 32
          for (int slot = 0; slot < fields + unknowns; ++slot, trace += block_cells) {
            const int k = axis == x_axis ? slot % fields : System::along_y[slot % fields];
            const V value = slot < fields ? states_[node * fields + k]
                                          : (axis == x_axis ? flux_x : flux_y_.data())[node * unknowns + k];
            if (slot % fields < unknowns) {  // Parameters need no averaging.
              (add ? mul_add(weight, value, V::load(trace)) : weight * value).store(trace);
            } else if (!add) {
              value.store(trace);
            }
          }
        }
      }
    }
  }

  const System physics_;
  const Tensors<T>& tensors_;
  DgMesh<T>& mesh_;
  const RungeKutta& method_;
  const int cell_;
  const Step step_;
  const int n_;
  std::array<V, most_nodes * fields> states_;
  std::array<V, most_nodes * unknowns> flux_y_;
  std::array<std::array<V, most_nodes * potentials>, 2> slopes_;  ///< The potentials, then their derivatives.
  std::array<V, RungeKutta::max_stages * most_nodes * unknowns> losses_;
};

}  // namespace shoal::hyperbolic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
