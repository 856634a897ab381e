#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tsunami/raster.hpp"

namespace shoal::tsunami {

inline constexpr std::size_t max_axis_nodes = 1 << 22;

/// One axis of a grid in a file, in degrees or metres.
struct FileAxis {
  Ticks ticks;
  bool falling = false;         ///< The file holds the ticks in reverse.
  std::optional<bool> angular;  ///< Unknown if neither its name nor its units tell.
  int period = 0;               ///< The nodes in a full circle, if the axis goes right round.

  /// Where the file keeps a node. Nodes beyond the ends exist only on an axis with a period.
  int stored_at(int node) const {
    if (period > 0) node = (node % period + period) % period;
    return falling ? ticks.count - 1 - node : node;
  }
};

/// Consecutive nodes of one axis.
struct Nodes {
  int first, count;
};

/// A grid in a file of any format. Every fault is an InputError that names the file.
class GridReader {
 public:
  /// Judges by the start of the file.
  static bool recognises(const std::filesystem::path& path);
  /// `variable` may be empty if the file holds one grid.
  static std::unique_ptr<GridReader> open(const std::filesystem::path& path, const std::string& variable);

  virtual ~GridReader() = default;

  /// A block of heights in metres, row after row, with NaN for each one that is missing. Columns and
  /// rows are counted in the file's own order, and it is quickest to ask for rows in that order.
  virtual std::vector<double> read(Nodes columns, Nodes rows) = 0;

  [[noreturn]] void fail(std::string_view message) const;

  FileAxis x, y;

 protected:
  explicit GridReader(std::filesystem::path path) : path_(std::move(path)) {}

  void check_length(std::string_view axis, double nodes) const;
  /// The axis with these coordinates, which must be evenly spaced.
  FileAxis axis_through(std::string_view name, std::vector<double> coordinates) const;

 private:
  std::filesystem::path path_;
};

std::unique_ptr<GridReader> open_netcdf_grid(const std::filesystem::path& path, const std::string& variable);

bool is_text_grid(const std::filesystem::path& path);
std::unique_ptr<GridReader> open_text_grid(const std::filesystem::path& path);

}  // namespace shoal::tsunami
