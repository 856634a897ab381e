#pragma once

#include <filesystem>

#include "tsunami/scenario.hpp"

namespace shoal::tsunami {

inline Scenario tohoku_example() {
  return Scenario::load(SHOAL_SOURCE_DIR "/examples/tohoku/scenario.toml");
}

/// The case that GeoClaw's reference results were computed for.
inline Scenario tohoku_ucsb(const std::filesystem::path& folder) {
  Scenario scenario = tohoku_example();
  scenario.domain.end_time = 6820;
  scenario.bathymetry = {folder / "bathymetry-etopo5-2km.nc"};
  scenario.source = {.file = {folder / "tohoku_gebco_ucsb3_2000m_hawaii_displ.nc"}, .is_grid = true};
  return scenario;
}

}  // namespace shoal::tsunami
