#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tsunami/map_file.hpp"
#include "tsunami/observer.hpp"
#include "tsunami/sketch.hpp"

namespace shoal::tsunami {

struct RecordingOptions {
  std::filesystem::path folder;
  std::string title;
  int snapshots = 20;            ///< After the one at time 0, evenly spaced.
  double arrival_height = 0.02;  ///< The wave has arrived once the water has moved by this.
};

/// Writes snapshots.nc as a run goes and maxima.nc after it, and sketches both for the report.
class Recorder : public Observer {
 public:
  Recorder(const Domain& domain, const Level& level, RecordingOptions options)
      : domain_(domain), subcells_(level.subcells()), options_(std::move(options)) {}

  void begin(const Raster& bed) override;
  void observe(const Sea& sea) override;
  /// Completes the files. Returns the maps in the shape of `Maps` in web/src/tsunami/data.ts.
  Json finish();

 private:
  /// NaN where the cell is dry.
  float surface(std::size_t cell, float excess) const;
  void follow_extremes(double time);
  void take_snapshot(const Sea& sea);
  Json sketch_heights(std::span<const float> heights) const;
  void write_maxima(std::span<const float> highest_surface) const;

  const Domain& domain_;
  int subcells_;
  RecordingOptions options_;
  Ticks x_, y_;
  std::vector<float> bed_, excess_, first_excess_, highest_excess_, arrival_;
  double reading_interval_ = 0, next_reading_ = 0;
  int next_snapshot_ = 0, next_sketch_ = 0;
  std::optional<MapFile> snapshots_;
  int surface_map_ = 0, limited_map_ = 0;
  std::optional<Sketcher> sketcher_;
  double height_unit_ = 1;  ///< Sketches resolve heights evenly below this, and in proportion above.
  Json::Array frames_;
};

}  // namespace shoal::tsunami
