#include "tsunami/relief.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "tsunami/netcdf_file.hpp"

namespace shoal::tsunami {
namespace {

using Variable = NetcdfFile::Variable;

constexpr std::size_t max_axis_nodes = 1 << 22;
constexpr double max_nodes = 1 << 28;
constexpr double max_height = 20e3;  // Beyond any on Earth, so it is an undeclared fill value.
constexpr double max_projected_side = 4096;

bool one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

double metres_per_unit(const NetcdfFile& file, const Variable& variable) {
  const std::string units = file.text(variable, "units");
  if (one_of(units, {"", "m", "meter", "meters", "metre", "metres"})) return 1;
  if (one_of(units, {"km", "kilometer", "kilometers", "kilometre", "kilometres"})) return 1e3;
  if (one_of(units, {"cm", "centimeter", "centimeters", "centimetre", "centimetres"})) return 1e-2;
  if (one_of(units, {"ft", "foot", "feet"})) return 0.3048;
  file.fail(fmt::format("{} is in \"{}\"; expected m, km, cm or ft", variable.name, units));
}

/// One axis of a grid in a file.
struct FileAxis {
  Ticks ticks;
  bool falling = false;  ///< The file holds the ticks in reverse.
  bool northward = false;
  std::optional<bool> angular;  ///< Unknown if neither its name nor its units tell.
  int period = 0;               ///< The nodes in a full circle, if the axis goes right round.

  /// Where the file keeps a node. Nodes beyond the ends exist only on an axis with a period.
  int stored_at(int node) const {
    if (period > 0) node = (node % period + period) % period;
    return falling ? ticks.count - 1 - node : node;
  }
};

FileAxis read_axis(const NetcdfFile& file, const Variable& variable) {
  const std::string units = file.text(variable, "units");
  const auto called = [&](std::initializer_list<std::string_view> words) {
    return one_of(lower_case(variable.name), words) || one_of(units, words) ||
           std::ranges::any_of(std::array{"standard_name", "long_name", "axis"}, [&](const char* attribute) {
             return one_of(file.text(variable, attribute), words);
           });
  };
  const bool longitude =
      called({"lon", "long", "longitude", "degrees_east", "degree_east", "degrees_e", "degree_e"});
  const bool latitude = called({"lat", "latitude", "degrees_north", "degree_north", "degrees_n", "degree_n"});
  FileAxis axis{.northward = latitude || called({"y", "northing", "projection_y_coordinate"})};
  if (axis.northward == (longitude || called({"x", "easting", "projection_x_coordinate"}))) {
    file.fail(fmt::format("cannot tell which way the axis {} runs; name it lon, lat, x or y", variable.name));
  }
  if (longitude || latitude || !units.empty()) axis.angular = units.empty() || units.starts_with("deg");

  const std::size_t count = variable.dimensions[0].length;
  if (count < 2 || count > max_axis_nodes) {
    file.fail(fmt::format("{} needs from 2 to {} values, not {}", variable.name, max_axis_nodes, count));
  }
  std::vector<double> values = file.read(variable, std::array{std::size_t{0}}, std::array{count});
  axis.falling = values.back() < values.front();
  if (axis.falling) std::ranges::reverse(values);
  const Ticks ticks{values.front(), (values.back() - values.front()) / static_cast<double>(count - 1),
                    static_cast<int>(count)};
  for (int k = 0; k < ticks.count; ++k) {
    if (!(std::abs(values[k] - ticks[k]) <
          0.05 * ticks.step)) {  // Leaves room for coordinates kept in float.
      file.fail(fmt::format("{} is not evenly spaced; resample the grid", variable.name));
    }
  }
  const double scale = axis.angular.value_or(true) ? 1 : metres_per_unit(file, variable);
  axis.ticks = {ticks.first * scale, ticks.step * scale, ticks.count};
  return axis;
}

/// A two-dimensional variable with its axes.
struct FileGrid {
  Variable heights;
  FileAxis x, y;
  bool x_first = false;
};

FileGrid find_grid(const NetcdfFile& file, const std::string& name) {
  const std::vector<Variable> variables = file.variables();
  const auto axis_of = [&](const Variable& grid, int dimension) {
    return std::ranges::find_if(variables, [&](const Variable& axis) {
      return axis.name == grid.dimensions[dimension].name && axis.dimensions.size() == 1 &&
             axis.dimensions[0].name == axis.name;
    });
  };
  std::vector<std::string> grids;
  for (const Variable& grid : variables) {
    if (grid.dimensions.size() == 2 && axis_of(grid, 0) != variables.end() &&
        axis_of(grid, 1) != variables.end()) {
      grids.push_back(grid.name);
    }
  }
  if (grids.empty()) file.fail("it has no two-dimensional variable with a coordinate variable for each axis");
  if (name.empty() ? grids.size() > 1 : std::ranges::count(grids, name) == 0) {
    file.fail(fmt::format("choose one of its grids with variable = \"{}\"", fmt::join(grids, "\" or \"")));
  }
  const Variable& heights =
      *std::ranges::find(variables, name.empty() ? grids.front() : name, &Variable::name);
  const FileAxis outer = read_axis(file, *axis_of(heights, 0));
  const FileAxis inner = read_axis(file, *axis_of(heights, 1));
  if (outer.northward == inner.northward) file.fail("it needs one axis eastward and one northward");
  return outer.northward ? FileGrid{heights, inner, outer, false} : FileGrid{heights, outer, inner, true};
}

bool lies_on_lonlat(const NetcdfFile& file, const FileGrid& grid, std::optional<bool> stated) {
  const std::optional<bool> known = grid.x.angular ? grid.x.angular : grid.y.angular;
  if (grid.y.angular && known != grid.y.angular) file.fail("one axis is in degrees and the other is not");
  if (known && stated && known != stated) file.fail("its axes contradict the scenario's key \"coordinates\"");
  if (known || stated) return known ? *known : *stated;
  const Box degrees{{-361, -91}, {361, 91}};
  if (degrees.contains({grid.x.ticks.first, grid.y.ticks.first}) &&
      degrees.contains({grid.x.ticks.last(), grid.y.ticks.last()})) {
    file.fail(
        R"(its axes have no units, and could be degrees or metres; set coordinates = "lonlat" or "xy")");
  }
  return false;
}

/// Moves the longitudes by whole turns to those of the frame, and notes if they go right round.
void align_longitudes(FileAxis& axis, double longitude) {
  axis.ticks.first += 360 * std::round((longitude - (axis.ticks.first + axis.ticks.last()) / 2) / 360);
  const double per_turn = 360 / axis.ticks.step;
  if (std::round(per_turn) <= axis.ticks.count && std::abs(per_turn - std::round(per_turn)) < 0.05) {
    axis.period = static_cast<int>(std::round(per_turn));
  }
}

struct Nodes {
  int first, count;
};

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

Raster read_nodes(const NetcdfFile& file, const FileGrid& grid, Nodes x, Nodes y) {
  if (static_cast<double>(x.count) * y.count > max_nodes) {
    file.fail(fmt::format("{} x {} nodes are needed, above the limit of {}; use a coarser grid", x.count,
                          y.count, max_nodes));
  }
  const double scale =
      metres_per_unit(file, grid.heights) * (file.text(grid.heights, "positive") == "down" ? -1 : 1);
  Raster raster({grid.x.ticks[x.first], grid.x.ticks.step, x.count},
                {grid.y.ticks[y.first], grid.y.ticks.step, y.count});
  // One block at a time, as a window across the seam of a global grid has two.
  for (int begin = 0, end = 1; begin < x.count; begin = end++) {
    const auto column = [&](int i) { return grid.x.stored_at(x.first + i); };
    const auto row = [&](int j) { return grid.y.stored_at(y.first + j); };
    while (end < x.count && std::abs(column(end) - column(end - 1)) == 1) ++end;
    const std::size_t left = std::min(column(begin), column(end - 1));
    const std::size_t bottom = std::min(row(0), row(y.count - 1));
    const std::size_t width = end - begin;
    const std::size_t height = y.count;
    const std::vector<double> block =
        grid.x_first ? file.read(grid.heights, std::array{left, bottom}, std::array{width, height})
                     : file.read(grid.heights, std::array{bottom, left}, std::array{height, width});
    for (int j = 0; j < y.count; ++j) {
      for (int i = begin; i < end; ++i) {
        const std::size_t across = column(i) - left;
        const std::size_t up = row(j) - bottom;
        raster(i, j) = scale * block[grid.x_first ? across * height + up : up * width + across];
      }
    }
  }
  return raster;
}

Raster read_window(const NetcdfFile& file, const FileGrid& grid, const Box& window) {
  const auto x = nodes_around(grid.x, window.low.x, window.high.x);
  const auto y = nodes_around(grid.y, window.low.y, window.high.y);
  if (!x || !y) {
    file.fail(fmt::format(
        "it does not cover the domain: it spans [{:.7g}, {:.7g}] x [{:.7g}, {:.7g}], and the domain "
        "needs [{:.7g}, {:.7g}] x [{:.7g}, {:.7g}]",
        grid.x.ticks.first, grid.x.ticks.last(), grid.y.ticks.first, grid.y.ticks.last(), window.low.x,
        window.high.x, window.low.y, window.high.y));
  }
  return read_nodes(file, grid, *x, *y);
}

/// Refuses a missing value that could reach a point of `needed`. On longitude and latitude, the
/// window's corners lie outside the domain, and may have holes.
void check_values(const NetcdfFile& file, const Raster& raster, const std::optional<Frame>& frame,
                  const std::optional<Box>& needed) {
  for (int j = 0; j < raster.y.count; ++j) {
    for (int i = 0; i < raster.x.count; ++i) {
      if (std::abs(raster(i, j)) <= max_height) continue;
      const Point node{raster.x[i], raster.y[j]};
      const double reach = 2 * (raster.x.step + raster.y.step) * degree * earth_radius;
      if (frame && needed && !needed->grown(reach, reach).contains(frame->to_xy(node))) continue;
      file.fail(fmt::format("the value at ({:.7g}, {:.7g}) is {}; fill the gaps in the grid first", node.x,
                            node.y,
                            std::isnan(raster(i, j)) ? "missing" : fmt::format("{:g} m", raster(i, j))));
    }
  }
}

}  // namespace

Relief Relief::read(const GridFile& source, const std::optional<Frame>& frame,
                    const std::optional<Box>& needed) {
  const NetcdfFile file(source.path);
  FileGrid grid = find_grid(file, source.variable);
  std::optional<Frame> projection;
  std::optional<Box> window = needed;
  if (lies_on_lonlat(file, grid, source.on_lonlat)) {
    if (!frame) file.fail("it lies on longitude and latitude, so [domain] needs an origin");
    projection = frame;
    if (needed) window = frame->to_lonlat(*needed);
    align_longitudes(grid.x, window ? (window->low.x + window->high.x) / 2 : frame->origin().x);
    if ((window ? window->width() : grid.x.ticks.last() - grid.x.ticks.first) >= 180) {
      file.fail(needed ? "the domain spans 180 degrees of longitude or more; use a grid on the frame"
                       : "it spans 180 degrees of longitude or more; crop it to the source");
    }
  }
  Raster raster = window ? read_window(file, grid, *window)
                         : read_nodes(file, grid, {0, grid.x.ticks.count}, {0, grid.y.ticks.count});
  check_values(file, raster, projection, needed);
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
