#include "hyperbolic/targets.hpp"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "hyperbolic/tensors.cpp"
#include <hwy/foreach_target.h>

#include "hyperbolic/tensors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::hyperbolic::HWY_NAMESPACE {
namespace {

/// The nodes are symmetric, so the derivative splits into one matrix for the differences of mirrored
/// nodes and one for their sums, which halves the work. A row holds the first and then the second.
template <class T>
std::vector<T> folded_derivative(const Basis& basis) {
  const int n = basis.nodes;
  std::vector<T> folded;
  for (int i = 0; i < (n + 1) / 2; ++i) {
    const double* row = &basis.derivative[i * n];
    for (int j = 0; j < n / 2; ++j) folded.push_back(static_cast<T>((row[j] - row[n - 1 - j]) / 2));
    for (int j = 0; j < (n - 1) / 2; ++j) folded.push_back(static_cast<T>((row[j] + row[n - 1 - j]) / 2));
  }
  return folded;
}

template <class T, int n, bool add>
void apply_folded(const T* folded, const Lanes<T>* in, Lanes<T>* out, int groups, int stride, T scale) {
  using V = Lanes<T>;
  constexpr int pairs = n / 2, outer_pairs = (n - 1) / 2, rows = (n + 1) / 2;
  std::array<V, rows*(n - 1)> matrix;
#pragma GCC unroll 32
  for (int k = 0; k < rows * (n - 1); ++k) matrix[k] = V(folded[k] * scale);
  for (int group = 0; group < groups; ++group, in += (n - 1) * stride, out += (n - 1) * stride) {
    for (const V* end = in + stride; in != end; ++in, ++out) {
      const V centre = in[outer_pairs * stride] + in[pairs * stride];
      std::array<V, pairs> differences, sums;
#pragma GCC unroll 4
      for (int j = 0; j < pairs; ++j) {
        differences[j] = in[j * stride] - in[(n - 1 - j) * stride];
        sums[j] = in[j * stride] + in[(n - 1 - j) * stride] - centre;
      }
#pragma GCC unroll 4
      for (int i = 0; i < rows; ++i) {
        const V* row = &matrix[i * (n - 1)];
        V even = row[0] * differences[0];
#pragma GCC unroll 4
        for (int j = 1; j < pairs; ++j) even = mul_add(row[j], differences[j], even);
        V first = even, mirrored = even;
        if constexpr (outer_pairs > 0) {
          V odd = row[pairs] * sums[0];
#pragma GCC unroll 4
          for (int j = 1; j < outer_pairs; ++j) odd = mul_add(row[pairs + j], sums[j], odd);
          if (i < pairs) first = even + odd;
          mirrored = even - odd;
        }
        out[i * stride] = add ? out[i * stride] + first : first;
        if (i < pairs) out[(n - 1 - i) * stride] = add ? out[(n - 1 - i) * stride] + mirrored : mirrored;
      }
    }
  }
}

template <class T, bool add, int... degrees>
auto derivative_for(int nodes, std::integer_sequence<int, degrees...> /*from_zero*/) {
  return std::array{&apply_folded<T, degrees + 2, add>...}[nodes - 2];
}

template <class T>
void apply_matrix(const T* matrix, int rows, int columns, const Lanes<T>* in, Lanes<T>* out, int groups,
                  int stride) {
  for (int group = 0; group < groups; ++group, in += columns * stride) {
    for (const T* row = matrix; row != matrix + rows * columns; row += columns) {
      for (int k = 0; k < stride; ++k) {
        Lanes<T> sum = 0;
        for (int j = 0; j < columns; ++j) sum = mul_add(row[j], in[j * stride + k], sum);
        *out++ = sum;
      }
    }
  }
}

}  // namespace

template <class T>
Tensors<T>::Tensors(const Basis& basis)
    : nodes_(basis.nodes),
      subcells_(basis.subcells),
      folded_(folded_derivative<T>(basis)),
      projection_(basis.projection.begin(), basis.projection.end()),
      reconstruction_(basis.reconstruction.begin(), basis.reconstruction.end()),
      differentiate_(derivative_for<T, false>(nodes_, std::make_integer_sequence<int, max_degree>())),
      add_derivative_(derivative_for<T, true>(nodes_, std::make_integer_sequence<int, max_degree>())) {}

template <class T>
void Tensors<T>::project(const V* in, V* out, int groups, int stride) const {
  apply_matrix(projection_.data(), subcells_, nodes_, in, out, groups, stride);
}

template <class T>
void Tensors<T>::reconstruct(const V* in, V* out, int groups, int stride) const {
  apply_matrix(reconstruction_.data(), nodes_, subcells_, in, out, groups, stride);
}

template <class T>
void Tensors<T>::gather(const Records& records, int length, V* out) {
  for (int start = 0; start < length; start += V::count) {
    std::array<V, V::count> square;
#pragma GCC unroll 16
    for (int lane = 0; lane < V::count; ++lane) square[lane] = V::load_unaligned(records[lane] + start);
    transpose(square);
#pragma GCC unroll 16
    for (int k = 0; k < V::count; ++k) out[start + k] = square[k];
  }
}

template <class T>
void Tensors<T>::scatter(const V* in, const std::vector<int>& order, const Records& records, int used_lanes) {
  for (std::size_t start = 0; start < order.size(); start += V::count) {
    std::array<V, V::count> square;
#pragma GCC unroll 16
    for (int k = 0; k < V::count; ++k) square[k] = in[order[start + k]];
    transpose(square);
#pragma GCC unroll 16
    for (int lane = 0; lane < V::count; ++lane) {
      if (lane < used_lanes) square[lane].store(records[lane] + start);
    }
  }
}

template class Tensors<float>;
template class Tensors<double>;

}  // namespace shoal::hyperbolic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
