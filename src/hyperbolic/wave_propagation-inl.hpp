// Highway includes this file once for each SIMD target.
#if defined(SHOAL_HYPERBOLIC_WAVE_PROPAGATION) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_HYPERBOLIC_WAVE_PROPAGATION
#undef SHOAL_HYPERBOLIC_WAVE_PROPAGATION
#else
#define SHOAL_HYPERBOLIC_WAVE_PROPAGATION
#endif

#include <algorithm>
#include <array>

#include "hyperbolic/kernel.hpp"
#include "hyperbolic/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::hyperbolic::HWY_NAMESPACE {

/// One time step of the f-wave propagation method (Bale, LeVeque, Mitran and Rossmanith, 2002) with
/// the MC limiter, along a line of cells. Each lane is a line of its own, and where the lines are
/// stored is the caller's business.
///
/// Equations, written for the x direction, supply:
///   Value, State, Cell        Lanes; an array of fields; whatever is derived from one State
///   unknowns, along_y         how many fields evolve; the order of the fields seen along y
///   derive(state, cell)       fills the cell in place, as g++ would copy a result through the stack
///   reflected(state)          the state behind a wall
///   settle(state, l, c, r)    optional: mends an updated state, given the old cells around it
///   stock(cell)               optional: how much of the first unknown the cell can give away
/// Riemann supplies:
///   Fan                       with arrays `speed` and `strength` of f-waves; the first is the
///                             slowest, and the last the fastest
///   solve(equations, l, r, fan)
///   flux(l, r, fan, leftward, drift)
///                             what leaves the left cell, when `leftward` of each wave goes left. In
///                             half a step the state at the face falls by `drift` of each wave, with
///                             which it may centre the fan's source in time
///   source(fan)               the non-conservative product: the right cell gets the flux less this
template <class Equations, class Riemann>
class WavePropagation {
 public:
  using V = typename Equations::Value;
  using State = typename Equations::State;

  HWY_INLINE WavePropagation(const Equations& equations, V step_over_spacing)
      : equations_(equations), ratio_(step_over_spacing) {}

  /// Updates cells 0 to `cells` - 1 in place, and returns each line's fastest wave speed.
  /// `line.before(i)` gives the old state, also up to `stencil_reach` cells beyond the ends. The
  /// optional `line.crossed(side, flux, source)` hears that the cell beyond an end gets their difference.
  template <class Line>
  HWY_INLINE V advance(const Line& line, int cells) {
    V fastest = 0;
    // Each stage is a short loop of its own over a chunk. The CPU then overlaps the long chains of
    // roots and quotients, and all that passes between stages stays in the first-level cache.
    // Face i lies between cells i - 1 and i.
    for (int begin = -2 * stencil_reach; begin < cells; begin += chunk) {
      const int end = std::min(begin + chunk, cells);
      for (int i = begin + 3; i < end + 3; ++i) equations_.derive(line.before(i), cells_[i]);
      for (int i = std::max(begin + 3, -2); i < end + 3; ++i) {
        Fan& fan = fans_[i];
        Riemann::solve(equations_, cells_[i - 1], cells_[i], fan);
        fastest = max(fastest, max(-fan.speed.front(), fan.speed.back()));
      }
      for (int i = std::max(begin + 2, -1); i < end + 2; ++i) {
        fluxes_[i] = limited_flux(i);
        if (i >= 0) cap_draining(i - 1);
      }
      for (int i = std::max(begin, 0); i < end; ++i) line.store(i, updated(i, line.load(i)));
      if constexpr (requires { &Line::crossed; }) {
        if (begin < 0) line.crossed(low, fluxes_[0], Flux{});
        if (end == cells) line.crossed(high, fluxes_[cells], Riemann::source(fans_[cells]));
      }
    }
    return fastest;
  }

 private:
  using Cell = typename Equations::Cell;
  using Fan = typename Riemann::Fan;
  using Flux = std::array<V, Equations::unknowns>;

  static constexpr int ring_size = 16;
  static constexpr int chunk = ring_size - stencil_reach - 1;

  template <class Item>
  struct Ring {
    HWY_INLINE Item& operator[](int i) { return items[i & (ring_size - 1)]; }
    std::array<Item, ring_size> items;
  };

  /// Half of the monotonised central limit of a wave and its upwind neighbour.
  static HWY_INLINE V half_limited(V wave, V upwind) {
    return clamp(0.25 * (wave + upwind), min(max(wave, upwind), 0), max(min(wave, upwind), 0));
  }

  HWY_INLINE Flux limited_flux(int face) {
    Fan& fan = fans_[face];
    decltype(Fan::strength) leftward, drift;
#pragma GCC unroll 8
    for (std::size_t p = 0; p < leftward.size(); ++p) {
      const auto goes_left = fan.speed[p] < 0;
      const V upwind = select(goes_left, fans_[face + 1].strength[p], fans_[face - 1].strength[p]);
      const V half = half_limited(fan.strength[p], upwind);
      drift[p] = ratio_ * half;
      const V correction = half - abs(fan.speed[p]) * drift[p];
      leftward[p] = select(goes_left, fan.strength[p] - correction, correction);
    }
    return Riemann::flux(cells_[face - 1], cells_[face], fan, leftward, drift);
  }

  /// Scales what flows out of a cell down to what it holds. Its neighbours receive just that.
  HWY_INLINE void cap_draining([[maybe_unused]] int i) {
    if constexpr (requires { Equations::stock(cells_[i]); }) {
      V& low = fluxes_[i][0];
      V& high = fluxes_[i + 1][0];
      const V stock = Equations::stock(cells_[i]);
      const V outflow = ratio_ * (max(high, 0) - min(low, 0));
      const auto overdrawn = outflow > stock;
      if (HWY_LIKELY(!any(overdrawn))) return;
      const V share = stock / outflow;
      low = select(overdrawn & (low < 0), share * low, low);
      high = select(overdrawn & (high > 0), share * high, high);
    }
  }

  HWY_INLINE State updated(int i, State state) {
    const Flux source = Riemann::source(fans_[i]);
#pragma GCC unroll 8
    for (int k = 0; k < Equations::unknowns; ++k) {
      state[k] = state[k] - ratio_ * (fluxes_[i + 1][k] - (fluxes_[i][k] - source[k]));
    }
    if constexpr (requires { &Equations::settle; }) {
      state = equations_.settle(state, cells_[i - 1], cells_[i], cells_[i + 1]);
    }
    return state;
  }

  const Equations equations_;
  const V ratio_;
  Ring<Cell> cells_;
  Ring<Fan> fans_;
  Ring<Flux> fluxes_;
};

}  // namespace shoal::hyperbolic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
