#pragma once

#include <functional>
#include <span>
#include <vector>

#include "hyperbolic/dg_kernel.hpp"

namespace shoal::hyperbolic {

/// ADER-DG with an a posteriori subcell limiter (Dumbser, Zanotti, Loubère and Diot, 2014), in float
/// or double. docs/ader-dg.md describes the method.
///
/// Unknowns are deviations from a state of rest, as for FiniteVolume, and a cell at rest sleeps. Each
/// rank holds a band of rows. The results do not depend on the number of threads or ranks.
template <class T>
class AderDg {
 public:
  /// Sets the means of a cell's subcells, by row, column and field, and says whether the cell must
  /// always be limited. Threads call it at once, for this rank's cells only. It must not throw.
  using Initial = std::function<bool(int column, int row, std::span<double> subcells)>;

  AderDg(const Grid& grid, const DgKernels& equations, const Initial& initial, const DgOptions& options = {});

  /// Takes one step, and lands exactly on `end_time` if that is near. Throws Error if it blows up.
  void step_towards(double end_time);

  double time() const { return time_; }
  long steps() const { return steps_; }
  /// How many steps this rank has taken in a polynomial cell, and in a limited one, repeats included.
  std::array<double, 2> cell_steps() const { return cell_steps_; }

  /// The rows of cells on this rank. Only these can be read.
  Range rows() const { return mesh_.rows; }
  int subcells() const { return mesh_.basis.subcells; }
  /// Whether finite volumes hold the cell.
  bool limited(int column, int row) const { return mesh_.has_patch(mesh_.cell(column, row)); }
  /// The mean over a subcell; i and j count subcells across the whole grid.
  double at(int i, int j, int field) const;
  /// The same for the subcells of one cell, row after row.
  void read(int column, int row, int field, std::span<double> means) const;

 private:
  struct Work {
    std::vector<int> blocks;  ///< Those with polynomials.
    std::vector<int> patches;
    int polynomials = 0;
  };

  void fill(std::span<const int> cells, const Initial& initial, Findings& findings);
  /// Calls `action(item, findings)` on the threads, for items up to `count`.
  template <class Action>
  void in_parallel(std::size_t count, Action action);
  template <class Action>
  void in_batches(const std::vector<int>& cells, Action action);

  void collect_findings();

  template <class Filter>
  Work work_where(Filter wanted) const;
  void attempt(const Work& work, Step step);
  /// Rolls the troubled cells back, and returns all that must be done again because of them.
  Work roll_back();
  /// Agrees with the other ranks on the rate, and returns whether any has troubled cells.
  bool confer();
  void wake(int cell);
  void answer_alarms();
  void release_smooth_cells();

  std::unique_ptr<const DgKernel<T>> kernel_;
  DgMesh<T> mesh_;
  std::vector<char> pinned_;
  CellArray<T> alarms_;  ///< For the ranks below and above.
  std::vector<Findings> findings_of_threads_;
  Findings findings_;
  Work work_;
  bool modes_changed_ = true;
  double time_ = 0;
  long steps_ = 0;
  double initial_rate_ = 0;  ///< It stands in for the sleeping cells, which report none.
  std::array<double, 2> cell_steps_{};
};

extern template class AderDg<float>;
extern template class AderDg<double>;

}  // namespace shoal::hyperbolic
