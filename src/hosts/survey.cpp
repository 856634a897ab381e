#include "hosts/survey.hpp"

#include "hosts/queue.hpp"

namespace shoal::hosts {

std::vector<HostParameter> parameters_of(const HostSpec& host) {
  return make_scheduler(host.scheduler)->parameters();
}

std::vector<Finding> check_host(const HostSpec& host) {
  try {
    return {{"login", false, make_host(host.ssh, Prompts::never)->output_of("printf %s \"$HOSTNAME\"")}};
  } catch (const Error& error) {
    return {{"login", true, error.what()}};
  }
}

}  // namespace shoal::hosts
