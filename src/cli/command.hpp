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
  /// The same command, but the help lists what is added through it under this heading.
  Command under(const char* heading) const;
  /// The same, but the help leaves it out.
  Command hidden() const { return under(""); }
  /// Ends the help with this text.
  void footer(const std::string& text) const;
  /// A name with dashes is an option, as "--out DIR" with the help's word for its value; else an argument.
  template <class T>
  void optional(const std::string& name, T& value, const std::string& help) const;
  template <class T>
  void required(const std::string& name, T& value, const std::string& help) const;
  void flag(const std::string& name, bool& value, const std::string& help) const;
  enum class Times { optional, once, any };
  /// Hands each value over as it was typed. The help shows `placeholder` for it.
  void each(const std::string& name, const std::string& placeholder, Times times,
            std::function<void(const std::string&)> take, const std::string& help) const;
  void flag(const std::string& name, std::function<void()> take, const std::string& help) const;
  /// The action must own the values that the options fill.
  void on_run(Action action) const;

  struct Choice {
    std::string name;
    std::string help;
    bool takes_value = false;
  };
  /// The subcommands and options that the help shows.
  std::vector<Choice> choices() const;
  Command child(const std::string& name) const;

 private:
  Command(CLI::App* app, Action* chosen) : app_(app), chosen_(chosen) {}

  template <class Entry>
  Entry* placed(Entry* entry) const;

  CLI::App* app_;
  Action* chosen_;
  const char* heading_ = nullptr;
};

}  // namespace shoal::cli
