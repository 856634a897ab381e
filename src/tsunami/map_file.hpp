#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>

#include "tsunami/raster.hpp"
#include "tsunami/scenario.hpp"

namespace shoal::tsunami {

/// A netCDF-4 file of maps on one grid, by the CF conventions. It takes its name only in finish(), so
/// a run that stops leaves no half-written file under that name. Throws Error.
class MapFile {
 public:
  struct Attribute {
    const char* name;
    std::string text;
  };
  using Attributes = std::initializer_list<Attribute>;
  enum class Kind {
    still,         ///< Floats, with NaN where there is no value.
    moving,        ///< The same at each time.
    moving_flags,  ///< 0 or 1 at each time.
  };

  MapFile(std::filesystem::path path, const std::string& title, const Domain& domain, Ticks x, Ticks y);
  MapFile(const MapFile&) = delete;
  MapFile& operator=(const MapFile&) = delete;
  ~MapFile();

  /// Returns the map's number.
  int define(const char* name, Kind kind, Attributes attributes);
  /// Moving maps are written at the time added last.
  void add_time(double time);
  void write(int map, std::span<const float> cells);
  void write(int map, std::span<const std::uint8_t> cells);
  void finish();

 private:
  void check(int status) const;
  void describe(int variable, Attributes attributes);
  void describe_frame(const Frame& frame);
  int add_axis(const char* name, Ticks ticks, Attributes attributes);
  void add_time_axis();
  void write_cells(int map, const void* cells);
  void discard();

  std::filesystem::path path_, draft_;
  std::string time_units_;
  std::optional<Frame> frame_;
  std::size_t columns_, rows_;
  int id_ = -1;
  int x_dimension_ = -1, y_dimension_ = -1, time_dimension_ = -1, time_variable_ = -1;
  std::size_t times_ = 0;
};

}  // namespace shoal::tsunami
