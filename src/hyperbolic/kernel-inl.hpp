// Highway includes this file once for each SIMD target.
#if defined(SHOAL_HYPERBOLIC_KERNEL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_HYPERBOLIC_KERNEL
#undef SHOAL_HYPERBOLIC_KERNEL
#else
#define SHOAL_HYPERBOLIC_KERNEL
#endif

#include <algorithm>
#include <array>
#include <utility>

#include "hyperbolic/kernel.hpp"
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

  HWY_INLINE TileLines(Tiles<T>& tiles, const Run<T>& run, int lane)
      : start_(&tiles.rows(tiles.index(run.axis, run.strip, run.tiles.begin))->lanes[lane]),
        tile_stride_(tiles.index(run.axis, 0, 1) * tile_side * fields * tile_side),
        cells_(run.cells) {
    for (int k = 0; k < fields; ++k) {
      offsets_[k] = (run.axis == x_axis ? k : Equations::along_y[k]) * tile_side;
    }
    for (const Side side : {low, high}) {
      for (int k = 0; k < stencil_reach; ++k) {
        outside_[side][k] = run.beyond[side] ? load_from(&run.beyond[side][k * fields].lanes[lane])
                                             : beyond_the_ends(side == low ? -1 - k : cells_ + k, run.ends);
      }
    }
  }

  HWY_INLINE State before(int i) const {
    if (HWY_UNLIKELY(i < 0)) return outside_[low][-1 - i];
    if (HWY_UNLIKELY(i >= cells_)) return outside_[high][i - cells_];
    return load(i);
  }

  HWY_INLINE State load(int i) const { return load_from(address(i)); }

  HWY_INLINE void store(int i, const State& state) const {
#pragma GCC unroll 8
    for (int k = 0; k < Equations::unknowns; ++k) state[k].store(address(i) + offsets_[k]);
  }

 private:
  HWY_INLINE State load_from(const T* cell) const {
    State state;
#pragma GCC unroll 8
    for (int k = 0; k < fields; ++k) state[k] = V::load(cell + offsets_[k]);
    return state;
  }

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
  std::array<std::array<State, stencil_reach>, 2> outside_;
};

/// Transposes the tile, unless it faces the axis already.
template <class T, int fields>
void turn(Tiles<T>& tiles, std::size_t tile, Axis axis) {
  using V = Lanes<T>;
  if (std::exchange(tiles.facing(tile), axis) == axis) return;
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

/// Builds the equations from their constants for each run, so that no vector lives on the heap.
template <class Equations, class Riemann, class Constants>
struct RunAdvancer {
  using V = typename Equations::Value;
  using T = typename V::Scalar;

  T operator()(Tiles<T>& tiles, const Run<T>& run) const {
    for (int place = run.tiles.begin; place < run.tiles.end; ++place) {
      turn<T, TileLines<Equations>::fields>(tiles, tiles.index(run.axis, run.strip, place), run.axis);
    }
    WavePropagation<Equations, Riemann> scheme(Equations(constants), run.step_over_spacing);
    V fastest = 0;
    for (int lane = 0; lane < run.lines; lane += V::count) {
      const V speed = scheme.advance(TileLines<Equations>(tiles, run, lane), run.cells);
      fastest = max(fastest, only_if(V::first(run.lines - lane), speed));
    }
    return fastest.largest();
  }

  Constants constants;
};

/// The scheme for these equations and this Riemann solver, on the target being compiled.
template <template <class> class Equations, template <class> class Riemann, class T, class Constants>
Kernel<T> make_kernel(const Constants& constants) {
  using System = Equations<Lanes<T>>;
  return {System::unknowns, TileLines<System>::fields,
          RunAdvancer<System, Riemann<Lanes<T>>, Constants>{constants}};
}

}  // namespace shoal::hyperbolic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
