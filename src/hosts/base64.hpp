#pragma once

#include <string>
#include <string_view>

// How bytes pass through bash, whose variables cannot hold a NUL.
namespace shoal::hosts {

std::string to_base64(std::string_view bytes);
/// Of whole groups of four letters.
std::string from_base64(std::string_view text);

}  // namespace shoal::hosts
