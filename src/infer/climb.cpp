#include "infer/climb.hpp"

#include <algorithm>
#include <cmath>

#include "infer/prior.hpp"

namespace shoal::infer {
namespace {

constexpr double span_of_differences = 0.3;  // In widths.
constexpr double widest = 1e4;
constexpr double least_gain = 0.02;  // In log density.
constexpr std::size_t tries_per_stride = 6;

/// One ascent. Slopes and strides are in the coordinates in which the shape is white.
class Climber {
 public:
  Climber(Peak& peak, const Covariance& shape) : peak_(&peak), shape_(&shape) {}

  void add_probes(Vectors& points) const {
    for (std::size_t k = 0; k < size(); ++k) {
      for (const double sign : {-1, 1}) {
        Vector stride(size());
        stride[k] = sign * span(k);
        points.push_back(after(stride));
      }
    }
  }

  /// Plans a stride from the heights at the probes. Returns false at the top.
  bool aim(std::span<const double> heights, const Vector& reach) {
    Vector slope(size());
    for (std::size_t k = 0; k < size(); ++k) {
      const double behind = heights[2 * k] - peak_->height;
      const double ahead = heights[2 * k + 1] - peak_->height;
      const double h = span(k);
      if (std::isfinite(behind + ahead)) {
        slope[k] = (ahead - behind) / (2 * h);
        peak_->widths[k] = std::min(h / std::sqrt(std::abs(behind + ahead)), widest);
      } else {  // At a cliff, only the way back from it is open.
        slope[k] = (std::max(ahead, 0.0) - std::max(behind, 0.0)) / h;
      }
    }
    learn(slope);
    slope_ = std::move(slope);
    stride_ = bent(slope_);
    if (!(dot(stride_, slope_) > 2 * least_gain)) return false;

    Vector move = stride_;
    shape_->colour(move);
    for (std::size_t i = 0; i < size(); ++i) move[i] /= reach[i];
    shorten(std::min(1.0, 0.5 * std::sqrt(static_cast<double>(size()) / dot(move, move))));
    return true;
  }

  Vector goal() const { return after(stride_); }

  /// Takes the stride if it leads up, and else shortens it.
  bool arrive(double height) {
    if (!(height > peak_->height)) {
      shorten(0.25);
      return false;
    }
    peak_->u = goal();
    peak_->height = height;
    return true;
  }

 private:
  struct Secant {
    Vector stride;
    Vector fall;  // Of the slope along it.
  };

  std::size_t size() const { return shape_->size(); }
  double span(std::size_t k) const { return span_of_differences * std::min(peak_->widths[k], 1.0); }

  Vector after(Vector stride) const {
    shape_->colour(stride);
    add_multiple(1, peak_->u, stride);
    return stride;
  }

  void shorten(double factor) {
    for (double& entry : stride_) entry *= factor;
  }

  void learn(const Vector& slope) {
    if (slope_.empty()) return;
    Secant secant{stride_, slope_};
    add_multiple(-1, slope, secant.fall);
    if (dot(secant.stride, secant.fall) > 0) {
      secants_.push_back(std::move(secant));
    } else {
      secants_.clear();
    }
  }

  /// The slope times the inverse curvature, by the two-loop recursion.
  Vector bent(Vector v) const {
    Vector parts(secants_.size());
    for (std::size_t i = secants_.size(); i-- > 0;) {
      const auto& [stride, fall] = secants_[i];
      parts[i] = dot(stride, v) / dot(stride, fall);
      add_multiple(-parts[i], fall, v);
    }
    for (std::size_t k = 0; k < size(); ++k) v[k] *= peak_->widths[k] * peak_->widths[k];
    for (std::size_t i = 0; i < secants_.size(); ++i) {
      const auto& [stride, fall] = secants_[i];
      add_multiple(parts[i] - dot(fall, v) / dot(stride, fall), stride, v);
    }
    return v;
  }

  Peak* peak_;
  const Covariance* shape_;
  Vector slope_;
  Vector stride_;
  std::vector<Secant> secants_;
};

/// Returns the climbers that found higher ground.
std::vector<Climber> stride(std::vector<Climber> trying, const Heights& heights) {
  std::vector<Climber> risen;
  for (std::size_t attempt = 0; attempt < tries_per_stride && !trying.empty(); ++attempt) {
    Vectors goals(trying.size());
    std::ranges::transform(trying, goals.begin(), &Climber::goal);
    const Vector found = heights(goals);
    std::vector<Climber> failed;
    for (std::size_t i = 0; i < trying.size(); ++i) {
      const bool rose = trying[i].arrive(found[i]);
      (rose ? risen : failed).push_back(std::move(trying[i]));
    }
    trying = std::move(failed);
  }
  return risen;
}

}  // namespace

std::vector<Peak> climb(const Vectors& starts, const Covariance& shape, const Vector& reach,
                        const Heights& heights) {
  const std::size_t size = shape.size();
  const Vector first = heights(starts);
  std::vector<Peak> peaks(starts.size());
  std::vector<Climber> climbers;
  for (std::size_t i = 0; i < starts.size(); ++i) {
    peaks[i] = {starts[i], first[i], Vector(size, 1)};
    if (first[i] > -infinity) climbers.emplace_back(peaks[i], shape);
  }
  for (std::size_t strides = 0; strides < 40 + size && !climbers.empty(); ++strides) {
    Vectors probes;
    for (const Climber& climber : climbers) climber.add_probes(probes);
    const Vector found = heights(probes);
    std::vector<Climber> aiming;
    for (std::size_t i = 0; i < climbers.size(); ++i) {
      if (climbers[i].aim(std::span(found).subspan(2 * size * i, 2 * size), reach))
        aiming.push_back(std::move(climbers[i]));
    }
    climbers = stride(std::move(aiming), heights);
  }
  return peaks;
}

}  // namespace shoal::infer
