#pragma once

#include <mutex>

#include "hosts/host.hpp"
#include "hosts/host_spec.hpp"
#include "jobs/holding.hpp"

namespace shoal::jobs {

/// The files of one workspace on one host: its batches, the directories of its jobs, and the scripts that
/// work on them. Every member is thread-safe, and throws Error if it cannot do its work.
class Depot {
 public:
  /// What the host said on first contact.
  struct Greeting {
    std::string base;  ///< Where jobs work. Empty if they do in the result tree.
    std::string home;  ///< Of the scripts and the batches.
    std::string path;  ///< That of a login shell.
    std::size_t cores = 1;
  };

  Depot(hosts::HostSpec spec, const std::filesystem::path& scratch);

  const hosts::HostSpec& spec() const { return spec_; }
  hosts::Host& host();
  /// Makes the folders and installs the scripts, unless that was done since the last failure.
  Greeting greet();
  /// Ends every call in progress, and fails all later ones.
  void hang_up();

  /// The start of a script that may use lane.sh and depot.sh.
  std::string preamble();
  /// The output of such a script.
  std::string ask(const std::string& script, std::chrono::seconds patience = hosts::Host::usual_patience);

  /// Puts batches and their jobs' directories on the host, where nothing runs them yet. `settings` has more
  /// variables for each. Returns the faults of jobs that failed on this side, which are left out.
  std::map<std::string, std::string> deliver(std::span<const std::shared_ptr<const Batch>> batches,
                                             std::span<const std::string> settings,
                                             const std::function<bool(const std::string& job)>& is_unwanted);
  /// Puts a ticket into the queue of this machine's lanes, and starts none.
  void enqueue(const std::string& ticket);
  /// Erases batches with their tickets, and then runs the script, if there is one.
  void forget(const std::vector<std::string>& batches, const std::string& script);
  /// What each batch's journal holds beyond what has been read.
  std::vector<std::string> journals(std::span<Holding* const> holdings);
  /// Makes the directories of the jobs that `ran` durable in the result tree, and leaves nothing of them or
  /// of the `others` on the host.
  void bring_home(std::span<const Job* const> ran, std::span<const Job* const> others);
  std::string tail(const std::string& directory, const std::string& file, std::size_t most_bytes);

  bool is_in_place() const { return spec_.work_dir.empty(); }

 private:
  /// A folder in the scratch that is gone with this object.
  class Dock;

  void write_batch(const std::filesystem::path& folder, const Batch& batch, const std::string& settings,
                   const std::map<std::string, std::string>& faults);
  void fetch(std::vector<const Job*> jobs);

  const hosts::HostSpec spec_;
  const std::filesystem::path scratch_;

  std::mutex host_mutex_;
  std::unique_ptr<hosts::Host> host_;
  bool hung_up_ = false;

  std::mutex greeting_mutex_;
  std::optional<Greeting> greeting_;
  bool has_tidied_ = false;
};

/// The seal in a line "over|sealed <batch> <job>...".
Seal seal_in(std::span<const std::string_view> words);

}  // namespace shoal::jobs
