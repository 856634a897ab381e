#include "jobs/command_line.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "hosts/script.hpp"
#include "jobs/runner.hpp"

namespace shoal::jobs {
namespace {

bool is_plain(std::string_view argument) {
  return !argument.empty() && std::ranges::all_of(argument, [](char letter) {
    return (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
           (letter >= 'A' && letter <= 'Z') ||
           std::string_view("+-./:_,").find(letter) != std::string_view::npos;
  });
}

}  // namespace

std::string argument_text(const std::vector<std::string>& arguments) {
  std::string text;
  for (const std::string& argument : arguments)
    text += ' ' + (is_plain(argument) ? argument : hosts::word(argument));
  return text;
}

std::string lone_program(std::string_view command) {
  const std::string_view first = command.substr(0, command.find_first_of(" \t"));
  const bool is_lone = command.find_first_of(";&|()`\n") == command.npos && first != "time" &&
                       first.find_first_of("=<>#") == first.npos && !first.starts_with('-');
  return is_lone ? std::string(first) : "";
}

std::string command_line(const Program& program, const std::vector<std::string>& arguments) {
  // After a line break or a semicolon, the arguments would be a command of their own. "\;" is find's.
  std::string_view command = trimmed(program.command);
  if (command.ends_with(';') && !command.ends_with("\\;")) command.remove_suffix(1);
  return std::string(command) + argument_text(arguments);
}

}  // namespace shoal::jobs
