// Highway includes this file once for each SIMD target.
#if defined(SHOAL_HYPERBOLIC_PATCH_SWEEP) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_HYPERBOLIC_PATCH_SWEEP
#undef SHOAL_HYPERBOLIC_PATCH_SWEEP
#else
#define SHOAL_HYPERBOLIC_PATCH_SWEEP
#endif

#include <algorithm>
#include <array>
#include <span>

#include "hyperbolic/patches-inl.hpp"
#include "hyperbolic/wave_propagation-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::hyperbolic::HWY_NAMESPACE {

/// One sweep of the finite-volume scheme through a batch of limited cells.
///
/// Two patches see each other's subcells, so they agree on the flux between them. A polynomial appears
/// as its trace, and is given the flux that the patch took, so nothing is lost there either.
template <class Equations, class Riemann>
class PatchSweep {
 public:
  using System = Physics<Equations>;
  using V = typename System::V;
  using T = typename V::Scalar;

  HWY_INLINE PatchSweep(const System& physics, const Tensors<T>& tensors, DgMesh<T>& mesh,
                        std::span<const int> cells, Axis axis)
      : physics_(physics),
        tensors_(tensors),
        mesh_(mesh),
        batch_(mesh, cells),
        axis_(axis),
        s_(mesh.basis.subcells) {
    for (int k = 0; k < fields; ++k) seen_[k] = axis == x_axis ? k : System::along_y[k];
  }

  void run(const PatchOrders& orders, Step step, Findings& findings) {
    const bool first = axis_ == mesh_.now;
    gather(first ? int{axis_} : DgMesh<T>::between_sweeps);
    for (const Side side : {low, high}) fill_ghosts(side);
    V fastest = advance(step.length * s_ / mesh_.grid.spacing[axis_]);
    for (const Side side : {low, high}) {
      give_flux(side);
      raise_alarms(side, findings);
    }
    if (first) {
      Tensors<T>::scatter(at(0, 0), orders.turned, batch_.patches(DgMesh<T>::between_sweeps), batch_.size());
    } else {
      if constexpr (System::has_source) add_source(step);
      fastest = select(summarise(), fastest, INFINITY);
      Tensors<T>::scatter(at(0, 0), orders.straight, batch_.patches(axis_), batch_.size());
    }
    findings.rate = std::max(findings.rate, fastest.largest() / mesh_.grid.spacing[axis_]);
  }

 private:
  using State = typename System::State;
  using Flux = typename System::Flux;
  using Mask = typename V::Mask;
  static constexpr int unknowns = System::unknowns, fields = System::fields;

  /// A line of subcells along the axis, in every patch of the batch.
  struct Line {
    HWY_INLINE State load(int i) const {
      State state;
#pragma GCC unroll 16
      for (int k = 0; k < fields; ++k) state[k] = start[i * stride + seen[k]];
      return state;
    }
    HWY_INLINE State before(int i) const { return load(i); }
    HWY_INLINE void store(int i, const State& state) const {
#pragma GCC unroll 16
      for (int k = 0; k < unknowns; ++k) start[i * stride + seen[k]] = state[k];
    }
    HWY_INLINE void crossed(Side side, const Flux& flux, const Flux& source) const {
#pragma GCC unroll 16
      for (int k = 0; k < unknowns; ++k) fluxes[side][k] = flux[k] - source[k];
    }

    V* start;
    int stride;
    std::array<int, fields> seen;
    std::array<V*, 2> fluxes;
  };

  HWY_INLINE V* at(int place, int line) { return &subcells_[((place + stencil_reach) * s_ + line) * fields]; }
  HWY_INLINE Line line_at(int line) {
    return {
        at(0, line), s_ * fields, seen_, {&fluxes_[low][line * unknowns], &fluxes_[high][line * unknowns]}};
  }

  void gather(int copy) {
    const auto own = batch_.patches(copy);
    const int strip = stencil_reach * s_ * fields;
    // In rising order, because each part runs over into the next.
    for (const Side side : {low, high}) {
      if (side == high) Tensors<T>::gather(own, s_ * s_ * fields, at(0, 0));
      auto strips = own;
      for (int lane = 0; lane < V::count; ++lane) {
        const int other = mesh_.neighbour(batch_[lane], axis_, side);
        numbers(&modes_[side])[lane] = mesh_.modes(other);
        if (mesh_.mode(other) != Mode::limited) continue;
        strips[lane] = mesh_.patch(other, copy) + (side == low ? s_ * s_ * fields - strip : 0);
      }
      Tensors<T>::gather(strips, strip, at(side == low ? -stencil_reach : s_, 0));
    }
  }

  /// A sleeping cell acts as a wall.
  void fill_ghosts(Side side) {
    const Mask limited = is(modes_[side], Mode::limited), polynomial = is(modes_[side], Mode::polynomial);
    if (all(limited)) return;
    const Mask mirrored = is(modes_[side], Mode::wall) | is(modes_[side], Mode::asleep);
    std::array<V, max_subcells * fields> trace;
    project_traces(side, polynomial, trace.data());
    const int edge = side == low ? 0 : s_ - 1, outward = side == low ? -1 : 1;
    for (int index = 0; index < s_; ++index) {
      Line line = line_at(index);
      State inside = line.load(edge), outside = take<fields>(&trace[index * fields]);
      const Mask traced = polynomial & physics_.sound(outside);
      for (int depth = 0; depth < stencil_reach; ++depth) {
        State image = System::reflected(line.load(edge - outward * depth));
        V* ghost = at(edge + outward * (depth + 1), index);
#pragma GCC unroll 16
        for (int k = 0; k < fields; ++k) {
          const V value = select(mirrored, image[k], select(traced, outside[k], inside[k]));
          ghost[seen_[k]] = select(limited, ghost[seen_[k]], value);
        }
      }
    }
  }

  void project_traces(Side side, Mask polynomial, V* means) {
    const int n = mesh_.basis.nodes, per_node = fields + unknowns;
    std::array<V, max_nodes * fields> nodes;
    for (int k = 0; k < n * fields; ++k) nodes[k] = 0;
    for_each_lane<V>(polynomial, [&](int lane) {
      const T* trace = mesh_.traces.at(mesh_.neighbour(batch_[lane], axis_, side)) +
                       mesh_.face_slot(axis_, opposite(side), per_node) * block_cells;
      for (int node = 0; node < n; ++node) {
        copy_to_lane(trace + node * per_node * block_cells, fields, &nodes[node * fields], lane);
      }
    });
    tensors_.project(nodes.data(), means, 1, fields);
  }

  HWY_NOINLINE V advance(double step_over_spacing) {
    WavePropagation<Equations, Riemann> scheme(physics_, step_over_spacing);
    V fastest = 0;
    for (int line = 0; line < s_; ++line) fastest = max(fastest, scheme.advance(line_at(line), s_));
    return fastest;
  }

  void give_flux(Side side) {
    const Mask takers = is(modes_[side], Mode::polynomial) & batch_.used();
    if (!any(takers)) return;
    std::array<V, max_nodes * unknowns> nodes;
    tensors_.reconstruct(fluxes_[side].data(), nodes.data(), 1, unknowns);
    for_each_lane<V>(takers, [&](int lane) {
      T* slots = mesh_.given.at(batch_[lane]) + mesh_.face_slot(axis_, side, unknowns) * block_cells;
      copy_from_lane(nodes.data(), lane, mesh_.basis.nodes * unknowns, slots);
    });
  }

  /// Looks only near the face, so that waves along a coast do not wake the land behind it.
  void raise_alarms(Side side, Findings& findings) {
    const Mask exposed = is(modes_[side], Mode::asleep) & batch_.used();
    if (!any(exposed)) return;
    const T* strip = numbers(at(side == low ? 0 : s_ - stencil_reach, 0));
    for_each_lane<V>(exposed & disturbed(mesh_, strip, stencil_reach * s_, V::count),
                     [&](int lane) { findings.alarms.push_back({batch_[lane], axis_, side}); });
  }

  /// By the midpoint rule, after the sweeps.
  void add_source(Step step) {
    std::array<V, 2> corner;
    for (int lane = 0; lane < V::count; ++lane) {
      numbers(&corner[x_axis])[lane] = static_cast<T>(mesh_.column_of(batch_[lane]));
      numbers(&corner[y_axis])[lane] = static_cast<T>(mesh_.row_of(batch_[lane]));
    }
    for (int subcell = 0; subcell < s_ * s_; ++subcell) {
      const int place = subcell / s_, line = subcell % s_;
      const V x =
          (corner[x_axis] + ((axis_ == x_axis ? place : line) + 0.5) / s_) * mesh_.grid.spacing[x_axis];
      const V y =
          (corner[y_axis] + ((axis_ == x_axis ? line : place) + 0.5) / s_) * mesh_.grid.spacing[y_axis];
      V* state = at(place, line);
      State middle = take<fields>(state);
      Flux start = physics_.source(middle, x, y, step.start);
      for (int k = 0; k < unknowns; ++k) middle[k] = mul_add(step.length / 2, start[k], middle[k]);
      Flux source = physics_.source(middle, x, y, step.start + step.length / 2);
      for (int k = 0; k < unknowns; ++k) state[k] = mul_add(step.length, source[k], state[k]);
    }
  }

  /// Leaves the new extremes for the neighbours' maximum principle. Returns which patches are finite.
  Mask summarise() {
    Bounds<Equations> bounds;
    Mask finite = V::first(V::count);
    for (const V *subcell = at(0, 0), *end = at(s_, 0); subcell != end; subcell += fields) {
      State state = take<fields>(subcell);
      bounds.add(physics_.observed(state));
      finite = finite & System::finite(state);
    }
    typename Survey<Equations>::Summary summary{};
    bounds.write(summary.data());
    CellArray<T>& summaries = mesh_.summaries[mesh_.next()];
    for (int lane = 0; lane < batch_.size(); ++lane) {
      copy_from_lane(summary.data(), lane, summaries.slots(), summaries.at(batch_[lane]));
    }
    return finite;
  }

  const System physics_;
  const Tensors<T>& tensors_;
  DgMesh<T>& mesh_;
  const Batch<T> batch_;
  const Axis axis_;
  const int s_;
  std::array<int, fields> seen_;
  std::array<V, 2> modes_;                                        ///< Of the neighbours.
  std::array<std::array<V, max_subcells * unknowns>, 2> fluxes_;  ///< For the neighbours.
  std::array<V, (max_subcells + 2 * stencil_reach) * max_subcells * fields + V::count> subcells_;
};

}  // namespace shoal::hyperbolic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
