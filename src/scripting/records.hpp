#pragma once

#include <cstdint>

#include "campaign/workspace.hpp"

// Records as the API shows them, with the fields that OACIS's scripts read added.
namespace shoal::scripting {

/// The definitions come first, in the order of campaign::Definition.
enum class Kind : std::uint8_t { simulators, analyzers, hosts, groups, sets, runs, analyses };

/// From the request's "kind".
Kind kind_in(const campaign::Fields& request);
/// A definition may also be given by its name. Throws NotFound.
Json load_record(const campaign::View& view, Kind kind, const std::string& id,
                 const std::string& simulator = {});

}  // namespace shoal::scripting
