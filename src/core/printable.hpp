#pragma once

#include <string>
#include <string_view>

namespace shoal {

/// The text with every control character but line feeds and tabs spelled as JSON does, such as \u001b, so
/// that a terminal shows it and does not obey it.
std::string printable(std::string_view text);

/// The same, but line feeds and tabs are spelled too.
std::string printable_line(std::string_view text);

}  // namespace shoal
