#pragma once

#include <functional>

#include "campaign/fields.hpp"
#include "campaign/parameters.hpp"
#include "core/vectors.hpp"

namespace shoal::campaign {

/// Points that are spread over the ranges of a sweep, in place of every combination.
class Design {
 public:
  static Keys keys() { return {"design", "samples", "design_seed"}; }
  /// Nothing if the request names none. Throws InputError.
  static std::optional<Design> in(const Fields& request);

  std::size_t size() const { return samples_; }
  /// Gives each point in the unit cube. More samples begin with the same points, except in a Latin hypercube.
  void for_each(std::size_t dimensions, const std::function<void(const Vector&)>& visit) const;

 private:
  enum class Kind { latin_hypercube, sobol, random };

  Kind kind_ = Kind::random;
  std::size_t samples_ = 0;
  std::uint64_t seed_ = 0;
};

/// What a design draws a parameter from: "low:high", "low:high:log", or the values of any other range.
class Span {
 public:
  /// Throws InputError.
  Span(const Parameter& parameter, std::string_view text);

  std::size_t choices() const { return choices_.size(); }  ///< None for an interval.
  bool varies() const { return choices_.size() != 1; }
  /// For a number strictly between 0 and 1.
  Json at(double share) const;

 private:
  Json::Array choices_;  // Empty for an interval.
  Json low_, high_;
  bool is_logarithmic_ = false;
};

}  // namespace shoal::campaign
