// Highway includes this file once for each SIMD target.
#if defined(SHOAL_HYPERBOLIC_PATCHES) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_HYPERBOLIC_PATCHES
#undef SHOAL_HYPERBOLIC_PATCHES
#else
#define SHOAL_HYPERBOLIC_PATCHES
#endif

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "hyperbolic/dg_kernel.hpp"
#include "hyperbolic/survey-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::hyperbolic::HWY_NAMESPACE {

/// Cells from anywhere in the mesh, one in each lane. Spare lanes repeat the last cell.
template <class T>
class Batch {
 public:
  using V = Lanes<T>;

  Batch(DgMesh<T>& mesh, std::span<const int> cells) : mesh_(mesh), cells_(cells) {}

  int size() const { return static_cast<int>(cells_.size()); }
  int operator[](int lane) const { return cells_[std::min(lane, size() - 1)]; }
  HWY_INLINE typename V::Mask used() const { return V::first(size()); }

  typename Tensors<T>::Records patches(int copy) const {
    typename Tensors<T>::Records records;
    for (int lane = 0; lane < V::count; ++lane) records[lane] = mesh_.patch((*this)[lane], copy);
    return records;
  }

 private:
  DgMesh<T>& mesh_;
  std::span<const int> cells_;
};

/// Copies slots of one cell into a lane of as many vectors.
template <class T>
void copy_to_lane(const T* slots, int count, Lanes<T>* vectors, int lane) {
  for (int k = 0; k < count; ++k) numbers(vectors)[k * Lanes<T>::count + lane] = slots[k * block_cells];
}

template <class T>
void copy_from_lane(Lanes<T>* vectors, int lane, int count, T* slots) {
  for (int k = 0; k < count; ++k) slots[k * block_cells] = numbers(vectors)[k * Lanes<T>::count + lane];
}

/// Where each value of a patch comes from, when it is stored as it lies or turned to face the other axis.
struct PatchOrders {
  PatchOrders(int subcells, int fields) {
    const int length = subcells * subcells * fields;
    for (int k = 0; k < length || k % block_cells != 0; ++k) {
      const int subcell = k % length / fields;
      straight.push_back(k % length);
      turned.push_back((subcell % subcells * subcells + subcell / subcells) * fields + k % fields);
    }
  }

  /// For subcells that lie in rows along x, as nodes do.
  const std::vector<int>& facing(Axis axis) const { return axis == y_axis ? straight : turned; }

  std::vector<int> straight, turned;
};

/// Moves a batch of cells between polynomials and subcells. Parameters move with the unknowns, so a
/// balance between the two holds in both layers.
template <class Equations>
class Transfer {
 public:
  using System = Physics<Equations>;
  using V = typename System::V;
  using T = typename V::Scalar;

  HWY_INLINE Transfer(const System& physics, const Tensors<T>& tensors, const PatchOrders& orders,
                      DgMesh<T>& mesh, std::span<const int> cells)
      : physics_(physics),
        tensors_(tensors),
        orders_(orders),
        mesh_(mesh),
        batch_(mesh, cells),
        n_(mesh.basis.nodes),
        s_(mesh.basis.subcells) {}

  void roll_back() {
    for (int lane = 0; lane < V::count; ++lane) {
      copy_to_lane(mesh_.nodes[mesh_.now].at(batch_[lane]), n_ * n_ * fields, nodes_.data(), lane);
    }
    project();
    flatten_unsound();
    Tensors<T>::scatter(means_.data(), orders_.facing(mesh_.now), batch_.patches(mesh_.now), batch_.size());
  }

  void reconstruct(Findings& findings) {
    Tensors<T>::gather(batch_.patches(mesh_.now), s_ * s_ * fields, means_.data());
    const std::vector<int>& order = orders_.facing(mesh_.now);
    for (int k = 0; k < s_ * s_ * fields; ++k) subcells_[k] = means_[order[k]];
    tensors_.reconstruct(subcells_.data(), half_.data(), s_, fields);
    tensors_.reconstruct(half_.data(), nodes_.data(), 1, n_ * fields);
    project();

    const Survey<Equations> actual(physics_, numbers(subcells_.data()), s_ * s_, V::count);
    const auto fitted = survey_polynomial(physics_, tensors_, mesh_.basis, numbers(nodes_.data()), V::count);
    const Mask smooth = actual.acceptable & fitted.acceptable & fits(actual.bounds);
    auto summary = actual.summary();
    const auto fitted_summary = fitted.summary();
    for (std::size_t k = 0; k < summary.size(); ++k)
      summary[k] = select(smooth, fitted_summary[k], summary[k]);
    const V rate = select(smooth, fitted.rate(mesh_.grid), actual.rate(mesh_.grid));
    findings.rate = std::max<double>(findings.rate, rate.largest());

    for (int lane = 0; lane < batch_.size(); ++lane) {
      for (auto& array : mesh_.summaries)
        copy_from_lane(summary.data(), lane, array.slots(), array.at(batch_[lane]));
    }
    for_each_lane<V>(smooth & batch_.used(), [&](int lane) {
      for (auto& array : mesh_.nodes)
        copy_from_lane(nodes_.data(), lane, array.slots(), array.at(batch_[lane]));
      findings.smooth.push_back(batch_[lane]);
    });
  }

 private:
  using Mask = typename V::Mask;
  static constexpr int fields = System::fields;

  void project() {
    tensors_.project(nodes_.data(), half_.data(), n_, fields);
    tensors_.project(half_.data(), means_.data(), 1, s_ * fields);
  }

  /// Whether the polynomial gives every subcell back, within the limiter's slack.
  Mask fits(const Bounds<Equations>& bounds) const {
    Mask close = V::first(V::count);
    for (int subcell = 0; subcell < s_ * s_; ++subcell) {
      const auto actual = physics_.observed(take<fields>(&subcells_[subcell * fields]));
      const auto fitted = physics_.observed(take<fields>(&means_[subcell * fields]));
      for (int k = 0; k < bounds.size; ++k) {
        close = close & !(abs(fitted[k] - actual[k]) > bounds.slack(k, mesh_.options));
      }
    }
    return close;
  }

  /// A polynomial was judged at its nodes. If it is inadmissible between them, its mean replaces it.
  void flatten_unsound() {
    Mask sound = V::first(V::count);
    for (int k = 0; k < s_ * s_; ++k) sound = sound & physics_.sound(take<fields>(&means_[k * fields]));
    if (all(sound)) return;
    for (int unknown = 0; unknown < System::unknowns; ++unknown) {
      V sum = 0;
      for (int k = unknown; k < s_ * s_ * fields; k += fields) sum = sum + means_[k];
      for (int k = unknown; k < s_ * s_ * fields; k += fields)
        means_[k] = select(sound, means_[k], sum / (s_ * s_));
    }
  }

  const System physics_;
  const Tensors<T>& tensors_;
  const PatchOrders& orders_;
  DgMesh<T>& mesh_;
  const Batch<T> batch_;
  const int n_, s_;
  std::array<V, max_nodes * max_nodes * fields> nodes_;
  std::array<V, max_nodes * max_subcells * fields> half_;  ///< Moved along x, but not yet along y.
  std::array<V, max_subcells * max_subcells * fields + V::count> subcells_, means_;
};

}  // namespace shoal::hyperbolic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
