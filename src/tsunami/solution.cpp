#include "tsunami/solution.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "hyperbolic/ader_dg.hpp"
#include "tsunami/water_dg.hpp"

namespace shoal::tsunami {
namespace {

/// The fastest waves of the ocean in m/s, which turn a height into the discharge that it carries.
constexpr double ocean_wave_speed = 200;
/// A cell belongs to the source, and is always limited, if it moves by this share of the largest uplift.
constexpr double source_share = 0.1;
/// The slacks of the maximum principle; the absolute one is a share of the largest uplift.
constexpr double absolute_slack_share = 1e-3;
constexpr double relative_slack = 0.05;

std::vector<double> wake_limits(const Event& event) {
  const double height = wake_share * event.largest_uplift;
  return {height, height * ocean_wave_speed, height * ocean_wave_speed};
}

hyperbolic::Grid grid_of(const Event& event) {
  const auto [x, y] = subcell_centres(event.domain, event.level);
  const int subcells = event.level.subcells();
  return {event.level.cells, {x.step * subcells, y.step * subcells}, event.domain.ends};
}

/// The mean uplift in these rows of subcells.
Raster uplift_in(const Event& event, int first_row, int rows) {
  const auto [x, y] = subcell_centres(event.domain, event.level);
  return cell_means(event.uplift, {x.first - event.shift.x, x.step, x.count},
                    {y[first_row] - event.shift.y, y.step, rows});
}

/// The earthquake moves the bed at once, and the water on it keeps its depth.
std::array<double, 4> after_earthquake(double bed_before, double uplift) {
  std::array<double, 4> state{};
  state[bed] = bed_before + uplift;
  state[excess] = depth_at_rest(bed_before) - depth_at_rest(state[bed]);
  return state;
}

template <class Solver>
class SolutionBy : public Solution {
 public:
  double time() const override { return solver.time(); }
  void step_towards(double end_time) override { solver.step_towards(end_time); }
  long steps() const override { return solver.steps(); }
  double at(int i, int j, Field field) const override { return solver.at(i, j, field); }

 protected:
  template <class... Arguments>
  explicit SolutionBy(const Level& level, Arguments&&... arguments)
      : cells(level.cells), solver(std::forward<Arguments>(arguments)...) {}

  std::array<int, 2> cells;
  Solver solver;
};

template <class T>
class FiniteVolumeSolution : public SolutionBy<hyperbolic::FiniteVolume<T>> {
 public:
  FiniteVolumeSolution(const Event& event, int threads)
      : FiniteVolumeSolution::SolutionBy(
            event.level, grid_of(event), shallow_water_kernel<T>(event.domain.water), initial_fields(event),
            hyperbolic::Options{.threads = threads, .wake_above = wake_limits(event)}) {}

  void read_excess(std::span<float> values) const override { read(excess, values); }
  void read_bed(std::span<double> values) const override { read(bed, values); }
  void read_limited(std::span<std::uint8_t> values) const override { std::ranges::fill(values, 0); }

 private:
  static std::array<std::vector<double>, 4> initial_fields(const Event& event) {
    const Raster uplift = uplift_in(event, 0, event.level.cells[1]);
    std::array<std::vector<double>, 4> fields;
    for (auto& field : fields) field.resize(uplift.values.size());
    for (std::size_t k = 0; k < uplift.values.size(); ++k) {
      const auto state = after_earthquake(event.bed_before.values[k], uplift.values[k]);
      for (const Field field : {excess, bed}) fields[field][k] = state[field];
    }
    return fields;
  }

  template <class Value>
  void read(Field field, std::span<Value> values) const {
    auto next = values.begin();
    for (int j = 0; j < this->cells[1]; ++j) {
      int i = 0;
      for (; i + hyperbolic::tile_side <= this->cells[0]; i += hyperbolic::tile_side) {
        for (const T value : this->solver.cells_from(i, j, field)) *next++ = static_cast<Value>(value);
      }
      for (; i < this->cells[0]; ++i) *next++ = static_cast<Value>(this->solver.at(i, j, field));
    }
  }
};

/// The subcells of ADER-DG just after the earthquake.
class FirstSubcells {
 public:
  FirstSubcells(const Event& event, int threads, const hyperbolic::Ranks& ranks)
      : event_(event),
        basis_(event.level.degree),
        rows_(hyperbolic::rows_of_rank(event.level.cells[1], ranks.rank(), ranks.size())) {
    const int subcells = event.level.subcells();
    uplift_.resize(rows_.end - rows_.begin);
    // By rows of cells, so that the coordinates round alike however the ranks share the rows.
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (int row = rows_.begin; row < rows_.end; ++row) {
      uplift_[row - rows_.begin] = uplift_in(event, row * subcells, subcells);
    }
  }

  bool operator()(int column, int row, std::span<double> means) const {
    const int subcells = event_.level.subcells();
    const Raster& uplift = *uplift_[row - rows_.begin];
    bool in_source = false;
    auto next = means.begin();
    for (int j = 0; j < subcells; ++j) {
      for (int i = column * subcells; i < (column + 1) * subcells; ++i) {
        const double bed_before = event_.bed_before(i, (row - rows_.begin) * subcells + j);
        next = std::ranges::copy(after_earthquake(bed_before, uplift(i, j)), next).out;
        in_source |= std::abs(uplift(i, j)) > source_share * event_.largest_uplift;
      }
    }
    return in_source || needs_subcells(event_.domain.water, basis_, means);
  }

 private:
  const Event& event_;
  hyperbolic::Basis basis_;
  hyperbolic::Range rows_;
  std::vector<std::optional<Raster>> uplift_;
};

template <class T>
class AderDgSolution : public SolutionBy<hyperbolic::AderDg<T>> {
 public:
  AderDgSolution(const Event& event, int threads, hyperbolic::Ranks& ranks)
      : AderDgSolution::SolutionBy(
            event.level, grid_of(event), shallow_water_equations(event.domain.water),
            FirstSubcells(event, threads, ranks),
            hyperbolic::DgOptions{.degree = event.level.degree,
                                  .threads = threads,
                                  .wake_above = wake_limits(event),
                                  .absolute_slack = absolute_slack_share * event.largest_uplift,
                                  .relative_slack = relative_slack,
                                  .ranks = &ranks}) {}

  void read_excess(std::span<float> values) const override { read(excess, values); }
  void read_bed(std::span<double> values) const override { read(bed, values); }
  void read_limited(std::span<std::uint8_t> values) const override {
    assemble(values, [&](int column, int row, std::span<double> means) {
      std::ranges::fill(means, this->solver.limited(column, row));
    });
  }

 private:
  template <class Value>
  void read(Field field, std::span<Value> values) const {
    assemble(values, [&](int column, int row, std::span<double> means) {
      this->solver.read(column, row, field, means);
    });
  }

  template <class Value, class Read>
  void assemble(std::span<Value> values, Read read_cell) const {
    const std::size_t subcells = this->solver.subcells(), width = subcells * this->cells[0];
    const hyperbolic::Range rows = this->solver.rows();
    std::vector<double> means(subcells * subcells);
    for (int row = rows.begin; row < rows.end; ++row) {
      for (int column = 0; column < this->cells[0]; ++column) {
        read_cell(column, row, means);
        Value* corner = &values[((row - rows.begin) * width + column) * subcells];
        for (std::size_t j = 0; j < subcells; ++j)
          std::copy_n(&means[j * subcells], subcells, corner + j * width);
      }
    }
  }
};

template <class T>
std::unique_ptr<Solution> start_in(const Event& event, int threads, hyperbolic::Ranks& ranks) {
  if (event.level.scheme == Scheme::ader_dg)
    return std::make_unique<AderDgSolution<T>>(event, threads, ranks);
  return std::make_unique<FiniteVolumeSolution<T>>(event, threads);
}

}  // namespace

std::array<Ticks, 2> subcell_centres(const Domain& domain, const Level& level) {
  const Box& box = domain.box;
  return {Ticks::centres(box.low.x, box.high.x, level.cells[0] * level.subcells()),
          Ticks::centres(box.low.y, box.high.y, level.cells[1] * level.subcells())};
}

hyperbolic::Range subcell_rows(const Level& level, int rank, int ranks) {
  const hyperbolic::Range rows = hyperbolic::rows_of_rank(level.cells[1], rank, ranks);
  return {rows.begin * level.subcells(), rows.end * level.subcells()};
}

std::unique_ptr<Solution> start_solution(const Event& event, int threads, hyperbolic::Ranks& ranks) {
  return event.level.precision == Precision::float32 ? start_in<float>(event, threads, ranks)
                                                     : start_in<double>(event, threads, ranks);
}

}  // namespace shoal::tsunami
