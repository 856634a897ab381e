#include "hyperbolic/ader_dg.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "hyperbolic/flush_to_zero.hpp"
#include "hyperbolic/team.hpp"

namespace shoal::hyperbolic {
namespace {

/// A front needs more steps than this to leave a cell, so trying more often would only cost time.
constexpr long steps_between_releases = 4;

template <class Item>
void move_over(std::vector<Item>& from, std::vector<Item>& to) {
  to.insert(to.end(), from.begin(), from.end());
  from.clear();
}

std::span<const int> batch_of(const std::vector<int>& cells, std::size_t index) {
  const auto rest = std::span(cells).subspan(index * block_cells);
  return rest.first(std::min<std::size_t>(rest.size(), block_cells));
}

}  // namespace

template <class T>
template <class Action>
void AderDg<T>::in_parallel(std::size_t count, Action action) {
  Team team(count > 1 ? mesh_.options.threads : 1);
#pragma omp parallel num_threads(team.size())
  {
    const FlushToZero flush;
    Findings& own = findings_of_threads_[omp_get_thread_num()];
    team.work([&] {
    // Statically, so that a cell stays in one core's cache from step to step.
#pragma omp for schedule(static) nowait
      for (std::size_t item = 0; item < count; ++item) action(item, own);
    });
  }
}

template <class T>
void AderDg<T>::collect_findings() {
  for (Findings& own : findings_of_threads_) {
    findings_.rate = std::max(findings_.rate, std::exchange(own.rate, 0));
    move_over(own.troubled, findings_.troubled);
    move_over(own.smooth, findings_.smooth);
    move_over(own.alarms, findings_.alarms);
  }
}

template <class T>
template <class Action>
void AderDg<T>::in_batches(const std::vector<int>& cells, Action action) {
  in_parallel((cells.size() + block_cells - 1) / block_cells,
              [&](std::size_t index, Findings& own) { action(batch_of(cells, index), own); });
}

template <class T>
AderDg<T>::AderDg(const Grid& grid, const DgKernels& equations, const Initial& initial,
                  const DgOptions& options)
    : kernel_(std::get<DgKernelMaker<T>>(equations)(options.degree)),
      mesh_(grid, kernel_->counts(), options),
      pinned_(mesh_.size()),
      alarms_(mesh_.size(), 2),
      findings_of_threads_(options.threads) {
  std::vector<int> cells;
  for (int cell = 0; cell < mesh_.size(); ++cell) {
    if (mesh_.owns(cell)) cells.push_back(cell);
  }
  in_batches(cells, [&](std::span<const int> batch, Findings& own) { fill(batch, initial, own); });
  confer();
  initial_rate_ = findings_.rate;
}

template <class T>
void AderDg<T>::fill(std::span<const int> cells, const Initial& initial, Findings& findings) {
  const int s = subcells(), fields = mesh_.counts.fields;
  std::vector<double> means(s * s * fields);
  for (const int cell : cells) {
    const std::array place{mesh_.column_of(cell), mesh_.row_of(cell)};
    std::ranges::fill(means, 0);
    pinned_[cell] = initial(place[x_axis], place[y_axis], means);
    for (const Axis axis : {x_axis, y_axis}) {
      // No polynomial lies beyond the boundary, so the limiter's test would be one-sided there.
      pinned_[cell] |=
          !mesh_.options.periodic[axis] && (place[axis] == 0 || place[axis] + 1 == mesh_.grid.cells[axis]);
    }
    mesh_.add_patch(cell);
    T *facing_x = mesh_.patch(cell, x_axis), *facing_y = mesh_.patch(cell, y_axis);
    bool moving = false;
    for (int j = 0, k = 0; j < s; ++j) {
      for (int i = 0; i < s; ++i) {
        for (int field = 0; field < fields; ++field, ++k) {
          facing_x[(i * s + j) * fields + field] = facing_y[k] = static_cast<T>(means[k]);
          moving |= field < mesh_.counts.unknowns && !(std::abs(means[k]) <= mesh_.options.wake_above[field]);
        }
      }
    }
    if (!moving) continue;
    mesh_.set_mode(cell, Mode::limited);
    for (int face = 0; face < 4; ++face) findings.alarms.push_back({cell, Axis(face / 2), Side(face % 2)});
  }
  kernel_->reconstruct(mesh_, cells, findings);
  for (const int cell : std::exchange(findings.smooth, {})) {
    if (pinned_[cell]) continue;
    mesh_.drop_patch(cell);
    if (mesh_.mode(cell) == Mode::limited) mesh_.set_mode(cell, Mode::polynomial);
  }
}

template <class T>
void AderDg<T>::wake(int cell) {
  if (mesh_.mode(cell) != Mode::asleep) return;
  mesh_.set_mode(cell, mesh_.has_patch(cell) ? Mode::limited : Mode::polynomial);
  modes_changed_ = true;
}

template <class T>
void AderDg<T>::answer_alarms() {
  for (const auto [cell, axis, side] : findings_.alarms) {
    const int other = mesh_.neighbour(cell, axis, side);
    if (mesh_.owns(other)) {
      wake(other);
    } else if (axis == y_axis) {
      alarms_(cell, side) = 1;
    }
  }
  findings_.alarms.clear();
  mesh_.share(alarms_);
  for (const Side side : {low, high}) {
    for (int column = 0; mesh_.continues(side) && column < mesh_.grid.cells[x_axis]; ++column) {
      const int edge = mesh_.cell(column, side == low ? rows().begin : rows().end - 1);
      if (alarms_(edge + mesh_.offset(y_axis, side), opposite(side)) != 0) wake(edge);
    }
  }
}

template <class T>
void AderDg<T>::release_smooth_cells() {
  std::vector<int> cells = work_.patches;
  std::erase_if(cells, [&](int cell) { return pinned_[cell]; });
  in_batches(cells,
             [&](std::span<const int> batch, Findings& own) { kernel_->reconstruct(mesh_, batch, own); });
  collect_findings();
  for (const int cell : std::exchange(findings_.smooth, {})) {
    mesh_.drop_patch(cell);
    mesh_.set_mode(cell, Mode::polynomial);
    modes_changed_ = true;
  }
}

template <class T>
template <class Filter>
typename AderDg<T>::Work AderDg<T>::work_where(Filter wanted) const {
  Work work;
  for (int row = rows().begin; row < rows().end; ++row) {
    for (int column = 0; column < mesh_.grid.cells[x_axis]; column += block_cells) {
      const int block = mesh_.cell(column, row);
      const T* modes = mesh_.modes.at(block);
      int polynomials = 0;
      for (int lane = 0; lane < std::min(block_cells, mesh_.grid.cells[x_axis] - column); ++lane) {
        polynomials += modes[lane] == static_cast<T>(Mode::polynomial) && wanted(block + lane);
        if (modes[lane] == static_cast<T>(Mode::limited) && wanted(block + lane)) {
          work.patches.push_back(block + lane);
        }
      }
      if (polynomials > 0) work.blocks.push_back(block);
      work.polynomials += polynomials;
    }
  }
  return work;
}

template <class T>
void AderDg<T>::attempt(const Work& work, Step step) {
  mesh_.share(mesh_.modes);
  in_parallel(work.blocks.size(),
              [&](std::size_t k, Findings& /*own*/) { kernel_->predict(mesh_, work.blocks[k], step); });
  mesh_.share(mesh_.traces);
  for (const Axis axis : {mesh_.now, mesh_.next()}) {
    if (axis == y_axis) mesh_.share_patches(axis == mesh_.now ? int{axis} : DgMesh<T>::between_sweeps);
    in_batches(work.patches, [&](std::span<const int> batch, Findings& own) {
      kernel_->sweep(mesh_, batch, axis, step, own);
    });
  }
  mesh_.share(mesh_.given);
  in_parallel(work.blocks.size(),
              [&](std::size_t k, Findings& own) { kernel_->correct(mesh_, work.blocks[k], step, own); });
  cell_steps_[0] += work.polynomials;
  cell_steps_[1] += static_cast<double>(work.patches.size());
}

template <class T>
typename AderDg<T>::Work AderDg<T>::roll_back() {
  const std::vector<int> troubled = std::exchange(findings_.troubled, {});
  for (const int cell : troubled) {
    mesh_.add_patch(cell);
    mesh_.set_mode(cell, Mode::limited);
    modes_changed_ = true;
  }
  in_batches(troubled,
             [&](std::span<const int> batch, Findings& /*own*/) { kernel_->roll_back(mesh_, batch); });

  // A change reaches one patch further in each sweep, and then the polynomials beside those. Other
  // ranks' changes may reach any cell beside their rows. Repeating too much changes no result.
  std::vector<char> stale(mesh_.size());
  std::vector<int> front = troubled;
  for (const Side side : {low, high}) {
    for (int column = 0; mesh_.continues(side) && column < mesh_.grid.cells[x_axis]; ++column) {
      front.push_back(mesh_.cell(column, side == low ? rows().begin : rows().end - 1));
    }
  }
  for (int distance = 0; distance <= 3; ++distance) {
    for (const int cell : std::exchange(front, {})) {
      if (!mesh_.owns(cell) || std::exchange(stale[cell], 1) || mesh_.mode(cell) != Mode::limited) continue;
      for (int face = 0; face < 4; ++face)
        front.push_back(mesh_.neighbour(cell, Axis(face / 2), Side(face % 2)));
    }
  }
  return work_where([&](int cell) { return stale[cell] != 0; });
}

template <class T>
bool AderDg<T>::confer() {
  collect_findings();
  std::array<double, 2> news{findings_.rate, static_cast<double>(findings_.troubled.size())};
  mesh_.options.ranks->take_largest(news);
  findings_.rate = news[0];
  if (!std::isfinite(findings_.rate)) throw Error("the solution blew up at time {:.6g}", time_);
  return news[1] > 0;
}

template <class T>
void AderDg<T>::step_towards(double end_time) {
  // Speeds are known a step late, and a sharp initial state raises them by up to twice at once.
  const double caution = std::min(1.0, 0.4 + 0.15 * static_cast<double>(steps_));
  const double stable =
      caution * mesh_.options.courant * mesh_.basis.courant_limit / std::max(findings_.rate, initial_rate_);
  const double left = end_time - time_;
  const bool last = left <= stable;
  // The last two steps share what is left, so that neither is a sliver.
  const Step step{time_, last ? left : std::min(stable, left / 2)};

  answer_alarms();
  const auto list_work = [&] {
    if (std::exchange(modes_changed_, false)) work_ = work_where([](int /*cell*/) { return true; });
  };
  if (steps_ % steps_between_releases == steps_between_releases - 1) {
    list_work();
    release_smooth_cells();
  }
  list_work();
  findings_.rate = 0;
  mesh_.share(mesh_.summaries[mesh_.now]);
  attempt(work_, step);
  while (confer()) attempt(roll_back(), step);
  mesh_.now = mesh_.next();
  time_ = last ? end_time : time_ + step.length;
  ++steps_;
}

template <class T>
double AderDg<T>::at(int i, int j, int field) const {
  const int s = subcells(), n = mesh_.basis.nodes, fields = mesh_.counts.fields;
  const int cell = mesh_.cell(i / s, j / s);
  if (mesh_.has_patch(cell)) {
    const int subcell = mesh_.now == x_axis ? i % s * s + j % s : j % s * s + i % s;
    return mesh_.patch(cell, mesh_.now)[subcell * fields + field];
  }
  const double* weights = mesh_.basis.projection.data();
  const T* node = mesh_.nodes[mesh_.now].at(cell) + field * block_cells;
  double mean = 0;
  for (int row = 0; row < n; ++row) {
    double in_row = 0;
    for (int k = 0; k < n; ++k, node += fields * block_cells) in_row += weights[i % s * n + k] * *node;
    mean += weights[j % s * n + row] * in_row;
  }
  return mean;
}

template <class T>
void AderDg<T>::read(int column, int row, int field, std::span<double> means) const {
  const int s = subcells(), n = mesh_.basis.nodes, fields = mesh_.counts.fields;
  if (limited(column, row)) {
    for (int k = 0; k < s * s; ++k) means[k] = at(column * s + k % s, row * s + k / s, field);
    return;
  }
  const double* weights = mesh_.basis.projection.data();
  const T* node = mesh_.nodes[mesh_.now].at(mesh_.cell(column, row)) + field * block_cells;
  std::fill_n(means.begin(), s * s, 0);
  for (int j = 0; j < n; ++j) {
    std::array<double, max_subcells> in_row{};
    for (int k = 0; k < n; ++k, node += fields * block_cells) {
      for (int i = 0; i < s; ++i) in_row[i] += weights[i * n + k] * *node;
    }
    for (int line = 0; line < s; ++line) {
      for (int i = 0; i < s; ++i) means[line * s + i] += weights[line * n + j] * in_row[i];
    }
  }
}

template class AderDg<float>;
template class AderDg<double>;

}  // namespace shoal::hyperbolic
