// Highway includes this file once for each SIMD target.
#if defined(SHOAL_HYPERBOLIC_HLL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_HYPERBOLIC_HLL
#undef SHOAL_HYPERBOLIC_HLL
#else
#define SHOAL_HYPERBOLIC_HLL
#endif

#include <array>

#include "hyperbolic/physics-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::hyperbolic::HWY_NAMESPACE {

/// Equations with what the finite-volume scheme needs to solve their Riemann problems by `Hll`.
template <class Equations>
struct WithCells : Equations {
  using V = typename Equations::Value;
  using State = typename Equations::State;

  struct Cell {
    State state;
    std::array<V, Equations::unknowns> flux;
    std::array<V, 2> speeds;
  };

  template <class Constants>
  HWY_INLINE explicit WithCells(const Constants& constants) : Equations(constants) {}

  HWY_INLINE void derive(const State& state, Cell& cell) const {
    put(state, cell.state.data());
    put(this->flux(state), cell.flux.data());
    put(this->speeds(state), cell.speeds.data());
  }
};

/// The Riemann solver of Harten, Lax and van Leer, for equations that bring none of their own. Each
/// unknown's share in the slowest and the fastest wave is limited as a wave by itself.
template <class Equations>
struct Hll {
  using V = typename Equations::Value;
  using Cell = typename Equations::Cell;
  static constexpr int unknowns = Equations::unknowns;
  using Waves = std::array<V, 2 * unknowns>;
  using Flux = std::array<V, unknowns>;

  struct Fan {
    Waves speed, strength;
    Flux product;
  };

  static HWY_INLINE void solve(const Equations& equations, const Cell& left, const Cell& right, Fan& fan) {
    Physics<Equations> physics(equations);
    const V slow = min(left.speeds[0], right.speeds[0]), fast = max(left.speeds[1], right.speeds[1]);
    const V slow_share = only_if(slow < fast, slow / (fast - slow));
    Flux product = physics.product_across(left.state, right.state);
    Flux left_level = physics.levelled_of(left.state), right_level = physics.levelled_of(right.state);
#pragma GCC unroll 16
    for (int k = 0; k < unknowns; ++k) {
      const V jump = right.flux[k] - left.flux[k] + product[k];
      const V slow_wave = slow_share * (fast * (right_level[k] - left_level[k]) - jump);
      fan.speed[k] = slow;
      fan.speed[unknowns + k] = fast;
      fan.strength[k] = slow_wave;
      fan.strength[unknowns + k] = jump - slow_wave;
      fan.product[k] = product[k];
    }
  }

  static HWY_INLINE Flux flux(const Cell& left, const Cell& /*right*/, const Fan& /*fan*/,
                              const Waves& leftward, const Waves& /*drift*/) {
    Flux sum;
#pragma GCC unroll 16
    for (int k = 0; k < unknowns; ++k) sum[k] = left.flux[k] + leftward[k] + leftward[unknowns + k];
    return sum;
  }

  static HWY_INLINE Flux source(const Fan& fan) { return take<unknowns>(fan.product.data()); }
};

}  // namespace shoal::hyperbolic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
