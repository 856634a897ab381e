#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

namespace shoal::campaign {

/// Sums around the first value, so that a large mean does not swallow a small spread. A value that is not
/// finite shows in the mean.
class Moments {
 public:
  void add(double value) {
    if (count_++ == 0 && std::isfinite(value)) origin_ = value;
    sum_ += value - origin_;
    squares_ += (value - origin_) * (value - origin_);
  }

  std::int64_t count() const { return count_; }
  std::optional<double> mean() const { return given(count_ > 0, origin_ + sum_ / n()); }
  std::optional<double> deviation() const { return given(count_ > 1, std::sqrt(variance())); }
  std::optional<double> standard_error() const { return given(count_ > 1, std::sqrt(variance() / n())); }

 private:
  static std::optional<double> given(bool is_known, double value) {
    return is_known ? std::optional(value) : std::nullopt;
  }
  double n() const { return static_cast<double>(count_); }
  double variance() const { return std::abs(squares_ - sum_ * sum_ / n()) / (n() - 1); }

  std::int64_t count_ = 0;
  double origin_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

}  // namespace shoal::campaign
