#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace shoal::cli {

enum ExitStatus { success = 0, failure = 1, wrong_input = 2, not_converged = 3 };

/// A command of the program. It hides CLI11, which costs each file that includes it 8 s to compile.
class Command {
 public:
  using Action = std::function<ExitStatus()>;

  /// Lets `define` add the commands, parses the arguments, runs the chosen command, and turns
  /// errors into a message and an exit status.
  static int run_program(int argc, char** argv, void (*define)(Command));

  Command subcommand(const std::string& name, const std::string& help) const;
  /// A name that starts with dashes is an option; any other is a positional argument.
  template <class T>
  void optional(const std::string& name, T& value, const std::string& help) const;
  template <class T>
  void required(const std::string& name, T& value, const std::string& help) const;
  void flag(const std::string& name, bool& value, const std::string& help) const;
  /// The action must own the values that the options fill.
  void on_run(Action action) const;

 private:
  Command(CLI::App* app, Action* chosen) : app_(app), chosen_(chosen) {}

  CLI::App* app_;
  Action* chosen_;
};

}  // namespace shoal::cli
