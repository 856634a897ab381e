#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "tsunami/frame.hpp"
#include "tsunami/raster.hpp"

namespace shoal::tsunami {

/// A grid in netCDF or text, and what the user says where the file leaves doubt.
struct GridFile {
  std::filesystem::path path;
  std::string variable;  ///< May be empty if the file holds one grid.
  std::optional<bool> on_lonlat;
};

/// Heights in metres, positive upwards, on the frame or on longitude and latitude.
class Relief {
 public:
  /// Reads the part that `needed` takes, which the grid must cover, or else all of it. Throws
  /// InputError if a value there is missing, or if the grid cannot be understood with certainty.
  static Relief read(const GridFile& source, const std::optional<Frame>& frame,
                     const std::optional<Box>& needed);

  double at(Point xy) const { return raster_.at(frame_ ? frame_->to_lonlat(xy) : xy); }
  /// The distance between nodes in metres, along the axis where it is less.
  double spacing() const;
  double lowest() const;
  /// The grid on the frame, and zero where the file does not reach.
  Raster on_frame(int threads) const;

 private:
  Relief(Raster raster, const std::optional<Frame>& frame) : raster_(std::move(raster)), frame_(frame) {}

  Raster raster_;
  std::optional<Frame> frame_;  ///< Set if the raster is on longitude and latitude.
};

}  // namespace shoal::tsunami
