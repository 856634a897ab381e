#pragma once

#include "hosts/host_spec.hpp"
#include "jobs/edition.hpp"
#include "jobs/ledger.hpp"

namespace shoal::jobs {

/// Keeps one host busy, on threads of its own. It begins with the ledger's open batches, and contacts the
/// host only while there is work. Destroying it is quick, and leaves its jobs running for the next runner to
/// find.
class Runner {
 public:
  virtual ~Runner() = default;

  /// The demand has changed. It does not block, and may come from within a call to the ledger.
  virtual void wake() = 0;
  /// These jobs are to be stopped. Each stays in its batch until it is reported on. It does not block.
  virtual void withdraw(std::vector<std::string> jobs) = 0;
  /// The last `most_bytes` of a file in the working directory of a job that is out. It may block, and throws
  /// Error if the host does not answer.
  virtual std::string peek(const std::string& job, const std::string& file, std::size_t most_bytes) = 0;
  /// The program as the host has it now. It blocks and throws as `peek` does.
  virtual Edition inspect(const Program& /*program*/) { return {}; }
};

/// `scratch` is a folder of the workspace that is this host's alone, and lasts. It may not exist yet.
std::unique_ptr<Runner> make_runner(hosts::HostSpec host, Ledger& ledger,
                                    const std::filesystem::path& scratch);

/// The command as bash gets it.
std::string command_line(const Program& program, const std::vector<std::string>& arguments);

}  // namespace shoal::jobs
