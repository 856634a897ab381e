#pragma once

#include <limits>
#include <span>

namespace shoal::tsunami {

/// The highest surface at a gauge. Its time and height are NaN unless it was found.
struct Peak {
  enum class Status {
    found,
    last_step,  ///< The surface was at its highest when the run ended.
    no_wave,
  };

  Status status;
  double time = std::numeric_limits<double>::quiet_NaN();
  double height = std::numeric_limits<double>::quiet_NaN();
};

/// The top of the cubic spline through the samples, so that it moves smoothly as they change.
/// Heights up to `noise` are no wave, nor is a ripple ahead of a far deeper trough.
Peak find_peak(std::span<const double> times, std::span<const double> heights, double noise);

}  // namespace shoal::tsunami
