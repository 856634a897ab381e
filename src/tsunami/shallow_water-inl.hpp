// Highway includes this file once for each SIMD target.
#if defined(SHOAL_TSUNAMI_SHALLOW_WATER) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_TSUNAMI_SHALLOW_WATER
#undef SHOAL_TSUNAMI_SHALLOW_WATER
#else
#define SHOAL_TSUNAMI_SHALLOW_WATER
#endif

#include <array>

#include "hyperbolic/lanes-inl.hpp"
#include "tsunami/water.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::tsunami::HWY_NAMESPACE {

/// The shallow-water equations over a bed, without friction. The fields are those of `Field`.
template <class V>
struct ShallowWater {
  using Value = V;
  using State = std::array<V, 4>;
  static constexpr int unknowns = 3;
  static constexpr std::array<int, 4> along_y{excess, discharge_y, discharge_x, bed};

  struct Cell {
    V h, surface, hu, u, v, c;
    typename V::Mask wet;
    typename V::Mask subcritical;  ///< Wet, and clearly slower than its waves.
  };

  HWY_INLINE explicit ShallowWater(const Water& water)
      : gravity(water.gravity), dry_depth(water.dry_depth), coast_depth(water.coast_depth) {}

  static HWY_INLINE V depth(const State& state) { return state[excess] - min(state[bed], 0); }
  static HWY_INLINE V surface(const State& state) { return state[excess] + max(state[bed], 0); }

  HWY_INLINE void derive(const State& state, Cell& cell) const {
    const V h = depth(state);
    const auto wet = h > dry_depth;
    const V inverse = only_if(wet, 1 / h);
    const V u = state[discharge_x] * inverse;
    const V c = only_if(wet, sqrt(gravity * h));
    cell.h = h;
    cell.surface = surface(state);
    cell.hu = only_if(wet, state[discharge_x]);
    cell.u = u;
    cell.v = state[discharge_y] * inverse;
    cell.c = c;
    cell.wet = wet;
    cell.subcritical = wet & (abs(u) < 0.99 * c);
  }

  static HWY_INLINE State reflected(State state) {
    state[discharge_x] = -state[discharge_x];
    return state;
  }

  static HWY_INLINE V stock(const Cell& cell) { return cell.h; }

  /// Stops dry cells. In a film, velocity is a quotient of two leftovers, so it is held within the
  /// Riemann invariants of the cells that it came from.
  HWY_INLINE State settle(State state, const Cell& left, const Cell& centre, const Cell& right) const {
    const V floor = min(state[bed], 0);
    const V h = state[excess] - floor;
    const auto wet = h > dry_depth;
    const auto calm = wet & (abs(state[discharge_x]) + abs(state[discharge_y]) < h * centre.c);
    if (HWY_LIKELY(all(calm))) return state;

    const V most_x =
        h * max(abs(centre.u) + 2 * centre.c, max(abs(left.u) + 2 * left.c, abs(right.u) + 2 * right.c));
    const V most_y = h * (max(abs(centre.v), max(abs(left.v), abs(right.v))) + centre.c);
    state[excess] = max(state[excess], floor);  // Draining is capped, so this removes only round-off.
    state[discharge_x] = only_if(wet, clamp(state[discharge_x], -most_x, most_x));
    state[discharge_y] = only_if(wet, clamp(state[discharge_y], -most_y, most_y));
    return state;
  }

  // The rest is for ADER-DG. Pressure and the bed's slope act together, as g h times the slope of the
  // surface, so a level surface gives exact zeros.

  static HWY_INLINE std::array<V, 3> flux(const State& state) {
    const V u = state[discharge_x] * (1 / depth(state));
    return {state[discharge_x], u * state[discharge_x], u * state[discharge_y]};
  }

  static HWY_INLINE std::array<V, 1> potentials(const State& state) { return {surface(state)}; }

  HWY_INLINE std::array<V, 3> product(const State& state, const std::array<V, 1>& slope) const {
    return {0, gravity * depth(state) * slope[0], 0};
  }

  static HWY_INLINE std::array<V, 3> levelled(const State& state) {
    return {surface(state), state[discharge_x], state[discharge_y]};
  }

  HWY_INLINE std::array<V, 2> speeds(const State& state) const {
    const V h = max(depth(state), dry_depth);
    const V u = state[discharge_x] * (1 / h), c = sqrt(gravity * h);
    return {u - c, u + c};
  }

  HWY_INLINE typename V::Mask admissible(const State& state) const { return depth(state) > dry_depth; }

  static HWY_INLINE std::array<V, 1> observed(const State& state) { return {state[excess]}; }

  /// A polynomial needs deep water, and a surface that varies by less than a tenth of the depth.
  HWY_INLINE V tolerance(const State& state) const {
    return only_if(depth(state) > coast_depth, 0.1 * depth(state));
  }

  V gravity, dry_depth, coast_depth;
};

}  // namespace shoal::tsunami::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
