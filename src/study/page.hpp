#pragma once

#include "core/json.hpp"

namespace shoal::study {

/// The web bundle and its data in one offline file. The data has one of the shapes in web/src/data.ts.
std::string page_html(const Json& data);

}  // namespace shoal::study
