#pragma once

#include <cstdint>

#include "campaign/job_views.hpp"

// Records as the API shows them, with the fields that OACIS's scripts read added.
namespace shoal::scripting {

/// The definitions come first, in the order of campaign::Definition.
enum class Kind : std::uint8_t { simulators, analyzers, hosts, groups, sets, runs, analyses };

/// From the request's "kind".
Kind kind_in(const campaign::Fields& request);

class RecordReader {
 public:
  RecordReader(const campaign::View& view, Kind kind) : view_(view), kind_(kind), jobs_(view) {}

  /// A definition may also be given by its name. Throws NotFound.
  Json load(const std::string& id, const std::string& simulator = {});

 private:
  const campaign::View& view_;
  Kind kind_;
  campaign::JobDescriber jobs_;
};

}  // namespace shoal::scripting
