#pragma once

#include "cli/command.hpp"
#include "sites/site.hpp"

namespace shoal::cli {

/// Adds the server's command and the options that say where it runs. Once the arguments are parsed, the
/// returned function gives them, or throws InputError.
std::function<sites::SiteOptions()> add_site_flags(const Command& command);

/// Throws InputError, naming the option, unless the value is absent or from `least` to `most`.
std::optional<std::size_t> count(std::string_view option, std::optional<std::int64_t> value, std::size_t most,
                                 std::size_t least = 1);

}  // namespace shoal::cli
