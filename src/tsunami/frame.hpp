#pragma once

#include <algorithm>
#include <limits>
#include <numbers>

namespace shoal::tsunami {

inline constexpr double degree = std::numbers::pi / 180;
inline constexpr double earth_radius = 6371008.8;

/// Metres east and north on the frame, or degrees of longitude and latitude.
struct Point {
  double x = 0, y = 0;
};

/// A rectangle, empty until it includes a point.
struct Box {
  static constexpr double endless = std::numeric_limits<double>::infinity();
  Point low{endless, endless}, high{-endless, -endless};

  double width() const { return high.x - low.x; }
  double height() const { return high.y - low.y; }
  bool contains(Point p) const { return p.x >= low.x && p.x <= high.x && p.y >= low.y && p.y <= high.y; }
  bool overlaps(const Box& other) const {
    return low.x < other.high.x && other.low.x < high.x && low.y < other.high.y && other.low.y < high.y;
  }
  Box grown(double dx, double dy) const { return {{low.x - dx, low.y - dy}, {high.x + dx, high.y + dy}}; }
  void include(Point p) {
    low = {std::min(low.x, p.x), std::min(low.y, p.y)};
    high = {std::max(high.x, p.x), std::max(high.y, p.y)};
  }
};

/// The azimuthal equidistant projection of a spherical Earth about an origin.
class Frame {
 public:
  explicit Frame(Point origin_lonlat);

  Point to_xy(Point lonlat) const;
  /// The longitude lies within 180 degrees of the origin's, so it does not jump at the date line.
  Point to_lonlat(Point xy) const;
  /// The smallest box around the image of a box that holds no pole.
  Box to_xy(const Box& lonlat) const;
  Box to_lonlat(const Box& xy) const;

  Point origin() const { return origin_; }

 private:
  Point origin_;
  double sin_latitude_, cos_latitude_;
};

}  // namespace shoal::tsunami
