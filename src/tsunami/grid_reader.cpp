#include "tsunami/grid_reader.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "tsunami/netcdf_file.hpp"

namespace shoal::tsunami {
namespace {

/// Mends longitudes that jump by a turn, as in 179, 180, -179.
void unwrap(std::vector<double>& values) {
  if (values.size() < 3) return;
  const double step = std::min(std::abs(values[1] - values[0]), std::abs(values[2] - values[1]));
  if (!(step < 90)) return;
  for (std::size_t k = 1; k < values.size(); ++k) {
    values[k] -= 360 * std::round((values[k] - values[k - 1]) / 360);
  }
}

}  // namespace

bool GridReader::recognises(const std::filesystem::path& path) {
  return NetcdfFile::recognises(path) || is_text_grid(path);
}

std::unique_ptr<GridReader> GridReader::open(const std::filesystem::path& path, const std::string& variable) {
  if (NetcdfFile::recognises(path)) return open_netcdf_grid(path, variable);
  if (!is_text_grid(path)) {
    throw InputError(
        "{}: it is neither netCDF nor an ESRI or GeoClaw grid; unpack it, or convert it, as `gdal_translate "
        "-of netCDF` does a GeoTIFF",
        path.string());
  }
  if (!variable.empty()) throw InputError("{}: a text grid has no variables to choose from", path.string());
  return open_text_grid(path);
}

void GridReader::fail(std::string_view message) const {
  throw InputError("{}: {}", path_.string(), message);
}

void GridReader::check_length(std::string_view axis, double nodes) const {
  if (nodes >= 2 && nodes <= max_axis_nodes && nodes == std::floor(nodes)) return;
  fail(fmt::format("{} needs from 2 to {} values, not {}", axis, max_axis_nodes, nodes));
}

FileAxis GridReader::axis_through(std::string_view name, std::vector<double> coordinates) const {
  check_length(name, static_cast<double>(coordinates.size()));
  if (std::ranges::all_of(coordinates, [](double value) { return std::abs(value) <= 360; }))
    unwrap(coordinates);
  FileAxis axis{.falling = coordinates.back() < coordinates.front()};
  if (axis.falling) std::ranges::reverse(coordinates);
  const int count = static_cast<int>(coordinates.size());
  axis.ticks = {coordinates.front(), (coordinates.back() - coordinates.front()) / (count - 1), count};
  for (int k = 0; k < count; ++k) {
    // This leaves room for coordinates kept in float.
    if (!(std::abs(coordinates[k] - axis.ticks[k]) < 0.05 * axis.ticks.step)) {
      fail(fmt::format("{} is not evenly spaced; resample the grid", name));
    }
  }
  return axis;
}

}  // namespace shoal::tsunami
