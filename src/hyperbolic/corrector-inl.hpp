// Highway includes this file once for each SIMD target.
#if defined(SHOAL_HYPERBOLIC_CORRECTOR) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_HYPERBOLIC_CORRECTOR
#undef SHOAL_HYPERBOLIC_CORRECTOR
#else
#define SHOAL_HYPERBOLIC_CORRECTOR
#endif

#include <algorithm>
#include <array>

#include "hyperbolic/dg_kernel.hpp"
#include "hyperbolic/survey-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::hyperbolic::HWY_NAMESPACE {

/// Reads an array for the cells beyond one face of a vector of cells. Along x they straddle two blocks.
template <class T>
class Beyond {
 public:
  using V = Lanes<T>;

  HWY_INLINE Beyond(const CellArray<T>& array, int first_cell, int offset)
      : head_(array.at(first_cell + offset)),
        tail_(array.at(first_cell + offset + V::count - 1) - (V::count - 1)),
        in_head_(V::first(block_cells - (first_cell + offset) % block_cells)) {}

  HWY_INLINE V operator[](int slot) const {
    return select(in_head_, V::load_unaligned(head_ + slot * block_cells),
                  V::load_unaligned(tail_ + slot * block_cells));
  }

  template <int size>
  HWY_INLINE std::array<V, size> from(int slot) const {
    std::array<V, size> values;
#pragma GCC unroll 16
    for (int k = 0; k < size; ++k) values[k] = (*this)[slot + k];
    return values;
  }

 private:
  const T* head_;
  const T* tail_;
  typename V::Mask in_head_;
};

/// The corrector and the limiter's test, for a vector of cells.
template <class Equations>
class Corrector {
 public:
  using System = Physics<Equations>;
  using V = typename System::V;
  using T = typename V::Scalar;

  HWY_INLINE Corrector(const System& physics, DgMesh<T>& mesh, int cell)
      : physics_(physics), mesh_(mesh), cell_(cell), candidate_(mesh.nodes[mesh.next()].at(cell)) {}

  void run(const Tensors<T>& tensors, Step step, Findings& findings) const {
    const int count = mesh_.basis.nodes * mesh_.basis.nodes;
    const auto active = polynomials(mesh_, cell_);
    for (int face = 0; face < 4; ++face) cross(Axis(face / 2), Side(face % 2), active, step.length);

    auto survey = survey_polynomial(physics_, tensors, mesh_.basis, candidate_, block_cells);
    const auto accepted = active & survey.acceptable & keeps_maximum_principle(survey.bounds);
    auto summary = survey.summary();
    T* slot = mesh_.summaries[mesh_.next()].at(cell_);
    for (const V& value : summary) {
      select(accepted, value, V::load(slot)).store(slot);
      slot += block_cells;
    }
    findings.rate = std::max<double>(findings.rate, only_if(accepted, survey.rate(mesh_.grid)).largest());
    for_each_lane<V>(active & !accepted, [&](int lane) { findings.troubled.push_back(cell_ + lane); });

    for (int face = 0; face < 4; ++face) {
      const auto exposed = accepted & is(modes_beyond(Axis(face / 2), Side(face % 2)), Mode::asleep);
      if (!any(exposed)) continue;
      for_each_lane<V>(exposed & disturbed(mesh_, candidate_, count, block_cells), [&](int lane) {
        findings.alarms.push_back({cell_ + lane, Axis(face / 2), Side(face % 2)});
      });
    }
  }

 private:
  using Mask = typename V::Mask;
  using Flux = typename System::Flux;
  static constexpr int unknowns = System::unknowns, fields = System::fields;

  HWY_INLINE Beyond<T> beyond(const CellArray<T>& array, Axis axis, Side side) const {
    return {array, cell_, mesh_.offset(axis, side)};
  }
  HWY_INLINE V modes_beyond(Axis axis, Side side) const { return beyond(mesh_.modes, axis, side)[0]; }

  /// The fastest wave towards a side, in the cell or beyond one face. It is never quite zero.
  HWY_INLINE V speed_at(Axis axis, Side face, Side towards) const {
    const CellArray<T>& summaries = mesh_.summaries[mesh_.now];
    const int slot = DgMesh<T>::speed_slot(axis, towards);
    return max(max(V::load(summaries.at(cell_) + slot * block_cells), beyond(summaries, axis, face)[slot]),
               1e-30);
  }

  /// Replaces the cell's own flux through a face by the one that it shares with its neighbour: that of
  /// Harten, Lax and van Leer, or what the finite volumes there took, or none if the neighbour sleeps.
  void cross(Axis axis, Side side, Mask active, double step) const {
    constexpr int per_node = fields + unknowns;
    System physics = physics_;
    const int n = mesh_.basis.nodes;
    const V modes = modes_beyond(axis, side);
    const Mask shared = is(modes, Mode::polynomial), limited = active & is(modes, Mode::limited);
    const bool all_shared = all(shared | !active);
    const double outward = side == high ? 1 : -1;
    const V leaving = speed_at(axis, side, side), entering = speed_at(axis, side, opposite(side));
    const V share = entering / (entering + leaving), damping = -outward * share * leaving;
    const V scale = -outward * step / (mesh_.basis.end_weight * mesh_.grid.spacing[axis]);

    const T* mine = mesh_.traces.at(cell_) + mesh_.face_slot(axis, side, per_node) * block_cells;
    Beyond<T> theirs = beyond(mesh_.traces, axis, side), given = beyond(mesh_.given, axis, side);
    int their_slot = mesh_.face_slot(axis, opposite(side), per_node);
    int given_slot = mesh_.face_slot(axis, opposite(side), unknowns);
    T* node = candidate_ + side * (n - 1) * (axis == x_axis ? 1 : n) * fields * block_cells;
    for (int place = 0; place < n; ++place) {
      auto inside = load_slots<fields>(mine);
      auto outside = theirs.template from<fields>(their_slot);
      Flux own_flux = load_slots<unknowns>(mine + fields * block_cells);
      Flux own_level = physics.levelled_of(inside), their_level = physics.levelled_of(outside);
      Flux product = physics.product_across(inside, outside);
#pragma GCC unroll 16
      for (int k = 0; k < unknowns; ++k) {
        const V jump = theirs[their_slot + fields + k] - own_flux[k] + product[k];
        V change = mul_add(damping, their_level[k] - own_level[k], share * jump);
        if (!all_shared)
          change = select(shared, change, only_if(limited, given[given_slot + k]) - own_flux[k]);
        T* value = node + (axis == x_axis ? k : System::along_y[k]) * block_cells;
        mul_add(scale, only_if(active, change), V::load(value)).store(value);
      }
      mine += per_node * block_cells;
      their_slot += per_node;
      given_slot += unknowns;
      node += (axis == x_axis ? n : 1) * fields * block_cells;
    }
  }

  /// The relaxed discrete maximum principle, against the old cell and its four neighbours.
  HWY_INLINE Mask keeps_maximum_principle(const Bounds<Equations>& candidate) const {
    const CellArray<T>& summaries = mesh_.summaries[mesh_.now];
    Bounds<Equations> around;
    Mask kept = V::first(V::count);
    for (int k = 0; k < around.size; ++k) {
      const int least = DgMesh<T>::bound_slot(k, low), most = DgMesh<T>::bound_slot(k, high);
      around.least[k] = V::load(summaries.at(cell_) + least * block_cells);
      around.most[k] = V::load(summaries.at(cell_) + most * block_cells);
      for (int face = 0; face < 4; ++face) {
        Beyond<T> other = beyond(summaries, Axis(face / 2), Side(face % 2));
        around.least[k] = min(around.least[k], other[least]);
        around.most[k] = max(around.most[k], other[most]);
      }
      const V slack = around.slack(k, mesh_.options);
      kept = kept & !(candidate.least[k] < around.least[k] - slack) &
             !(candidate.most[k] > around.most[k] + slack);
    }
    return kept;
  }

  const System physics_;
  DgMesh<T>& mesh_;
  const int cell_;
  T* const candidate_;
};

}  // namespace shoal::hyperbolic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
