#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "core/json.hpp"
#include "tsunami/observation.hpp"
#include "tsunami/simulator.hpp"

namespace shoal::tsunami {

using Observations = std::span<const std::optional<Observation>>;

/// Makes the folder. Throws InputError if it cannot, or if a run would overwrite what no run wrote.
void prepare_output_folder(const std::filesystem::path& folder);

/// {"peak_time_s", "peak_height_m", "flag", "interval_s"}.
Json::Object observed_json(const Observation& record);
/// Each gauge's name and peak, and "observed" where there is a record. `observed` may be empty.
Json gauges_json(const Scenario& scenario, const Outcome& outcome, Observations observed);

/// Writes gauges.csv, and observed.csv if any gauge has a record.
void write_series(const std::filesystem::path& folder, const Scenario& scenario, const Outcome& outcome,
                  Observations observed);

/// The domain, the level and the series, in the shape of `Run` in web/src/tsunami/data.ts.
Json run_json(const Scenario& scenario, std::size_t level, Point shift, const Outcome& outcome,
              Observations observed);

}  // namespace shoal::tsunami
