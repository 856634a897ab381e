#pragma once

#include <span>

#include "cli/form.hpp"

namespace shoal::cli {

/// How the commands for simulators, analyzers, hosts and groups differ.
struct DefinitionKind {
  std::string noun;
  std::string help;
  std::vector<std::string> columns;  ///< Of its list.
  void (*add_fields)(const Form&);
  std::string_view example;  ///< A file to start from.
};

std::span<const DefinitionKind> definition_kinds();

}  // namespace shoal::cli
