#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "hyperbolic/grid.hpp"
#include "tsunami/frame.hpp"
#include "tsunami/relief.hpp"
#include "tsunami/water.hpp"

namespace shoal::tsunami {

struct Domain {
  Box box;
  std::optional<Frame> frame;  ///< Needed only by what is given in longitude and latitude.
  double end_time;
  std::array<hyperbolic::Ends, 2> ends;
  Water water;
  std::optional<double> start_time;  ///< Of time 0, in seconds since 1970.
};

struct Source {
  GridFile file;
  bool is_grid;
  double smoothing = 0;
  std::optional<std::string> reference;
  std::optional<double> margin;
};

struct Gauge {
  std::string name;
  Point xy;
  std::string where;                              ///< "file:line", for messages.
  std::optional<std::filesystem::path> observed;  ///< What a buoy recorded there.
  double ignore_before = 0;                       ///< No earlier time can be the observed peak.
};

/// For a level, on each rank that shares it. A cell of ADER-DG counts as its subcells.
inline constexpr double max_cells = 1 << 26;

enum class Precision { float32, float64 };

enum class Scheme { finite_volume, ader_dg };

struct Level {
  std::array<int, 2> cells;
  Precision precision = Precision::float32;
  Scheme scheme = Scheme::finite_volume;
  int degree = 0;  ///< Of the polynomials in a cell: from 1 to 7 for ADER-DG, and 0 for finite volumes.

  /// The subcells along each side of a cell. A finite volume is its own subcell.
  int subcells() const { return 2 * degree + 1; }
};

/// What a scenario file says. docs/scenario-file.md describes each key.
struct Scenario {
  Domain domain;
  GridFile bathymetry;
  Source source;
  std::vector<Gauge> gauges;
  std::vector<Level> levels;

  /// Checks all that can be checked without reading the grids. Throws InputError.
  static Scenario load(const std::filesystem::path& file);

  /// The level with this number, or the last one. Throws InputError if there is no such level.
  std::size_t level(std::optional<std::int64_t> number) const;
};

}  // namespace shoal::tsunami
