#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "core/error.hpp"
#include "core/process.hpp"

namespace shoal::hosts {

/// No answer came from a host or its scheduler, so what was asked of it may or may not have happened.
class Unreachable : public Error {
 public:
  using Error::Error;
};

/// How a script ended. Its output is text: NUL bytes are dropped.
struct Outcome {
  int status = 0;
  std::string output;
  std::string errors;

  /// What it said of its failure, or else its status.
  std::string complaint() const;
};

/// A script's standard input and output as bytes, of any amount. Either may be left out. Neither may call
/// the shell or its host, and what they throw comes out of the call.
struct Streams {
  std::function<std::string()> input;  ///< The next piece; empty at the end.
  /// It takes the place of Outcome::output. It runs on another thread, and other calls wait meanwhile.
  std::function<void(std::string_view)> output;
};

/// One bash that runs any number of scripts, side by side. Over SSH that makes one login for all of them.
/// Every member is thread-safe.
class Shell {
 public:
  /// `bash` must start a bash that reads its standard input, here or elsewhere. Returns at once.
  /// With `login_patience`, a bash that has not answered by then is given up.
  Shell(const ProcessOptions& bash, Terminal terminal,
        std::optional<std::chrono::seconds> login_patience = {});
  ~Shell();

  /// Waits for the script's end. Throws Unreachable if the shell ends first, or `patience` does. The time
  /// that logging in takes does not count, and `patience` begins anew with each piece of a stream.
  Outcome run(std::string_view script, std::chrono::seconds patience, const Streams& streams = {});
  /// Names the script that runs last: at `close`, or when this program ends, even if it is killed outright.
  /// It does not run if the connection breaks.
  void leave_will(std::string_view script);
  /// Returns the will's outcome, unless that is unknown after `patience`. Scripts in progress end first.
  std::optional<Outcome> close(std::chrono::seconds patience);

  bool ended() const;
  bool has_answered() const;
  /// The last few kilobytes that were printed as errors outside any script, such as those of ssh.
  std::string own_errors() const;

 private:
  struct Call {
    Outcome outcome;
    bool done = false;
    const Streams* streams = nullptr;
    std::size_t pieces = 0;
    std::exception_ptr failure;
  };

  void await_login(std::unique_lock<std::mutex>& lock);
  void feed(std::size_t number, const Streams& streams);
  void send(std::string_view text);
  void listen();
  void on_line(std::string_view line);

  const std::string tag_;
  const PipedChild child_;
  const std::optional<std::chrono::seconds> login_patience_;
  std::mutex sending_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::size_t, Call> calls_{{0, {}}};  // The will is number 0.
  std::size_t last_call_ = 0;
  bool greeted_ = false;
  bool ended_ = false;
  std::string own_errors_;

  std::thread listener_;
};

}  // namespace shoal::hosts
