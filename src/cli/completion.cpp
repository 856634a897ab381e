#include <memory>
#include <utility>

#include "cli/commands.hpp"
#include "core/embedded_file.hpp"
#include "core/error.hpp"

namespace shoal::embedded {
std::span<const EmbeddedFile> completion_scripts();
}

namespace shoal::cli {
namespace {

using Choice = Command::Choice;

ExitStatus print_script(const std::string& shell) {
  for (const EmbeddedFile& script : embedded::completion_scripts()) {
    if (script.name != "shoal." + shell) continue;
    fmt::print("{}", script.content);
    return success;
  }
  throw InputError("there is no completion for \"{}\"; choose from: bash, fish, zsh", shell);
}

/// What may follow these words. Nothing stands for a value, where the shell offers files.
std::vector<Choice> choices_after(Command command, std::span<const std::string> words) {
  bool wants_value = false;
  for (const std::string& word : words) {
    if (word == "--") return {};
    // Bash hands over --key=value as three words.
    if (std::exchange(wants_value, wants_value && word == "=")) continue;
    for (const Choice& choice : command.choices()) {
      if (choice.name != word) continue;
      wants_value = choice.takes_value;
      if (!word.starts_with('-')) command = command.child(word);
    }
  }
  return wants_value ? std::vector<Choice>{} : command.choices();
}

ExitStatus print_choices(const Command& program, std::span<const std::string> words) {
  if (words.empty()) return success;
  const std::string& begun = words.back();
  for (const Choice& choice : choices_after(program, words.first(words.size() - 1))) {
    if (choice.name.starts_with(begun) && choice.name.starts_with('-') == begun.starts_with('-'))
      fmt::print("{}\t{}\n", choice.name, choice.help.substr(0, choice.help.find('\n')));
  }
  return success;
}

}  // namespace

void add_completion(Command program) {
  const Command script =
      program.subcommand("completion", "Print the script by which a shell completes commands");
  const auto shell = std::make_shared<std::string>();
  script.required("shell", *shell, "bash, fish or zsh");
  script.on_run([shell] { return print_script(*shell); });

  const Command complete = program.hidden().subcommand("complete", "What those scripts ask");
  const auto words = std::make_shared<std::vector<std::string>>();
  complete.each(
      "words", "WORD", Command::Times::any, [words](const std::string& word) { words->push_back(word); },
      "The arguments up to the cursor");
  complete.on_run([program, words] { return print_choices(program, *words); });
}

}  // namespace shoal::cli
