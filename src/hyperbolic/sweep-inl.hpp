// Highway includes this file once for each SIMD target.
#if defined(SHOAL_HYPERBOLIC_SWEEP) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_HYPERBOLIC_SWEEP
#undef SHOAL_HYPERBOLIC_SWEEP
#else
#define SHOAL_HYPERBOLIC_SWEEP
#endif

#include <algorithm>
#include <array>
#include <utility>

#include "hyperbolic/finite_volume.hpp"
#include "hyperbolic/wave_propagation-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::hyperbolic::HWY_NAMESPACE {

/// A vector's width of lines through neighbouring tiles of a strip, with the cells beyond the ends.
template <class Equations>
class TileLines {
 public:
  using V = typename Equations::Value;
  using T = typename V::Scalar;
  using State = typename Equations::State;
  static constexpr int fields = std::tuple_size_v<State>;

  HWY_INLINE TileLines(Tiles<T>& tiles, const Sweep<T>& sweep, int first_tile, int lane, int cells, Ends ends)
      : start_(&tiles.rows(tiles.index(sweep.axis, sweep.strip, first_tile))->lanes[lane]),
        tile_stride_(tiles.index(sweep.axis, 0, 1) * tile_side * fields * tile_side),
        cells_(cells) {
    for (int k = 0; k < fields; ++k)
      offsets_[k] = (sweep.axis == x_axis ? k : Equations::along_y[k]) * tile_side;
    for (int k = 0; k < stencil_reach; ++k) {
      below_[k] = beyond_the_ends(-1 - k, ends);
      above_[k] = beyond_the_ends(cells + k, ends);
    }
  }

  HWY_INLINE State before(int i) const {
    if (HWY_UNLIKELY(i < 0)) return below_[-1 - i];
    if (HWY_UNLIKELY(i >= cells_)) return above_[i - cells_];
    return load(i);
  }

  HWY_INLINE State load(int i) const {
    State state;
#pragma GCC unroll 8
    for (int k = 0; k < fields; ++k) state[k] = V::load(address(i) + offsets_[k]);
    return state;
  }

  HWY_INLINE void store(int i, const State& state) const {
#pragma GCC unroll 8
    for (int k = 0; k < Equations::unknowns; ++k) state[k].store(address(i) + offsets_[k]);
  }

 private:
  HWY_INLINE T* address(unsigned i) const {
    return start_ + i / tile_side * tile_stride_ + i % tile_side * fields * tile_side;
  }

  HWY_INLINE State beyond_the_ends(int i, Ends ends) const {
    bool mirrored = false;
    while (i < 0 || i >= cells_) {  // A very short line is mirrored at both ends in turn.
      if ((i < 0 ? ends.low : ends.high) == Boundary::open) {
        i = std::clamp(i, 0, cells_ - 1);
      } else {
        i = i < 0 ? -1 - i : 2 * cells_ - 1 - i;
        mirrored = !mirrored;
      }
    }
    return mirrored ? Equations::reflected(load(i)) : load(i);
  }

  T* start_;
  std::size_t tile_stride_;
  int cells_;
  std::array<int, fields> offsets_;
  std::array<State, stencil_reach> below_, above_;
};

/// Transposes the tile, unless it faces the axis already.
template <class T, int fields>
void turn(Tiles<T>& tiles, std::size_t tile, Axis axis) {
  using V = Lanes<T>;
  if (std::exchange(tiles.status(tile).facing, axis) == axis) return;
  for (int field = 0; field < fields; ++field) {
    auto* rows = tiles.rows(tile) + field;
    std::array<typename Tiles<T>::Row, tile_side> turned;
    for (int row = 0; row < tile_side; row += V::count) {
      for (int lane = 0; lane < tile_side; lane += V::count) {
        std::array<V, V::count> square;
#pragma GCC unroll 16
        for (int k = 0; k < V::count; ++k) square[k] = V::load(&rows[(row + k) * fields].lanes[lane]);
        transpose(square);
#pragma GCC unroll 16
        for (int k = 0; k < V::count; ++k) square[k].store(&turned[lane + k].lanes[row]);
      }
    }
#pragma GCC unroll 16
    for (int row = 0; row < tile_side; ++row) {
      for (int lane = 0; lane < tile_side; lane += V::count) {
        V::load(&turned[row].lanes[lane]).store(&rows[row * fields].lanes[lane]);
      }
    }
  }
}

/// Turns the strip's waking tiles to the axis, and wakes each tile that a wave is about to enter.
template <class T, int fields>
void prepare_strip(Tiles<T>& tiles, const Sweep<T>& sweep) {
  const int count = tiles.count(sweep.axis);
  for (int place = 0; place < count; ++place) {
    const std::size_t tile = tiles.index(sweep.axis, sweep.strip, place);
    if (!tiles.status(tile).awake) continue;
    turn<T, fields>(tiles, tile, sweep.axis);
    for (const int next : {place - 1, place + 1}) {
      if (next < 0 || next == count) continue;
      const std::size_t neighbour = tiles.index(sweep.axis, sweep.strip, next);
      const int edge = next < place ? 0 : tile_side - stencil_reach;
      if (!tiles.status(neighbour).awake &&
          tiles.disturbed(tile, edge, edge + stencil_reach, sweep.wake_above)) {
        tiles.status(neighbour).awake = true;
        turn<T, fields>(tiles, neighbour, sweep.axis);
      }
    }
  }
}

/// Advances each run of waking tiles in the strip. A sleeping tile acts as a wall, so that nothing
/// is lost to it; it wakes before anything worth reflecting arrives.
template <class Equations, class Riemann, class T>
T sweep_strip(const Equations& equations, Tiles<T>& tiles, const Sweep<T>& sweep) {
  using V = Lanes<T>;
  prepare_strip<T, TileLines<Equations>::fields>(tiles, sweep);
  WavePropagation<Equations, Riemann> scheme(equations, sweep.step_over_spacing);
  const int count = tiles.count(sweep.axis);
  V fastest = 0;
  for (int first = 0, last = 0; first < count; first = ++last) {
    while (last < count && tiles.status(tiles.index(sweep.axis, sweep.strip, last)).awake) ++last;
    if (last == first) continue;
    const int cells = std::min(last * tile_side, sweep.cells) - first * tile_side;
    const Ends ends{first == 0 ? sweep.ends.low : Boundary::wall,
                    last == count ? sweep.ends.high : Boundary::wall};
    for (int lane = 0; lane < sweep.lines; lane += V::count) {
      const V speed = scheme.advance(TileLines<Equations>(tiles, sweep, first, lane, cells, ends), cells);
      fastest = max(fastest, only_if(V::first(sweep.lines - lane), speed));
    }
  }
  return fastest.largest();
}

/// Builds the equations from their constants for each sweep, so that no vector lives on the heap.
template <class Equations, class Riemann, class Constants>
struct StripSweeper {
  using T = typename Equations::Value::Scalar;
  T operator()(Tiles<T>& tiles, const Sweep<T>& sweep) const {
    return sweep_strip<Equations, Riemann>(Equations(constants), tiles, sweep);
  }
  Constants constants;
};

/// The scheme for these equations and this Riemann solver, on the target being compiled.
template <template <class> class Equations, template <class> class Riemann, class T, class Constants>
Kernel<T> make_kernel(const Constants& constants) {
  using System = Equations<Lanes<T>>;
  return {System::unknowns, TileLines<System>::fields,
          StripSweeper<System, Riemann<Lanes<T>>, Constants>{constants}};
}

}  // namespace shoal::hyperbolic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
