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

template <class T, int n>
HWY_INLINE Lanes<T> dot(const T* row, const std::array<Lanes<T>, n>& column) {
  Lanes<T> sum = row[0] * column[0];
#pragma GCC unroll 8
  for (int j = 1; j < n; ++j) sum = mul_add(row[j], column[j], sum);
  return sum;
}

template <class T, int n>
HWY_INLINE std::array<Lanes<T>, n> column_at(const Lanes<T>* first, int stride) {
  std::array<Lanes<T>, n> column;
#pragma GCC unroll 8
  for (int j = 0; j < n; ++j) column[j] = first[j * stride];
  return column;
}

template <class T, int n>
void project_nodes(const T* matrix, const Lanes<T>* in, Lanes<T>* out, int groups, int stride) {
  constexpr int subcells = 2 * n - 1;
  for (int group = 0; group < groups; ++group, in += n * stride, out += subcells * stride) {
    for (int k = 0; k < stride; ++k) {
      auto column = column_at<T, n>(in + k, stride);
      for (int i = 0; i < subcells; ++i) out[i * stride + k] = dot<T, n>(matrix + i * n, column);
    }
  }
}

template <class T, int n>
void widen_by_nodes(const T* matrix, const Lanes<T>* in, int stride, Lanes<T>& least, Lanes<T>& most) {
  for (int k = 0; k < stride; ++k) {
    auto column = column_at<T, n>(in + k, stride);
    Lanes<T> lowest = dot<T, n>(matrix, column), highest = lowest;
    for (int i = 1; i < 2 * n - 1; ++i) {
      const Lanes<T> mean = dot<T, n>(matrix + i * n, column);
      lowest = min(lowest, mean), highest = max(highest, mean);
    }
    least = min(least, lowest), most = max(most, highest);
  }
}

template <class T, class Unrolled, int... k>
Unrolled unrolled_for(int nodes, std::integer_sequence<int, k...> /*degrees_less_one*/) {
  return std::array{Unrolled{&apply_folded<T, k + 2, false>, &apply_folded<T, k + 2, true>,
                             &project_nodes<T, k + 2>, &widen_by_nodes<T, k + 2>}...}[nodes - 2];
}

}  // namespace

template <class T>
Tensors<T>::Tensors(const Basis& basis)
    : nodes_(basis.nodes),
      subcells_(basis.subcells),
      folded_(folded_derivative<T>(basis)),
      projection_(basis.projection.begin(), basis.projection.end()),
      reconstruction_(basis.reconstruction.begin(), basis.reconstruction.end()),
      unrolled_(unrolled_for<T, Unrolled>(nodes_, std::make_integer_sequence<int, max_degree>())) {}

template <class T>
void Tensors<T>::reconstruct(const V* in, V* out, int groups, int stride) const {
  for (int group = 0; group < groups; ++group, in += subcells_ * stride) {
    for (int node = 0; node < nodes_; ++node) {
      const T* row = &reconstruction_[node * subcells_];
      for (int k = 0; k < stride; ++k) {
        V sum = 0;
        for (int j = 0; j < subcells_; ++j) sum = mul_add(row[j], in[j * stride + k], sum);
        *out++ = sum;
      }
    }
  }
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
