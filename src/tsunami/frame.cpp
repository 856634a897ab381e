#include "tsunami/frame.hpp"

#include <cmath>

namespace shoal::tsunami {
namespace {

template <class Project>
Box around_outline(const Box& box, Project project) {
  constexpr int pieces = 256;
  Box image;
  for (int k = 0; k <= pieces; ++k) {
    const double x = box.low.x + box.width() * k / pieces;
    const double y = box.low.y + box.height() * k / pieces;
    for (const Point p : {Point{x, box.low.y}, {x, box.high.y}, {box.low.x, y}, {box.high.x, y}}) {
      image.include(project(p));
    }
  }
  return image;
}

}  // namespace

Frame::Frame(Point origin_lonlat)
    : origin_(origin_lonlat),
      sin_latitude_(std::sin(origin_.y * degree)),
      cos_latitude_(std::cos(origin_.y * degree)) {}

Point Frame::to_xy(Point lonlat) const {
  const double longitude = (lonlat.x - origin_.x) * degree;
  const double latitude = lonlat.y * degree;
  const double outward = std::cos(latitude) * std::cos(longitude);
  const double east = std::cos(latitude) * std::sin(longitude);
  const double north = cos_latitude_ * std::sin(latitude) - sin_latitude_ * outward;
  const double up = sin_latitude_ * std::sin(latitude) + cos_latitude_ * outward;
  const double sine = std::hypot(east, north);
  const double distance = earth_radius * std::atan2(sine, up);
  return sine > 0 ? Point{distance * east / sine, distance * north / sine} : Point{0, distance};
}

Point Frame::to_lonlat(Point xy) const {
  const double distance = std::sqrt(xy.x * xy.x + xy.y * xy.y);
  if (distance == 0) return origin_;
  const double scale = std::sin(distance / earth_radius) / distance;
  const double up = std::cos(distance / earth_radius);
  const double north = xy.y * scale;
  return {origin_.x + std::atan2(xy.x * scale, cos_latitude_ * up - sin_latitude_ * north) / degree,
          std::asin(std::clamp(sin_latitude_ * up + cos_latitude_ * north, -1.0, 1.0)) / degree};
}

Box Frame::to_xy(const Box& lonlat) const {
  return around_outline(lonlat, [this](Point p) { return to_xy(p); });
}

Box Frame::to_lonlat(const Box& xy) const {
  return around_outline(xy, [this](Point p) { return to_lonlat(p); });
}

}  // namespace shoal::tsunami
