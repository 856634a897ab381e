#pragma once

#include "core/json.hpp"
#include "surrogate/training_data.hpp"

namespace shoal::study {

/// What a surrogate learns from a campaign. Replicates are points of their own, so the fitted noise is
/// theirs.
struct StoredRuns {
  /// `rows` are those of `shoal results --provenance --format json`. Without names, the inputs are the
  /// numeric parameters that vary, and the outputs all results that hold numbers. Throws InputError.
  static StoredRuns from(const Json::Array& rows, std::vector<std::string> inputs,
                         std::vector<std::string> outputs);

  surrogate::TrainingData data;
  std::size_t sets = 0;
  std::size_t used = 0;
  std::size_t failed = 0;
  std::size_t unfinished = 0;      ///< Pending or cancelled.
  std::size_t lacking = 0;         ///< Finished, but without a finite number for every output.
  std::size_t runs_per_point = 1;  ///< More if there are too many, and replicates are averaged.
  Vector noise;                    ///< Each output's pooled sd within sets. Empty without replicates.
};

}  // namespace shoal::study
