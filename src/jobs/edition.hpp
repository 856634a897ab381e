#pragma once

#include "hosts/host_spec.hpp"
#include "jobs/job.hpp"

namespace shoal::hosts {
class Host;
}

namespace shoal::jobs {

/// What can be seen of a program on a host without running it.
struct Edition {
  std::string version;                       ///< What its version command prints in an empty folder.
  std::map<std::string, std::string> files;  ///< A checksum of each that its command and scripts name.
  double changed_at = 0;                     ///< When the last of those changed, by our clock.
  std::size_t cores = 1;                     ///< Of the host.

  bool is_same_as(const Edition& other) const { return version == other.version && files == other.files; }
};

/// `host` is that of `spec`. Throws Error if it does not answer.
Edition inspect(hosts::Host& host, const hosts::HostSpec& spec, const Program& program);

/// The words of a shell command that may name what it reads. The targets of > are left out.
std::vector<std::string> input_words(std::string_view command);

}  // namespace shoal::jobs
