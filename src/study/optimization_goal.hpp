#pragma once

#include "study/problem_file.hpp"

namespace shoal::study {

/// The stretch of a parameter that is searched: its prior's bounds, or on a side without one, all but its
/// far tail. It is laid evenly over 0 to 1 on the prior's even scale.
class SearchRange {
 public:
  explicit SearchRange(const infer::Distribution& prior);

  double at(double unit) const;
  double unit_of(double x) const;
  double low() const { return prior_.is_whole() ? at(0) : low_; }
  double high() const { return prior_.is_whole() ? at(1) : high_; }
  /// Whether x lies at an end that is no bound.
  bool cuts_off(double x) const;
  bool is_logarithmic() const { return prior_.even_scale_slope(low_) != prior_.even_scale_slope(high_); }

 private:
  infer::Distribution prior_;
  bool is_open_below_;
  bool is_open_above_;
  double low_;
  double high_;
};

/// What `shoal optimize` seeks, as a least value on the unit cube of the model's inputs.
class Goal {
 public:
  enum class Kind : std::uint8_t { minimum, maximum, posterior_mode };

  /// A point, and the value there in the user's own sign.
  struct Scored {
    Vector parameters;  ///< All of the problem's; NaN for those that play no part.
    double value;
  };

  /// `output` is ignored for the posterior mode.
  Goal(const infer::Problem& problem, std::size_t level, Kind kind, std::size_t output);

  Kind kind() const { return kind_; }
  std::size_t output() const { return output_; }
  /// Times a value, it gives what is minimised.
  double sign() const { return kind_ == Kind::minimum ? 1 : -1; }
  std::size_t dimensions() const { return inputs_.size(); }
  /// The parameters that play a part: the model's inputs, and perhaps the noise scale.
  const Sizes& parameters() const { return parameters_; }
  const SearchRange& range(std::size_t parameter) const { return ranges_[parameter]; }

  Vector inputs_at(const Vector& unit) const;
  Vector unit_of(const Vector& inputs) const;
  /// Without outputs, the value is NaN. The best noise scale follows from the outputs, so it costs no search.
  Scored score(const Vector& inputs, const Vector& outputs) const;
  /// Differs between goals whose searches have nothing in common.
  std::uint64_t signature() const;

 private:
  double likeliest_noise_scale(const Vector& outputs) const;

  infer::Prior prior_;
  infer::Likelihood likelihood_;
  Kind kind_;
  std::size_t output_;
  Sizes inputs_;
  Sizes parameters_;
  std::vector<SearchRange> ranges_;
};

}  // namespace shoal::study
