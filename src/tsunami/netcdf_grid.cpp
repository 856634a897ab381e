#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.hpp"
#include "tsunami/grid_reader.hpp"
#include "tsunami/netcdf_file.hpp"

namespace shoal::tsunami {
namespace {

using Variable = NetcdfFile::Variable;

bool one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

double metres_per_unit(const NetcdfFile& file, const Variable& variable) {
  const std::string units = file.text(variable, "units");
  if (one_of(units, {"", "m", "meter", "meters", "metre", "metres", "user_z_unit", "z"})) return 1;
  if (one_of(units, {"km", "kilometer", "kilometers", "kilometre", "kilometres"})) return 1e3;
  if (one_of(units, {"cm", "centimeter", "centimeters", "centimetre", "centimetres"})) return 1e-2;
  if (one_of(units, {"ft", "foot", "feet"})) return 0.3048;
  file.fail(fmt::format("{} is in \"{}\"; expected m, km, cm or ft", variable.name, units));
}

/// The dimensions longer than 1. A grid may have others, such as its one time.
std::vector<std::size_t> long_dimensions(const Variable& variable) {
  std::vector<std::size_t> found;
  for (std::size_t k = 0; k < variable.dimensions.size(); ++k) {
    if (variable.dimensions[k].length != 1 || variable.dimensions.size() == 2) found.push_back(k);
  }
  return found;
}

class NetcdfGrid : public GridReader {
 public:
  NetcdfGrid(const std::filesystem::path& path, const std::string& name)
      : GridReader(path), file_(path), variables_(file_.variables()) {
    flat_ = find("x_range", 2) && find("y_range", 2) && find("dimension", 2) && find("z");
    if (flat_) {
      describe_flat_grid(name);
    } else {
      describe_grid(name);
    }
    scale_ = metres_per_unit(file_, heights_) * (file_.text(heights_, "positive") == "down" ? -1 : 1);
  }

  std::vector<double> read(Nodes columns, Nodes rows) override {
    std::vector<double> block = flat_ ? read_flat(columns, rows) : read_block(columns, rows);
    for (double& height : block) height *= scale_;
    return block;
  }

 private:
  struct Directed {
    FileAxis axis;
    bool northward;
  };

  /// The variable of this name, if it has one dimension, and this length where one is given.
  const Variable* find(const std::string& name, std::optional<std::size_t> length = {}) const {
    const auto found = std::ranges::find(variables_, name, &Variable::name);
    if (found == variables_.end() || found->dimensions.size() != 1) return nullptr;
    return !length || length == found->dimensions[0].length ? &*found : nullptr;
  }

  const Variable* coordinates_of(const NetcdfFile::Dimension& dimension) const {
    const Variable* axis = find(dimension.name);
    return axis && axis->dimensions[0].name == dimension.name ? axis : nullptr;
  }

  std::vector<double> values_of(const Variable& list) const {
    return file_.read(list, std::array{std::size_t{0}}, std::array{list.dimensions[0].length});
  }

  Directed read_axis(const Variable& variable) const {
    const std::string units = file_.text(variable, "units");
    const auto called = [&](std::initializer_list<std::string_view> words) {
      return one_of(lower_case(variable.name), words) || one_of(units, words) ||
             std::ranges::any_of(
                 std::array{"standard_name", "long_name", "axis"},
                 [&](const char* attribute) { return one_of(file_.text(variable, attribute), words); });
    };
    const bool longitude =
        called({"lon", "long", "longitude", "degrees_east", "degree_east", "degrees_e", "degree_e"});
    const bool latitude =
        called({"lat", "latitude", "degrees_north", "degree_north", "degrees_n", "degree_n"});
    const bool northward = latitude || called({"y", "northing", "projection_y_coordinate"});
    if (northward == (longitude || called({"x", "easting", "projection_x_coordinate"}))) {
      fail(fmt::format("cannot tell which way the axis {} runs; name it lon, lat, x or y", variable.name));
    }
    check_length(variable.name, static_cast<double>(variable.dimensions[0].length));
    FileAxis axis = axis_through(variable.name, values_of(variable));
    if (longitude || latitude || !units.empty()) axis.angular = units.empty() || units.starts_with("deg");
    const double scale = axis.angular.value_or(true) ? 1 : metres_per_unit(file_, variable);
    axis.ticks = {axis.ticks.first * scale, axis.ticks.step * scale, axis.ticks.count};
    return {axis, northward};
  }

  void choose_heights(const std::vector<std::string>& grids, const std::string& name) {
    if (grids.empty()) fail("it has no two-dimensional variable with a coordinate variable for each axis");
    if (name.empty() ? grids.size() > 1 : std::ranges::count(grids, name) == 0) {
      fail(fmt::format("choose one of its grids with variable = \"{}\"", fmt::join(grids, "\" or \"")));
    }
    heights_ = *std::ranges::find(variables_, name.empty() ? grids.front() : name, &Variable::name);
  }

  void describe_grid(const std::string& name) {
    std::vector<std::string> grids;
    for (const Variable& grid : variables_) {
      const auto has_coordinates = [&](std::size_t k) {
        return coordinates_of(grid.dimensions[k]) != nullptr;
      };
      const auto dimensions = long_dimensions(grid);
      if (dimensions.size() == 2 && std::ranges::all_of(dimensions, has_coordinates))
        grids.push_back(grid.name);
    }
    choose_heights(grids, name);
    const auto dimensions = long_dimensions(heights_);
    const Directed outer = read_axis(*coordinates_of(heights_.dimensions[dimensions[0]]));
    const Directed inner = read_axis(*coordinates_of(heights_.dimensions[dimensions[1]]));
    if (outer.northward == inner.northward) fail("it needs one axis eastward and one northward");
    x = (outer.northward ? inner : outer).axis;
    y = (outer.northward ? outer : inner).axis;
    x_dimension_ = dimensions[outer.northward ? 1 : 0];
    y_dimension_ = dimensions[outer.northward ? 0 : 1];
  }

  /// GMT's first layout, which GEBCO's "1D" files share: one long list of heights, from the north-west.
  void describe_flat_grid(const std::string& name) {
    choose_heights({"z"}, name);
    const std::vector<double> counts = values_of(*find("dimension"));
    const bool cell_centres = file_.numbers(heights_, "node_offset") == std::vector{1.0};
    const auto axis = [&](const char* range_name, double count) {
      check_length(range_name, count);
      const std::vector<double> range = values_of(*find(range_name));
      if (!(range[0] < range[1] && std::isfinite(range[1] - range[0]))) {
        fail(fmt::format("{} must rise", range_name));
      }
      return cell_centres ? Ticks::centres(range[0], range[1], static_cast<int>(count))
                          : Ticks{range[0], (range[1] - range[0]) / (count - 1), static_cast<int>(count)};
    };
    x = {.ticks = axis("x_range", counts[0])};
    y = {.ticks = axis("y_range", counts[1]), .falling = true};
    if (counts[0] * counts[1] != static_cast<double>(heights_.dimensions[0].length)) {
      fail(fmt::format("z does not hold {} x {} values", counts[0], counts[1]));
    }
  }

  std::vector<double> read_flat(Nodes columns, Nodes rows) const {
    std::vector<double> block;
    for (std::size_t j = rows.first; j < static_cast<std::size_t>(rows.first) + rows.count; ++j) {
      const std::vector<double> row = file_.read(heights_, std::array{j * x.ticks.count + columns.first},
                                                 std::array{static_cast<std::size_t>(columns.count)});
      block.insert(block.end(), row.begin(), row.end());
    }
    return block;
  }

  std::vector<double> read_block(Nodes columns, Nodes rows) const {
    std::vector<std::size_t> start(heights_.dimensions.size(), 0);
    std::vector<std::size_t> count(heights_.dimensions.size(), 1);
    start[x_dimension_] = columns.first;
    start[y_dimension_] = rows.first;
    const std::size_t width = count[x_dimension_] = columns.count;
    const std::size_t height = count[y_dimension_] = rows.count;
    std::vector<double> stored = file_.read(heights_, start, count);
    if (y_dimension_ < x_dimension_) return stored;
    std::vector<double> block(stored.size());
    for (std::size_t i = 0; i < width; ++i) {
      for (std::size_t j = 0; j < height; ++j) block[j * width + i] = stored[i * height + j];
    }
    return block;
  }

  NetcdfFile file_;
  std::vector<Variable> variables_;
  Variable heights_{};
  bool flat_ = false;
  std::size_t x_dimension_ = 0, y_dimension_ = 0;
  double scale_ = 1;
};

}  // namespace

std::unique_ptr<GridReader> open_netcdf_grid(const std::filesystem::path& path, const std::string& variable) {
  return std::make_unique<NetcdfGrid>(path, variable);
}

}  // namespace shoal::tsunami
