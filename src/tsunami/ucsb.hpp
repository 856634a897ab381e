#pragma once

#include <array>
#include <filesystem>
#include <functional>

#include "tsunami/word_lines.hpp"

namespace shoal::tsunami {

/// A subfault as a file gives it, in metres and degrees.
struct ListedSubfault {
  enum Quantity { longitude, latitude, depth, strike, dip, rake, slip, length, width, quantities };
  std::array<double, quantities> values;
};

/// Whether a file has the layout of UCSB's finite-fault models: segments, each with the size of its
/// subfaults, its outline, and a line for each subfault.
bool has_ucsb_layout(const std::filesystem::path& file);

/// Calls `take` for each subfault, with the file at its line. Throws InputError.
void read_ucsb(const std::filesystem::path& file,
               const std::function<void(const ListedSubfault&, const WordLines&)>& take);

}  // namespace shoal::tsunami
