// Highway includes this file once for each SIMD target.
#if defined(SHOAL_HYPERBOLIC_PHYSICS) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_HYPERBOLIC_PHYSICS
#undef SHOAL_HYPERBOLIC_PHYSICS
#else
#define SHOAL_HYPERBOLIC_PHYSICS
#endif

#include <array>
#include <cmath>

#include "hyperbolic/dg_mesh.hpp"
#include "hyperbolic/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::hyperbolic::HWY_NAMESPACE {

/// `size` vectors, `stride` numbers apart.
template <std::size_t size, class T>
HWY_INLINE std::array<Lanes<T>, size> load_slots(const T* first, int stride = block_cells) {
  std::array<Lanes<T>, size> values;
#pragma GCC unroll 16
  for (std::size_t k = 0; k < size; ++k) values[k] = Lanes<T>::load(first + k * stride);
  return values;
}

template <std::size_t size, class V>
HWY_INLINE std::array<V, size> take(const V* first) {
  std::array<V, size> values;
#pragma GCC unroll 16
  for (std::size_t k = 0; k < size; ++k) values[k] = first[k];
  return values;
}

template <std::size_t size, class V>
HWY_INLINE void put(const std::array<V, size>& values, V* first) {
#pragma GCC unroll 16
  for (std::size_t k = 0; k < size; ++k) first[k] = values[k];
}

template <class V>
HWY_INLINE typename V::Mask is(V modes, Mode mode) {
  return modes == V(static_cast<int>(mode));
}

/// The lanes from this cell on that hold polynomials. A ghost beyond a periodic end does not count.
template <class T>
HWY_INLINE typename Lanes<T>::Mask polynomials(const DgMesh<T>& mesh, int cell) {
  const int in_row = std::max(mesh.grid.cells[x_axis] - mesh.column_of(cell), 0);
  return Lanes<T>::first(in_row) & is(Lanes<T>::load(mesh.modes.at(cell)), Mode::polynomial);
}

/// Calls `action(lane)` for each lane that is true.
template <class V, class Action>
HWY_INLINE void for_each_lane(typename V::Mask mask, Action action) {
  if (!any(mask)) return;
  alignas(64) std::array<typename V::Scalar, V::count> flags;
  only_if(mask, V(1)).store(flags.data());
  for (int lane = 0; lane < V::count; ++lane) {
    if (flags[lane] != 0) action(lane);
  }
}

/// A user's equations, with the optional members filled in. docs/ader-dg.md lists the members.
template <class Equations>
struct Physics : Equations {
  using V = typename Equations::Value;
  using State = typename Equations::State;
  using Equations::along_y;
  using Equations::unknowns;
  using Flux = std::array<V, unknowns>;
  using Observed = decltype(std::declval<Equations>().observed(State{}));

  static constexpr int fields = std::tuple_size_v<State>;
  static constexpr int observed_count = std::tuple_size_v<Observed>;
  static constexpr bool has_product = requires { &Equations::product; };
  static constexpr bool has_source = requires { &Equations::source; };

  template <class Constants>
  HWY_INLINE explicit Physics(const Constants& constants) : Equations(constants) {}

  /// The state as it is seen along y.
  static HWY_INLINE State turned(const State& state) {
    State seen;
#pragma GCC unroll 16
    for (int k = 0; k < fields; ++k) seen[k] = state[along_y[k]];
    return seen;
  }

  /// The quantities whose derivatives the product takes.
  HWY_INLINE auto potentials_of([[maybe_unused]] const State& state) const {
    if constexpr (requires { &Equations::potentials; }) {
      return this->potentials(state);
    } else if constexpr (has_product) {
      return state;
    } else {
      return std::array<V, 0>{};
    }
  }

  /// The product across a jump, along the straight path by the midpoint rule.
  HWY_INLINE Flux product_across([[maybe_unused]] const State& from, [[maybe_unused]] const State& to) const {
    if constexpr (has_product) {
      State middle;
#pragma GCC unroll 16
      for (int k = 0; k < fields; ++k) middle[k] = 0.5 * (from[k] + to[k]);
      auto start = potentials_of(from);
      auto jump = potentials_of(to);
#pragma GCC unroll 16
      for (std::size_t k = 0; k < jump.size(); ++k) jump[k] = jump[k] - start[k];
      return this->product(middle, jump);
    } else {
      return {};
    }
  }

  /// The quantities whose jumps a face smooths out.
  HWY_INLINE Flux levelled_of(const State& state) const {
    if constexpr (requires { &Equations::levelled; }) {
      return this->levelled(state);
    } else {
      return take<unknowns>(state.data());
    }
  }

  HWY_INLINE V fastest(const State& state) const {
    auto [slow, fast] = this->speeds(state);
    return max(-slow, fast);
  }

  static HWY_INLINE typename V::Mask finite(const State& state) {
    V sum = state[0];
#pragma GCC unroll 16
    for (int k = 1; k < unknowns; ++k) sum = sum + state[k];
    return abs(sum) < INFINITY;
  }

  HWY_INLINE typename V::Mask sound(const State& state) const {
    return finite(state) & this->admissible(state);
  }
};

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
    V along_x = 0, along_y = 0, tolerance = INFINITY;
    auto sound = V::first(V::count);
    for (int k = 0; k < count; ++k, states += fields * stride) {
      auto state = load_slots<fields>(states, stride);
      sound = sound & physics.sound(state);
      seen.add(physics.observed(state));
      along_x = max(along_x, physics.fastest(state));
      along_y = max(along_y, physics.fastest(physics.turned(state)));
      if constexpr (requires { &Equations::tolerance; }) tolerance = min(tolerance, physics.tolerance(state));
    }
    bounds = seen;
    speed = {along_x, along_y};
    acceptable = sound & (seen.most[0] - seen.least[0] < tolerance);
  }

  HWY_INLINE V rate(const Grid& grid) const {
    return max(speed[x_axis] * (1 / grid.spacing[x_axis]), speed[y_axis] * (1 / grid.spacing[y_axis]));
  }

  HWY_INLINE Summary summary() const {
    Summary slots;
    put(speed, slots.data());
    bounds.write(slots.data());
    return slots;
  }

  Bounds<Equations> bounds;
  std::array<V, 2> speed;
  typename V::Mask acceptable;  ///< As far as the cell alone can tell.
};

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

/// The numbers inside an array of vectors.
template <class T>
HWY_INLINE T* numbers(Lanes<T>* vectors) {
  return reinterpret_cast<T*>(vectors);
}

}  // namespace shoal::hyperbolic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
