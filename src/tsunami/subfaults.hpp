#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tsunami/okada.hpp"
#include "tsunami/raster.hpp"

namespace shoal::tsunami {

/// Reads subfaults from a table or in UCSB's layout. `reference` says which point of each the position
/// and the depth describe, if no column does. Throws InputError.
std::vector<Subfault> read_subfaults(const std::filesystem::path& file, const Frame& frame,
                                     const std::optional<std::string>& reference);

/// The box in which the uplift is computed: the rupture and a margin, which by default suits its size.
Box uplift_extent(const std::vector<Subfault>& subfaults, std::optional<double> margin);

/// The summed uplift over `uplift_extent`. It fades out near the edge, where a step would ring.
Raster uplift_of(const std::vector<Subfault>& subfaults, std::optional<double> margin, int threads);

}  // namespace shoal::tsunami
