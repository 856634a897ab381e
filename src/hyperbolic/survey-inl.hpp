// Highway includes this file once for each SIMD target.
#if defined(SHOAL_HYPERBOLIC_SURVEY) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_HYPERBOLIC_SURVEY
#undef SHOAL_HYPERBOLIC_SURVEY
#else
#define SHOAL_HYPERBOLIC_SURVEY
#endif

#include <array>
#include <cmath>

#include "hyperbolic/physics-inl.hpp"
#include "hyperbolic/tensors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::hyperbolic::HWY_NAMESPACE {

/// The extremes of the observed quantities.
template <class Equations>
struct Bounds {
  using V = typename Equations::Value;
  using T = typename V::Scalar;
  static constexpr int size = Physics<Equations>::observed_count;

  HWY_INLINE Bounds() {
#pragma GCC unroll 8
    for (int k = 0; k < size; ++k) least[k] = INFINITY, most[k] = -INFINITY;
  }

  HWY_INLINE void add(const std::array<V, size>& observed) {
#pragma GCC unroll 8
    for (int k = 0; k < size; ++k) least[k] = min(least[k], observed[k]), most[k] = max(most[k], observed[k]);
  }

  HWY_INLINE V slack(int k, const DgOptions& options) const {
    return max(options.absolute_slack, options.relative_slack * (most[k] - least[k]));
  }

  /// Writes their slots of a summary.
  HWY_INLINE void write(V* summary) const {
#pragma GCC unroll 8
    for (int k = 0; k < size; ++k) {
      summary[DgMesh<T>::bound_slot(k, low)] = least[k];
      summary[DgMesh<T>::bound_slot(k, high)] = most[k];
    }
  }

  std::array<V, size> least, most;
};

/// All that the limiter and the next step want to know of a cell, from its nodes or subcells.
template <class Equations>
struct Survey {
  using V = typename Equations::Value;
  using Summary = std::array<V, DgMesh<typename V::Scalar>::bound_slot(Bounds<Equations>::size, low)>;

  /// Each state's fields lie `stride` numbers apart, and so does the next state.
  Survey(const Physics<Equations>& physics, const typename V::Scalar* states, int count, int stride) {
    constexpr int fields = Physics<Equations>::fields;
    Bounds<Equations> seen;
    V west = 0, east = 0, south = 0, north = 0, tolerance = INFINITY;
    auto sound = V::first(V::count);
    for (int k = 0; k < count; ++k, states += fields * stride) {
      auto state = load_slots<fields>(states, stride);
      sound = sound & physics.sound(state);
      seen.add(physics.observed(state));
      auto along_x = physics.speeds(state), along_y = physics.speeds(physics.turned(state));
      west = min(west, along_x[0]), east = max(east, along_x[1]);
      south = min(south, along_y[0]), north = max(north, along_y[1]);
      if constexpr (requires { &Equations::tolerance; }) tolerance = min(tolerance, physics.tolerance(state));
    }
    bounds = seen;
    speeds = {-west, east, -south, north};
    acceptable = sound & (seen.most[0] - seen.least[0] < tolerance);
  }

  HWY_INLINE V rate(const Grid& grid) const {
    return max(max(speeds[0], speeds[1]) * (1 / grid.spacing[x_axis]),
               max(speeds[2], speeds[3]) * (1 / grid.spacing[y_axis]));
  }

  HWY_INLINE Summary summary() const {
    Summary slots;
    put(speeds, slots.data());
    bounds.write(slots.data());
    return slots;
  }

  Bounds<Equations> bounds;
  std::array<V, 4> speeds;      ///< In the order of their slots.
  typename V::Mask acceptable;  ///< As far as the cell alone can tell.
};

/// The same for a polynomial. Its extremes may lie between the nodes, so the bounds take in its subcells.
template <class Equations, class T>
HWY_INLINE Survey<Equations> survey_polynomial(const Physics<Equations>& physics, const Tensors<T>& tensors,
                                               const Basis& basis, const T* nodes, int stride) {
  constexpr int fields = Physics<Equations>::fields, observed = Physics<Equations>::observed_count;
  const int n = basis.nodes, s = basis.subcells;
  Survey<Equations> survey(physics, nodes, n * n, stride);
  std::array<Lanes<T>, max_nodes * max_nodes> values;
  std::array<Lanes<T>, max_nodes * max_subcells> half;
#pragma GCC unroll 8
  for (int k = 0; k < observed; ++k) {
    for (int node = 0; node < n * n; ++node) {
      values[node] = physics.observed(load_slots<fields>(nodes + node * fields * stride, stride))[k];
    }
    tensors.project(values.data(), half.data(), n, 1);
    tensors.widen_by_projection(half.data(), s, survey.bounds.least[k], survey.bounds.most[k]);
  }
  return survey;
}

/// Whether any unknown is beyond its limit, in states that are laid out as for a Survey.
template <class T>
typename Lanes<T>::Mask disturbed(const DgMesh<T>& mesh, const T* states, int count, int stride) {
  auto beyond = Lanes<T>::first(0);
  for (int unknown = 0; unknown < mesh.counts.unknowns; ++unknown) {
    const Lanes<T> limit = mesh.options.wake_above[unknown];
    for (int k = 0; k < count; ++k) {
      beyond = beyond | (abs(Lanes<T>::load(states + (k * mesh.counts.fields + unknown) * stride)) > limit);
    }
  }
  return beyond;
}

}  // namespace shoal::hyperbolic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
