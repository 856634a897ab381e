#pragma once

#include <filesystem>
#include <map>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"

namespace shoal::fuzz {

/// Gives any bytes to a parser. Whatever it throws is a fault. It touches no file outside `folder()`, starts
/// no process and opens no connection.
using Target = void (*)(std::string_view input);
using Targets = std::map<std::string, Target>;

Targets wire_targets();
Targets job_targets();
Targets file_targets();
Targets campaign_targets();
const Targets& targets();

/// The inputs that seeds.toml and finds.toml hold for each target.
std::map<std::string, std::vector<std::string>> kept_inputs();

/// It lasts as long as this process.
const std::filesystem::path& folder();
/// Writes a file there.
std::filesystem::path saved(const std::string& name, std::string_view content);

/// Throws, and names the caller's line, if a property does not hold.
void expect(bool holds, std::source_location place = std::source_location::current());

/// Runs `work`, which may refuse with this error and no other.
template <class Refusal = InputError>
bool accepts(auto work) {
  try {
    work();
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

/// Removes the first line, and returns it.
std::string_view take_line(std::string_view& text);

}  // namespace shoal::fuzz
