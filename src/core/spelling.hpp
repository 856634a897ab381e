#pragma once

#include <span>
#include <string>
#include <string_view>

namespace shoal {

/// As in: unknown key "chain"; the nearest known key is "chains". It lists the known ones if none is near.
std::string unknown_name(std::string_view what, std::string_view name,
                         std::span<const std::string_view> known);

}  // namespace shoal
