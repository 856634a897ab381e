#include "tsunami/map_file.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/netcdf.hpp"
#include "tsunami/netcdf_file.hpp"
#include "tsunami/utc.hpp"

namespace shoal::tsunami {
namespace {

constexpr std::size_t chunk_side = 512;

}  // namespace

MapFile::MapFile(std::filesystem::path path, const std::string& title, const Domain& domain, Ticks x, Ticks y)
    : path_(std::move(path)),
      draft_(fmt::format("{}.{}.part", std::filesystem::absolute(path_).string(), getpid())),
      time_units_(domain.start_time ? "seconds since " + format_utc(*domain.start_time) : "s"),
      frame_(domain.frame),
      columns_(x.count),
      rows_(y.count) {
  const std::scoped_lock lock(netcdf_mutex());
  check(nc_create(draft_.c_str(), NC_NETCDF4, &id_));
  try {
    describe(NC_GLOBAL, {{"Conventions", "CF-1.8"}, {"title", title}, {"source", "shoal tsunami"}});
    // With the attribute "axis", ParaView would take these for longitude and latitude.
    y_dimension_ = add_axis(
        "y", y, {{"standard_name", "projection_y_coordinate"}, {"long_name", "north"}, {"units", "m"}});
    x_dimension_ = add_axis(
        "x", x, {{"standard_name", "projection_x_coordinate"}, {"long_name", "east"}, {"units", "m"}});
  } catch (...) {
    discard();
    throw;
  }
}

MapFile::~MapFile() {
  const std::scoped_lock lock(netcdf_mutex());
  discard();
}

void MapFile::discard() {
  if (id_ >= 0) nc_close(id_);
  std::error_code ignored;
  std::filesystem::remove(draft_, ignored);
}

void MapFile::check(int status) const {
  if (status != NC_NOERR) throw Error("cannot write {}: {}", path_.string(), nc_strerror(status));
}

void MapFile::describe(int variable, Attributes attributes) {
  for (const auto& [name, text] : attributes)
    check(nc_put_att_text(id_, variable, name, text.size(), text.data()));
}

void MapFile::describe_frame(const Frame& frame) {
  int crs = 0;
  check(nc_def_var(id_, "crs", NC_INT, 0, nullptr, &crs));
  describe(crs, {{"grid_mapping_name", "azimuthal_equidistant"}});
  for (const auto& [name, value] : {std::pair{"longitude_of_projection_origin", frame.origin().x},
                                    {"latitude_of_projection_origin", frame.origin().y},
                                    {"false_easting", 0},
                                    {"false_northing", 0},
                                    {"earth_radius", earth_radius}}) {
    check(nc_put_att_double(id_, crs, name, NC_DOUBLE, 1, &value));
  }
}

int MapFile::add_axis(const char* name, Ticks ticks, Attributes attributes) {
  int dimension = 0, variable = 0;
  check(nc_def_dim(id_, name, ticks.count, &dimension));
  check(nc_def_var(id_, name, NC_DOUBLE, 1, &dimension, &variable));
  describe(variable, attributes);
  std::vector<double> values(ticks.count);
  for (int k = 0; k < ticks.count; ++k) values[k] = ticks[k];
  check(nc_put_var_double(id_, variable, values.data()));
  return dimension;
}

void MapFile::add_time_axis() {
  check(nc_def_dim(id_, "time", NC_UNLIMITED, &time_dimension_));
  check(nc_def_var(id_, "time", NC_DOUBLE, 1, &time_dimension_, &time_variable_));
  describe(time_variable_, {{"long_name", "time"}, {"units", time_units_}, {"axis", "T"}});
}

int MapFile::define(const char* name, Kind kind, Attributes attributes) {
  const std::scoped_lock lock(netcdf_mutex());
  if (kind != Kind::still && time_dimension_ < 0) add_time_axis();
  const int first = kind == Kind::still ? 1 : 0;
  const std::array dimensions{time_dimension_, y_dimension_, x_dimension_};
  const std::array<std::size_t, 3> chunk{1, std::min(rows_, chunk_side), std::min(columns_, chunk_side)};
  int map = 0;
  check(nc_def_var(id_, name, kind == Kind::moving_flags ? NC_BYTE : NC_FLOAT, 3 - first, &dimensions[first],
                   &map));
  check(nc_def_var_chunking(id_, map, NC_CHUNKED, &chunk[first]));
  check(nc_def_var_deflate(id_, map, /*shuffle=*/1, /*deflate=*/1, /*deflate_level=*/1));
  if (kind == Kind::moving_flags) {
    constexpr std::array<signed char, 2> flags{0, 1};
    check(nc_put_att_schar(id_, map, "flag_values", NC_BYTE, flags.size(), flags.data()));
  } else {
    constexpr float no_value = NAN;
    check(nc_def_var_fill(id_, map, NC_FILL, &no_value));
  }
  describe(map, attributes);
  if (frame_) describe(map, {{"grid_mapping", "crs"}});
  return map;
}

void MapFile::add_time(double time) {
  const std::scoped_lock lock(netcdf_mutex());
  check(nc_put_var1_double(id_, time_variable_, &times_, &time));
  ++times_;
}

void MapFile::write_cells(int map, const void* cells) {
  const std::scoped_lock lock(netcdf_mutex());
  int rank = 0;
  check(nc_inq_varndims(id_, map, &rank));
  const std::array<std::size_t, 3> start{times_ - 1, 0, 0}, count{1, rows_, columns_};
  check(nc_put_vara(id_, map, &start[3 - rank], &count[3 - rank], cells));
}

void MapFile::write(int map, std::span<const float> cells) {
  write_cells(map, cells.data());
}

void MapFile::write(int map, std::span<const std::uint8_t> cells) {
  write_cells(map, cells.data());
}

void MapFile::finish() {
  const std::scoped_lock lock(netcdf_mutex());
  if (frame_) describe_frame(*frame_);  // Last, since a viewer opens with the first variable.
  check(nc_close(std::exchange(id_, -1)));
  std::filesystem::rename(draft_, path_);
}

}  // namespace shoal::tsunami
