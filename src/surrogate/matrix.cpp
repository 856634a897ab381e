#include "surrogate/matrix.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "surrogate/matrix.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

// Nothing here uses MulAdd, which rounds once on some targets and twice on others.
HWY_BEFORE_NAMESPACE();
namespace shoal::surrogate::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<double, block / 2> d;
using Lanes = hn::Vec<decltype(d)>;

constexpr std::size_t tile_columns = 4;
constexpr std::size_t panel_depth = 128;    // A's panel then stays in the first cache,
constexpr std::size_t panel_columns = 256;  // and B's in the second.

HWY_INLINE void subtract_pair(Lanes& top, Lanes& bottom, Lanes a_top, Lanes a_bottom, double b) {
  top = hn::Sub(top, hn::Mul(a_top, hn::Set(d, b)));
  bottom = hn::Sub(bottom, hn::Mul(a_bottom, hn::Set(d, b)));
}

/// For a tile of `block` rows and four columns, with A and B packed.
HWY_INLINE void subtract_tile(double* c, std::size_t stride, const double* a, const double* b,
                              std::size_t depth) {
  for (std::size_t top = 0, bottom = block / 2; top < block / 2;
       top += hn::Lanes(d), bottom += hn::Lanes(d)) {
    Lanes t0 = hn::Load(d, c + top), b0 = hn::Load(d, c + bottom);
    Lanes t1 = hn::Load(d, c + stride + top), b1 = hn::Load(d, c + stride + bottom);
    Lanes t2 = hn::Load(d, c + 2 * stride + top), b2 = hn::Load(d, c + 2 * stride + bottom);
    Lanes t3 = hn::Load(d, c + 3 * stride + top), b3 = hn::Load(d, c + 3 * stride + bottom);
    for (std::size_t k = 0; k < depth; ++k) {
      const Lanes a_top = hn::Load(d, a + k * block + top);
      const Lanes a_bottom = hn::Load(d, a + k * block + bottom);
      subtract_pair(t0, b0, a_top, a_bottom, b[k * tile_columns]);
      subtract_pair(t1, b1, a_top, a_bottom, b[k * tile_columns + 1]);
      subtract_pair(t2, b2, a_top, a_bottom, b[k * tile_columns + 2]);
      subtract_pair(t3, b3, a_top, a_bottom, b[k * tile_columns + 3]);
    }
    hn::Store(t0, d, c + top), hn::Store(b0, d, c + bottom);
    hn::Store(t1, d, c + stride + top), hn::Store(b1, d, c + stride + bottom);
    hn::Store(t2, d, c + 2 * stride + top), hn::Store(b2, d, c + 2 * stride + bottom);
    hn::Store(t3, d, c + 3 * stride + top), hn::Store(b3, d, c + 3 * stride + bottom);
  }
}

/// For a part that is no larger than the panels.
void subtract_panel(Matrix& c, const Matrix& a, const Matrix& b, const Product& part) {
  const auto [first, last] = part.columns;
  const std::size_t depth = part.depth.end - part.depth.begin;
  const std::size_t top = part.wanted == Shape::lower ? first : 0;
  const std::size_t bottom = part.of_a == Shape::upper ? part.depth.end : c.rows();
  if (top >= bottom) return;

  alignas(64) double packed_b[panel_columns * panel_depth];
  for (std::size_t k = 0; k < depth; ++k) {
    const double* source = b.column(part.depth.begin + k);
    for (std::size_t j = first; j < last; j += tile_columns) {
      std::memcpy(packed_b + (j - first) * depth + k * tile_columns, source + j,
                  tile_columns * sizeof(double));
    }
  }
  alignas(64) double packed_a[block * panel_depth];
  for (std::size_t i = top; i < bottom; i += block) {
    const std::size_t zeros = part.of_a == Shape::upper && i > part.depth.begin ? i - part.depth.begin : 0;
    for (std::size_t k = zeros; k < depth; ++k) {
      const double* source = a.column(part.depth.begin + k) + i;
      for (std::size_t l = 0; l < block; l += hn::Lanes(d))
        hn::Store(hn::Load(d, source + l), d, packed_a + k * block + l);
    }
    const std::size_t end = part.wanted == Shape::lower ? std::min(last, i + block) : last;
    for (std::size_t j = first; j < end; j += tile_columns) {
      for (std::size_t next = j + tile_columns; next < std::min(end, j + 2 * tile_columns); ++next) {
        __builtin_prefetch(&c(i, next));
        __builtin_prefetch(&c(i + block / 2, next));
      }
      subtract_tile(&c(i, j), c.stride(), packed_a + zeros * block,
                    packed_b + (j - first) * depth + zeros * tile_columns, depth - zeros);
    }
  }
}

void subtract_panels(Matrix& c, const Matrix& a, const Matrix& b, const Product& part) {
  Product panel = part;
  for (std::size_t j = part.columns.begin; j < part.columns.end; j += panel_columns) {
    panel.columns = {j, std::min(j + panel_columns, part.columns.end)};
    for (std::size_t k = part.depth.begin; k < part.depth.end; k += panel_depth) {
      panel.depth = {k, std::min(k + panel_depth, part.depth.end)};
      subtract_panel(c, a, b, panel);
    }
  }
}

/// Forward substitution within the block of columns that starts at `first`.
void substitute_block(Matrix& x, Range rows, const Matrix& factor, std::size_t first) {
  for (std::size_t j = first; j < first + block; ++j) {
    const Lanes reciprocal = hn::Set(d, 1 / factor(j, j));
    for (std::size_t i = rows.begin; i < rows.end; i += 2 * hn::Lanes(d)) {
      const std::size_t below = i + hn::Lanes(d);
      Lanes top = hn::Load(d, &x(i, j)), bottom = hn::Load(d, &x(below, j));
      for (std::size_t k = first; k < j; ++k)
        subtract_pair(top, bottom, hn::Load(d, &x(i, k)), hn::Load(d, &x(below, k)), factor(j, k));
      hn::Store(hn::Mul(top, reciprocal), d, &x(i, j));
      hn::Store(hn::Mul(bottom, reciprocal), d, &x(below, j));
    }
  }
}

/// Sums term(i) over the vectors of an array, as if there were `block` lanes whatever the target has.
template <class Term>
HWY_INLINE double striped_sum(std::size_t size, const Term& term) {
  alignas(64) double sums[block / 2];
  for (std::size_t lane = 0; lane < block / 2; lane += hn::Lanes(d)) {
    Lanes top = hn::Zero(d), bottom = hn::Zero(d);
    for (std::size_t i = lane; i < size; i += block) {
      top = hn::Add(top, term(i));
      bottom = hn::Add(bottom, term(i + block / 2));
    }
    hn::Store(hn::Add(top, bottom), d, sums + lane);
  }
  return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

/// A class, since a lambda would not be compiled for the target.
template <int power>
struct MomentTerm {
  const double* weights;
  const double* x;
  double centre;

  HWY_INLINE Lanes operator()(std::size_t i) const {
    const Lanes gap = power == 0 ? hn::LoadU(d, x + i) : hn::Sub(hn::LoadU(d, x + i), hn::Set(d, centre));
    return hn::Mul(hn::LoadU(d, weights + i), power == 2 ? hn::Mul(gap, gap) : gap);
  }
};

double dot_lanes(const double* a, const double* b, std::size_t size) {
  return striped_sum(size, MomentTerm<0>{a, b, 0});
}

double moment_lanes(int power, const double* weights, const double* x, double centre, std::size_t size) {
  return power == 1 ? striped_sum(size, MomentTerm<1>{weights, x, centre})
                    : striped_sum(size, MomentTerm<2>{weights, x, centre});
}

double squared_image_lanes(const Matrix& upper, const double* x) {
  double sum = 0;
  for (std::size_t j = 0; j < upper.columns(); ++j) {
    const double entry = striped_sum(padded(j + 1), MomentTerm<0>{upper.column(j), x, 0});
    sum += entry * entry;
  }
  return sum;
}

void add_multiple_lanes(double* y, double factor, const double* x, std::size_t size) {
  for (std::size_t i = 0; i < size; i += hn::Lanes(d))
    hn::StoreU(hn::Add(hn::LoadU(d, y + i), hn::Mul(hn::Set(d, factor), hn::LoadU(d, x + i))), d, y + i);
}

void multiply_each_lanes(double* y, const double* x, std::size_t size) {
  for (std::size_t i = 0; i < size; i += hn::Lanes(d))
    hn::StoreU(hn::Mul(hn::LoadU(d, y + i), hn::LoadU(d, x + i)), d, y + i);
}

}  // namespace shoal::surrogate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shoal::surrogate {

HWY_EXPORT(subtract_panels);
HWY_EXPORT(substitute_block);
HWY_EXPORT(dot_lanes);
HWY_EXPORT(moment_lanes);
HWY_EXPORT(squared_image_lanes);
HWY_EXPORT(add_multiple_lanes);
HWY_EXPORT(multiply_each_lanes);

namespace {

std::size_t middle_of(Range range) {
  return range.begin + padded((range.end - range.begin) / 2);
}

bool factorise_diagonal_block(Matrix& matrix, std::size_t first) {
  for (std::size_t j = first; j < first + block; ++j) {
    for (std::size_t k = first; k < j; ++k) {
      for (std::size_t i = j; i < first + block; ++i) matrix(i, j) -= matrix(i, k) * matrix(j, k);
    }
    if (!(matrix(j, j) > 0)) return false;
    const double root = std::sqrt(matrix(j, j));
    for (std::size_t i = j; i < first + block; ++i) matrix(i, j) /= root;
  }
  return true;
}

// Halving the columns leaves nearly all the arithmetic to large products.
bool factorise_columns(Matrix& matrix, Range columns) {
  if (columns.end - columns.begin == block) {
    if (!factorise_diagonal_block(matrix, columns.begin)) return false;
    HWY_DYNAMIC_DISPATCH(substitute_block)(matrix, {columns.end, matrix.rows()}, matrix, columns.begin);
    return true;
  }
  const Range left{columns.begin, middle_of(columns)};
  const Range right{left.end, columns.end};
  if (!factorise_columns(matrix, left)) return false;
  subtract_product(matrix, matrix, matrix, {.columns = right, .depth = left, .wanted = Shape::lower});
  return factorise_columns(matrix, right);
}

void divide_columns(Matrix& x, Shape shape, const Matrix& factor, Range columns) {
  if (columns.end - columns.begin == block) {
    const Range rows{0, shape == Shape::upper ? columns.end : x.rows()};
    return HWY_DYNAMIC_DISPATCH(substitute_block)(x, rows, factor, columns.begin);
  }
  const Range left{columns.begin, middle_of(columns)};
  const Range right{left.end, columns.end};
  divide_columns(x, shape, factor, left);
  subtract_product(x, x, factor, {.columns = right, .depth = left, .of_a = shape});
  divide_columns(x, shape, factor, right);
}

}  // namespace

void subtract_product(Matrix& c, const Matrix& a, const Matrix& b, const Product& part) {
  HWY_DYNAMIC_DISPATCH(subtract_panels)(c, a, b, part);
}

bool factorise(Matrix& matrix) {
  return factorise_columns(matrix, {0, matrix.columns()});
}

void divide_by_transpose(Matrix& x, Shape shape, const Matrix& factor) {
  divide_columns(x, shape, factor, {0, x.columns()});
}

double dot(const double* a, const double* b, std::size_t size) {
  return HWY_DYNAMIC_DISPATCH(dot_lanes)(a, b, size);
}

double first_moment(const double* weights, const double* x, double centre, std::size_t size) {
  return HWY_DYNAMIC_DISPATCH(moment_lanes)(1, weights, x, centre, size);
}

double second_moment(const double* weights, const double* x, double centre, std::size_t size) {
  return HWY_DYNAMIC_DISPATCH(moment_lanes)(2, weights, x, centre, size);
}

void add_multiple(double* y, double factor, const double* x, std::size_t size) {
  HWY_DYNAMIC_DISPATCH(add_multiple_lanes)(y, factor, x, size);
}

void multiply_each(double* y, const double* x, std::size_t size) {
  HWY_DYNAMIC_DISPATCH(multiply_each_lanes)(y, x, size);
}

double squared_image(const Matrix& upper, const double* x) {
  return HWY_DYNAMIC_DISPATCH(squared_image_lanes)(upper, x);
}

}  // namespace shoal::surrogate
#endif
