#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "hosts/host_spec.hpp"
#include "hosts/parameters.hpp"

// What can be known of a host before any job goes there.
namespace shoal::hosts {

/// "none" first, then "slurm", "pbs", "torque", "gridengine" and "xsub".
std::span<const std::string_view> scheduler_names();

/// The parameters that the host's scheduler takes. It contacts the host only to ask `xsub -t`, and then
/// throws Error if it gets no answer.
std::vector<HostParameter> parameters_of(const HostSpec& host);

/// What the host's scheduler prints of the user's jobs, or else the user's processes. Throws Error.
std::string queue_text(const HostSpec& host);

struct Finding {
  std::string subject;  ///< Such as "login", "tar" or "scheduler".
  bool is_fault = false;
  std::string message;  ///< Of a fault, it says what to do.
};

/// Tries all that jobs will need, in order, as far as it gets.
std::vector<Finding> check_host(const HostSpec& host);

}  // namespace shoal::hosts
