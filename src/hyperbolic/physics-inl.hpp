// Highway includes this file once for each SIMD target.
#if defined(SHOAL_HYPERBOLIC_PHYSICS) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_HYPERBOLIC_PHYSICS
#undef SHOAL_HYPERBOLIC_PHYSICS
#else
#define SHOAL_HYPERBOLIC_PHYSICS
#endif

#include <algorithm>
#include <array>
#include <cmath>

#include "hyperbolic/dg_mesh.hpp"
#include "hyperbolic/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::hyperbolic::HWY_NAMESPACE {

// Arrays of vectors are never const in hot loops, because g++ 12 would leave them on the stack.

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

  static HWY_INLINE typename V::Mask finite(const State& state) {
    V sum = state[0];
#pragma GCC unroll 16
    for (int k = 1; k < unknowns; ++k) sum = sum + state[k];
    return abs(sum) < INFINITY;
  }

  HWY_INLINE typename V::Mask sound(const State& state) const {
    if constexpr (requires { &Equations::admissible; }) {
      return finite(state) & this->admissible(state);
    } else {
      return finite(state);
    }
  }
};

/// The numbers inside an array of vectors.
template <class T>
HWY_INLINE T* numbers(Lanes<T>* vectors) {
  return reinterpret_cast<T*>(vectors);
}

}  // namespace shoal::hyperbolic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
