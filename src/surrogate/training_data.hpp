#pragma once

#include <filesystem>
#include <string>

#include "core/vectors.hpp"

namespace shoal::surrogate {

/// What a surrogate learns from.
struct TrainingData {
  std::vector<std::string> input_names;
  std::vector<std::string> output_names;
  Sizes input_sizes;  ///< Of the model's vectors.
  Sizes output_sizes;
  Json config = Json::Object{};  ///< With which the model was solved.
  Vectors points;
  Vectors values;

  /// Reads the named columns. Without names, the outputs are all other columns of numbers. A row that lacks
  /// an output is left out. Both are noted on stderr.
  static TrainingData from_table(const std::filesystem::path& file, const std::vector<std::string>& inputs,
                                 std::vector<std::string> outputs);

  /// These throw InputError: for sizes past the limits, and for any fault.
  static void check_size(std::size_t points, std::size_t inputs, std::size_t outputs);
  void check() const;
};

}  // namespace shoal::surrogate
