#include "tsunami/relief.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tsunami/grid_reader.hpp"

namespace shoal::tsunami {
namespace {

constexpr double max_nodes = 1 << 28;
constexpr int nodes_per_read = 1 << 22;
constexpr double max_height = 20e3;  // Beyond any on Earth, so it is an undeclared fill value.
constexpr double max_step_in_trench = 3000;
constexpr double max_projected_side = 4096;

bool lies_on_lonlat(const GridReader& grid, std::optional<bool> stated, bool has_frame,
                    const std::optional<Box>& needed) {
  const std::optional<bool> known = grid.x.angular ? grid.x.angular : grid.y.angular;
  if (grid.y.angular && known != grid.y.angular) grid.fail("one axis is in degrees and the other is not");
  if (known && stated && known != stated) grid.fail("its axes contradict the scenario's key \"coordinates\"");
  if (known || stated) return known ? *known : *stated;
  const Box degrees{{-361, -91}, {361, 91}};
  if (!degrees.contains({grid.x.ticks.first, grid.y.ticks.first}) ||
      !degrees.contains({grid.x.ticks.last(), grid.y.ticks.last()})) {
    return false;
  }
  // In metres such a grid is a pond, which suits only a domain as small, or one with no place on Earth.
  if (needed ? !degrees.contains(needed->low) || !degrees.contains(needed->high) : has_frame) return true;
  grid.fail(R"(its axes have no units, and could be degrees or metres; set coordinates = "lonlat" or "xy")");
}

/// Moves the longitudes by whole turns to those of the frame, and notes if they go right round.
void align_longitudes(FileAxis& axis, double longitude) {
  axis.ticks.first += 360 * std::round((longitude - (axis.ticks.first + axis.ticks.last()) / 2) / 360);
  const double per_turn = 360 / axis.ticks.step;
  if (std::round(per_turn) <= axis.ticks.count && std::abs(per_turn - std::round(per_turn)) < 0.05) {
    axis.period = static_cast<int>(std::round(per_turn));
  }
}

/// The nodes around a range, or nothing if the axis, with half a step at each end, falls short.
std::optional<Nodes> nodes_around(const FileAxis& axis, double low, double high) {
  double first = axis.ticks.index_of(low);
  double last = axis.ticks.index_of(high);
  if (axis.period == 0) {
    if (first < -0.501 || last > axis.ticks.count - 0.499) return std::nullopt;
    first = std::clamp<double>(first, 0, axis.ticks.count - 2);
    last = std::clamp<double>(last, 1, axis.ticks.count - 1);
  }
  const int begin = static_cast<int>(std::floor(first));
  return Nodes{begin, std::max(2, static_cast<int>(std::ceil(last)) - begin + 1)};
}

/// Fills some columns of the raster, which lie side by side in the file, a band of rows at a time.
void read_columns(GridReader& grid, Nodes x, Nodes y, Nodes columns, Raster& raster) {
  const auto column = [&](int i) { return grid.x.stored_at(x.first + i); };
  const int left = std::min(column(columns.first), column(columns.first + columns.count - 1));
  const int first_row = std::min(grid.y.stored_at(y.first), grid.y.stored_at(y.first + y.count - 1));
  const int band = std::max(1, nodes_per_read / columns.count);
  for (int done = 0; done < y.count; done += band) {
    const Nodes rows{first_row + done, std::min(band, y.count - done)};
    const std::vector<double> block = grid.read({left, columns.count}, rows);
    for (int k = 0; k < rows.count; ++k) {
      const int j = grid.y.stored_at(rows.first + k) - y.first;  // Reversing twice gives the node again.
      for (int i = columns.first; i < columns.first + columns.count; ++i) {
        raster(i, j) = block[static_cast<std::size_t>(k) * columns.count + column(i) - left];
      }
    }
  }
}

Raster read_nodes(GridReader& grid, Nodes x, Nodes y) {
  if (static_cast<double>(x.count) * y.count > max_nodes) {
    grid.fail(fmt::format("{} x {} nodes are needed, above the limit of {}; use a coarser grid", x.count,
                          y.count, max_nodes));
  }
  Raster raster({grid.x.ticks[x.first], grid.x.ticks.step, x.count},
                {grid.y.ticks[y.first], grid.y.ticks.step, y.count});
  // A window across the seam of a global grid lies in two parts of the file.
  for (int begin = 0, end = 1; begin < x.count; begin = end++) {
    const auto column = [&](int i) { return grid.x.stored_at(x.first + i); };
    while (end < x.count && std::abs(column(end) - column(end - 1)) == 1) ++end;
    read_columns(grid, x, y, {begin, end - begin}, raster);
  }
  return raster;
}

/// `turned` is how far the grid's longitudes have been moved from those in its file.
Raster read_window(GridReader& grid, const Box& window, double turned) {
  const auto x = nodes_around(grid.x, window.low.x, window.high.x);
  const auto y = nodes_around(grid.y, window.low.y, window.high.y);
  if (!x || !y) {
    grid.fail(fmt::format(
        "it does not cover the domain: it spans [{:.7g}, {:.7g}] x [{:.7g}, {:.7g}], and the domain "
        "needs [{:.7g}, {:.7g}] x [{:.7g}, {:.7g}]",
        grid.x.ticks.first - turned, grid.x.ticks.last() - turned, grid.y.ticks.first, grid.y.ticks.last(),
        window.low.x - turned, window.high.x - turned, window.low.y, window.high.y));
  }
  return read_nodes(grid, *x, *y);
}

/// The sea is 9999 m deep in places, but only in trenches, where the nodes beside it are deep too.
bool is_undeclared_gap(const Raster& raster, int i, int j) {
  constexpr double usual_fill = 9999;
  const double height = raster(i, j);
  if (std::trunc(std::abs(height)) != usual_fill) return false;
  const auto cliff = [&](int column, int row) {
    const double beside =
        raster(std::clamp(column, 0, raster.x.count - 1), std::clamp(row, 0, raster.y.count - 1));
    return std::abs(beside - height) > max_step_in_trench;
  };
  return cliff(i - 1, j) || cliff(i + 1, j) || cliff(i, j - 1) || cliff(i, j + 1);
}

/// Refuses a missing value that could reach a point of `needed`. On longitude and latitude, the
/// window's corners lie outside the domain, and may have holes.
void check_values(const GridReader& grid, const Raster& raster, const std::optional<Frame>& frame,
                  const std::optional<Box>& needed) {
  for (int j = 0; j < raster.y.count; ++j) {
    for (int i = 0; i < raster.x.count; ++i) {
      if (std::abs(raster(i, j)) <= max_height && !is_undeclared_gap(raster, i, j)) continue;
      const Point node{raster.x[i], raster.y[j]};
      const double reach = 2 * (raster.x.step + raster.y.step) * degree * earth_radius;
      if (frame && needed && !needed->grown(reach, reach).contains(frame->to_xy(node))) continue;
      grid.fail(fmt::format("the value at ({:.7g}, {:.7g}) is {}; fill the gaps in the grid first",
                            frame ? std::remainder(node.x, 360) : node.x, node.y,
                            std::isnan(raster(i, j))
                                ? "missing"
                                : fmt::format("{:g} m, which looks like a fill value", raster(i, j))));
    }
  }
}

}  // namespace

Relief Relief::read(const GridFile& source, const std::optional<Frame>& frame,
                    const std::optional<Box>& needed) {
  const std::unique_ptr<GridReader> reader = GridReader::open(source.path, source.variable);
  GridReader& grid = *reader;
  std::optional<Frame> projection;
  std::optional<Box> window = needed;
  const double first_in_file = grid.x.ticks.first;
  if (lies_on_lonlat(grid, source.on_lonlat, frame.has_value(), needed)) {
    if (!frame) grid.fail("it lies on longitude and latitude, so [domain] needs an origin");
    projection = frame;
    if (needed) window = frame->to_lonlat(*needed);
    align_longitudes(grid.x, window ? (window->low.x + window->high.x) / 2 : frame->origin().x);
    if ((window ? window->width() : grid.x.ticks.last() - grid.x.ticks.first) >= 180) {
      grid.fail(needed ? "the domain spans 180 degrees of longitude or more, as any around a pole does; "
                         "shrink it, or use a grid on the frame"
                       : "it spans 180 degrees of longitude or more; crop it to the source");
    }
  }
  Raster raster = window ? read_window(grid, *window, grid.x.ticks.first - first_in_file)
                         : read_nodes(grid, {0, grid.x.ticks.count}, {0, grid.y.ticks.count});
  check_values(grid, raster, projection, needed);
  return {std::move(raster), projection};
}

double Relief::spacing() const {
  if (!frame_) return std::min(raster_.x.step, raster_.y.step);
  const double latitude = raster_.y[raster_.y.count / 2];
  return std::min(raster_.x.step * std::cos(latitude * degree), raster_.y.step) * degree * earth_radius;
}

double Relief::lowest() const {
  double least = max_height;
  for (const double height : raster_.values) {
    if (height < least && height >= -max_height) least = height;
  }
  return least;
}

Raster Relief::on_frame(int threads) const {
  if (!frame_) return raster_;
  const Box extent = raster_.extent();
  const Box box = frame_->to_xy(extent);
  // Half the spacing, so that interpolating a second time blurs little.
  const double step = std::max(spacing() / 2, std::max(box.width(), box.height()) / max_projected_side);
  return tabulate(Ticks::covering(box.low.x, box.high.x, step), Ticks::covering(box.low.y, box.high.y, step),
                  threads, [&](Point xy) {
                    const Point lonlat = frame_->to_lonlat(xy);
                    return extent.contains(lonlat) ? raster_.at(lonlat) : 0.0;
                  });
}

}  // namespace shoal::tsunami
