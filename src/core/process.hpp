#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/descriptor.hpp"

namespace shoal {

struct ProcessOptions {
  std::vector<std::string> command;                ///< The program is sought on the child's own PATH.
  std::filesystem::path directory;                 ///< Empty for the current one.
  std::map<std::string, std::string> environment;  ///< On top of ours.
};

/// A child in a session of its own. All processes of that session end with this object, or with this
/// program, even if it is killed outright. Only one that starts a session of its own escapes.
class Process {
 public:
  /// Throws InputError if the program cannot be run.
  explicit Process(const ProcessOptions& options);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  /// Stops the session and waits until it has gone.
  ~Process();

  /// A non-blocking pipe with the child's stdout and stderr. Read it, or the child will block.
  int output() const { return output_.get(); }
  /// Also that of its session.
  pid_t id() const { return child_; }
  /// How the child ended, as in "exited with status 1"; nothing while it runs.
  std::optional<std::string> ending() const;

  /// Has the session sent SIGTERM now and SIGKILL after two seconds. It does not wait.
  void stop() { lifeline_ = Descriptor(); }
  /// Whether `stop` has run its course, so that the destructor will not wait.
  bool gone() const;

 private:
  pid_t child_ = 0;
  pid_t guardian_ = 0;
  Descriptor output_;
  Descriptor lifeline_;
};

/// What guards a Process: a script for sh that waits for the end of its input, and then ends session $1.
extern const char* const guardian_script;

/// Whether a child may prompt at our terminal, which also brings it our Ctrl-C.
enum class Terminal { none, shared };

/// A child that nothing guards or reaps. Its three streams are sockets, so they can be shut down.
struct PipedChild {
  pid_t id;
  Descriptor input;
  Descriptor output;
  Descriptor errors;
};

/// Throws InputError if the program cannot be run.
PipedChild start_piped(const ProcessOptions& options, Terminal terminal);

/// The fields of /proc/<id>/stat, from the one after the name. None if the process has gone.
std::vector<std::string> stat_fields(pid_t process);

struct SessionUsage {
  double cpu_seconds = 0;  ///< With that of children that have ended.
  std::size_t resident_bytes = 0;
};

/// The sums over the processes of each session on this machine. It reads all of /proc, which may be slow.
std::map<pid_t, SessionUsage> usage_by_session();

/// Our PATH behind the folder of this program, so that a child who runs `shoal` gets this very one.
std::string path_with_own_folder();

/// Lifts the limit on open files, often 1024, as far as the system lets us.
void raise_open_file_limit();

}  // namespace shoal
