#pragma once

#include <functional>
#include <span>
#include <string>

#include "core/json.hpp"

namespace shoal::oacis {

/// Performs the API's route of this name, and throws what it throws.
using Api = std::function<Json(std::string_view route, Json::Object request)>;

struct WorkspaceChoice {
  std::string folder;  ///< Empty for the usual one.
  bool may_create = false;
  bool keep_environment = false;
};

/// Does what OACIS's oacis_cli does with these arguments, which do not include the program's name.
void run_cli(std::span<const std::string> arguments,
             const std::function<Api(const WorkspaceChoice&)>& connect);

}  // namespace shoal::oacis
