#pragma once

#include "core/settings.hpp"
#include "core/vectors.hpp"

namespace shoal::study {

/// A [[series]]: a long output that the report draws over an observed record. It is no part of the
/// likelihood.
struct SeriesEntry {
  std::string title;
  std::string x_label;
  std::string y_label;
  std::optional<std::pair<double, double>> x;  ///< Of its first and last value.
  Vectors record;                              ///< Pairs of x and y.
  std::size_t level = 0;                       ///< Whose servers solve it.
  std::string model;
  Json config;
  std::size_t points = 100;
  std::string where;
};

/// All but the level, the model and its config.
SeriesEntry read_series_table(const Settings& table);

}  // namespace shoal::study
