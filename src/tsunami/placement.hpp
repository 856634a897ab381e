#pragma once

#include <string>
#include <vector>

#include "tsunami/scenario.hpp"

namespace shoal::tsunami {

/// A point in metres and, if the domain has an origin, in degrees.
std::string describe_place(Point xy, const Domain& domain);
/// The same for the domain's extent.
std::string describe_extent(const Domain& domain);

/// Where a source's energy lies. That is the square of its uplift.
class Footprint {
 public:
  Footprint() = default;
  explicit Footprint(const Raster& uplift);

  /// Throws InputError if the frame would distort the source, or the domain would lose part of it.
  void check(const Scenario& scenario, const Relief& bathymetry, Point shift) const;
  /// Whether so much of the shifted source lies in the sea beyond open boundaries that the rest is
  /// another wave.
  bool is_cut(const Domain& domain, const Relief& bathymetry, Point shift) const;
  /// A sentence for each error that a level's cells or a gauge's place are known to bring.
  std::vector<std::string> notes(const Scenario& scenario, const Level& level) const;

 private:
  struct Part {
    Point place;
    double share;
  };

  double lost_share(const Domain& domain, const Relief& bathymetry, Point shift) const;

  std::vector<Part> parts_;
  Point centre_;
  double size_ = 0;       ///< The side of a square with the same energy and the same largest uplift.
  bool endless_ = false;  ///< It does not fade towards its grid's edge, as a plane wave does not.
};

}  // namespace shoal::tsunami
