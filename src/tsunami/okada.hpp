#pragma once

#include "tsunami/frame.hpp"

namespace shoal::tsunami {

/// A rectangle of uniform slip, in metres and radians, with the angles of Aki and Richards.
struct Subfault {
  Point bottom_centre;  ///< Above the middle of the bottom edge, on the frame.
  double bottom_depth;
  double length, width;
  double strike;  ///< Clockwise from the frame's y axis. The fault dips to the right of it.
  double dip, rake;
  double slip;
};

/// How far a subfault lifts the surface of an elastic half-space whose Poisson ratio is 1/4:
/// equations 25, 26, 28 and 29 of Okada (1985, Bull. Seismol. Soc. Am. 75, 1135).
class Okada {
 public:
  explicit Okada(const Subfault& subfault);

  double uplift(Point p) const;
  /// The box around the subfault, seen from above.
  Box outline() const;

 private:
  double corner(double xi, double eta, double q) const;

  Subfault subfault_;
  Point along_;  ///< The direction of the strike.
  double sin_dip_, cos_dip_;
  double strike_slip_, dip_slip_;
};

}  // namespace shoal::tsunami
