#pragma once

#include <string>
#include <string_view>

#include "core/json.hpp"

namespace shoal {

/// JSON that a person typed, which may have a byte order mark, comments, and a comma after a last item.
/// The message of its InputError starts with "name:line: ".
Json parse_json_file(const std::string& name, std::string_view text);

}  // namespace shoal
