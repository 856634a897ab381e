// Highway includes this file once for each SIMD target.
#if defined(SHOAL_HYPERBOLIC_TENSORS) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_HYPERBOLIC_TENSORS
#undef SHOAL_HYPERBOLIC_TENSORS
#else
#define SHOAL_HYPERBOLIC_TENSORS
#endif

#include <array>
#include <vector>

#include "hyperbolic/basis.hpp"
#include "hyperbolic/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::hyperbolic::HWY_NAMESPACE {

/// The linear algebra of a cell, one axis at a time, for a vector of cells. It knows nothing of the
/// equations, so all that is unrolled for a degree is compiled only once.
///
/// Each matrix acts on the middle index of an array [groups][nodes or subcells][stride].
template <class T>
class Tensors {
 public:
  using V = Lanes<T>;
  using Records = std::array<T*, V::count>;

  explicit Tensors(const Basis& basis);

  /// The derivative times `scale`. It is exactly zero for a constant, and `out` may be `in`.
  void differentiate(const V* in, V* out, int groups, int stride, T scale) const {
    unrolled_.differentiate(folded_.data(), in, out, groups, stride, scale);
  }
  void add_derivative(const V* in, V* out, int groups, int stride, T scale) const {
    unrolled_.add_derivative(folded_.data(), in, out, groups, stride, scale);
  }
  void project(const V* in, V* out, int groups, int stride) const {
    unrolled_.project(projection_.data(), in, out, groups, stride);
  }
  /// Takes the projection of one group into these extremes, without storing it.
  void widen_by_projection(const V* in, int stride, V& least, V& most) const {
    unrolled_.widen(projection_.data(), in, stride, least, most);
  }
  void reconstruct(const V* in, V* out, int groups, int stride) const;

  /// Turns a record for each lane into vectors. It rounds the length up to whole vectors.
  static void gather(const Records& records, int length, V* out);
  /// The reverse, for the vectors `in[order[k]]`. The order must fill whole vectors.
  static void scatter(const V* in, const std::vector<int>& order, const Records& records, int used_lanes);

 private:
  struct Unrolled {
    void (*differentiate)(const T*, const V*, V*, int, int, T);
    void (*add_derivative)(const T*, const V*, V*, int, int, T);
    void (*project)(const T*, const V*, V*, int, int);
    void (*widen)(const T*, const V*, int, V&, V&);
  };

  int nodes_, subcells_;
  std::vector<T> folded_, projection_, reconstruction_;
  Unrolled unrolled_;
};

}  // namespace shoal::hyperbolic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
