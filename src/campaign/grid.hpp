#pragma once

#include <functional>

#include "campaign/grid_design.hpp"

namespace shoal::campaign {

/// The values that text such as "1,2,5" or "0:1:0.1" stands for. A range is counted in decimal, so that each
/// value is the number that a user would have typed.
Json::Array expand(const Parameter& parameter, std::string_view text);

/// The points of a sweep: the product of a request's "points", "ranges", "values" and "fixed", with defaults
/// for the rest. With a design, its samples stand in for the product of the ranges.
class Grid {
 public:
  static constexpr std::size_t max_points = 2'000'000;
  static Keys keys() { return {"points", "ranges", "values", "fixed"}; }

  /// Throws InputError for any value that is unfit.
  Grid(const Parameters& parameters, const Fields& request);

  std::size_t size() const { return size_; }
  /// Gives each point as stored cells, the first key varying slowest. Points may repeat.
  void for_each(const std::function<void(std::string_view)>& visit) const;

 private:
  /// Parameters that vary together. Each choice holds one cell for each of the columns.
  struct Axis {
    std::vector<std::size_t> columns;
    std::vector<std::string> cells;

    std::size_t choices() const { return cells.size() / columns.size(); }
  };

  void add_points(const Parameters& parameters, std::span<const Json> points);
  void add_design(const Parameters& parameters, const Design& design, const Json::Object& ranges);
  void add_values(std::size_t column, const Json::Array& values);
  void add(Axis axis);

  std::vector<Axis> axes_;
  std::size_t size_ = 1;
  std::size_t width_;
};

}  // namespace shoal::campaign
