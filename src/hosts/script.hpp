#pragma once

#include <string>
#include <string_view>
#include <vector>

// Text on its way into bash.
namespace shoal::hosts {

/// One word that bash reads as exactly this text. It is printable ASCII on one line, so that no locale and
/// no scheduler reads anything into it. Throws InputError for a NUL byte, which no argument can hold.
std::string word(std::string_view text);
/// A `word` for each, with spaces between.
std::string words(const std::vector<std::string>& texts);

/// A script that runs `setup`, and then becomes `command` unless the last command of the setup failed.
std::string command_after(std::string_view setup, const std::vector<std::string>& command);

}  // namespace shoal::hosts
