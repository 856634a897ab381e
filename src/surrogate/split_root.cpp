#include "surrogate/split_root.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "surrogate/kernel_group.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "surrogate/split_root.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

// As in matrix.cpp, every sum has one order on all targets.
HWY_BEFORE_NAMESPACE();
namespace shoal::surrogate::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t tile = 2 * block;

/// Adds x[j] times strip j to `sums`, for an even count of strips.
template <class T>
HWY_INLINE void add_strips(T* sums, const T* strips, const T* x, std::size_t count) {
  constexpr std::size_t line = 64 / sizeof(T);
  const hn::CappedTag<T, line> d;
  for (std::size_t lane = 0; lane < line; lane += hn::Lanes(d)) {
    auto even_top = hn::Zero(d), even_bottom = even_top, odd_top = even_top, odd_bottom = even_top;
    const T* strip = strips + lane;
    for (std::size_t j = 0; j < count; j += 2, strip += 4 * line) {
      const auto even = hn::Set(d, x[j]), odd = hn::Set(d, x[j + 1]);
      even_top = hn::Add(even_top, hn::Mul(hn::Load(d, strip), even));
      even_bottom = hn::Add(even_bottom, hn::Mul(hn::Load(d, strip + line), even));
      odd_top = hn::Add(odd_top, hn::Mul(hn::Load(d, strip + 2 * line), odd));
      odd_bottom = hn::Add(odd_bottom, hn::Mul(hn::Load(d, strip + 3 * line), odd));
    }
    T* const top = sums + lane;
    hn::Store(hn::Add(hn::Load(d, top), hn::Add(even_top, odd_top)), d, top);
    hn::Store(hn::Add(hn::Load(d, top + line), hn::Add(even_bottom, odd_bottom)), d, top + line);
  }
}

void add_head(double* sums, std::size_t size, const double* strips, const double* x, std::size_t count) {
  for (std::size_t i = 0; i < size; i += block) add_strips(sums + i, strips + i * count, x, count);
}

/// Replaces x by its image under the tail.
void apply_tail(double* x, std::size_t size, const float* strips) {
  const hn::CappedTag<double, block / 2> wide;
  const hn::Rebind<float, decltype(wide)> narrow;
  alignas(64) float argument[max_points];
  for (std::size_t i = 0; i < size; i += hn::Lanes(wide))
    hn::Store(hn::DemoteTo(narrow, hn::Load(wide, x + i)), narrow, argument + i);
  for (std::size_t i = 0; i < size; i += tile) {
    alignas(64) float sums[tile] = {};
    for (std::size_t j = 0; j <= i; j += tile, strips += tile * tile)
      add_strips(sums, strips, argument + j, tile);
    for (std::size_t k = 0; k < tile; k += hn::Lanes(wide))
      hn::Store(hn::PromoteTo(wide, hn::Load(narrow, sums + k)), wide, x + i + k);
  }
}

}  // namespace shoal::surrogate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shoal::surrogate {

HWY_EXPORT(add_head);
HWY_EXPORT(apply_tail);

namespace {

constexpr std::size_t tile = 2 * block;
constexpr std::size_t max_head = 256;
/// The head ends when no point has more than this many nuggets of variance left.
constexpr double largest_tail_pivot = 8;

std::size_t in_whole_tiles(std::size_t size) {
  return (size + tile - 1) / tile * tile;
}

}  // namespace

std::optional<SplitRoot> SplitRoot::make(Vectors points, const Hyperparameters& hyperparameters) {
  const std::size_t size = points.size();
  const std::size_t longest = std::min(max_head, size / 4 / block * block);
  if (longest == 0) return std::nullopt;
  SplitRoot root;
  root.size_ = padded(size);
  root.nugget_ = hyperparameters.nugget;

  // The first columns of the Cholesky factor, with the largest pivot each time.
  const Kernel kernel(hyperparameters.family, points, hyperparameters.length_scales);
  Matrix factor(size, longest);
  Vector left(size, 1 + root.nugget_);
  for (std::size_t j = 0;; ++j) {
    const std::size_t pivot = std::max_element(&left[j], left.data() + size) - left.data();
    if (j % block == 0 && left[pivot] <= largest_tail_pivot * root.nugget_) break;
    if (j == longest || !(left[pivot] > 0)) return std::nullopt;
    root.pivots_.push_back(pivot);
    std::swap(points[j], points[pivot]);
    std::swap(left[j], left[pivot]);
    for (std::size_t k = 0; k < j; ++k) std::swap(factor(j, k), factor(pivot, k));
    double* const column = factor.column(j);
    kernel.correlate(points[j], 0, column);
    for (std::size_t k = 0; k <= j; ++k) std::swap(column[k], column[root.pivots_[k]]);
    for (std::size_t k = 0; k < j; ++k) add_multiple(column, -factor(j, k), factor.column(k), root.size_);
    const double diagonal = std::sqrt(left[j]);
    for (std::size_t i = j + 1; i < size; ++i) {
      column[i] /= diagonal;
      left[i] -= column[i] * column[i];
    }
  }

  const Vectors no_outputs;
  MarginalLikelihood likelihood(points, no_outputs);
  if (!likelihood.condition(hyperparameters)) return std::nullopt;
  const Matrix inverse_root = likelihood.take_inverse_root();
  root.pack_head(factor, inverse_root);
  root.pack_tail(inverse_root);
  return root;
}

/// The head maps the pivots' correlations to their whitened values, and to minus what they predict of the
/// other correlations.
void SplitRoot::pack_head(const Matrix& factor, const Matrix& inverse_root) {
  const std::size_t count = pivots_.size();
  head_.resize(size_ / block * count);
  for (std::size_t j = 0; j < count; ++j) {
    Vector column(size_);
    for (std::size_t k = j; k < count; ++k)
      add_multiple(column.data(), -inverse_root(j, k), factor.column(k), size_);
    for (std::size_t i = 0; i < count; ++i) column[i] = i < j ? 0 : inverse_root(j, i);
    for (std::size_t i = 0; i < size_; ++i) head_[i / block * count + j][i % block] = column[i];
  }
}

void SplitRoot::pack_tail(const Matrix& inverse_root) {
  const std::size_t first = pivots_.size();
  const std::size_t size = size_ - first;
  Vector row_sums(size);
  Vector column_sums(size);
  for (std::size_t top = 0; top < size; top += tile) {
    for (std::size_t j = 0; j < top + tile; ++j) {
      Strip<float>& strip = tail_.emplace_back();
      for (std::size_t i = std::max(top, j); i < std::min(top + tile, size); ++i) {
        const double entry = inverse_root(first + j, first + i);
        strip[i - top] = static_cast<float>(entry);
        row_sums[i] += std::abs(entry);
        column_sums[j] += std::abs(entry);
      }
    }
  }
  // A term is rounded in its two factors, in their product, in its tile's sum and in the sum of the tiles.
  const std::size_t roundings = 3 + (tile / 2 + 1) + in_whole_tiles(size) / tile;
  error_gain_ = static_cast<double>(roundings) * 0x1p-24 *
                std::sqrt(std::ranges::max(row_sums) * std::ranges::max(column_sums));
}

std::optional<double> SplitRoot::unexplained(const double* correlations) const {
  const std::size_t count = pivots_.size();
  alignas(64) std::array<double, max_points + tile> image;
  std::array<double, max_head> at_pivots;
  std::fill_n(std::copy_n(correlations, size_, image.begin()), tile, 0);
  for (std::size_t j = 0; j < count; ++j) {
    at_pivots[j] = std::exchange(image[pivots_[j]], image[j]);
    image[j] = 0;
  }
  HWY_DYNAMIC_DISPATCH(add_head)
  (image.data(), size_, reinterpret_cast<const double*>(head_.data()), at_pivots.data(), count);

  double* const rest = image.data() + count;
  const std::size_t size = in_whole_tiles(size_ - count);
  const double error = error_gain_ * std::sqrt(dot(rest, rest, size));
  HWY_DYNAMIC_DISPATCH(apply_tail)(rest, size, reinterpret_cast<const float*>(tail_.data()));
  const double by_tail = dot(rest, rest, size);
  const double share = std::max(0.0, 1 - dot(image.data(), image.data(), count) - by_tail);
  if (error * (2 * std::sqrt(by_tail) + error) <= tolerance * (share + nugget_)) return share;
  return std::nullopt;
}

}  // namespace shoal::surrogate
#endif
