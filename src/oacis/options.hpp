#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

// Arguments as Thor reads them, which is the library behind OACIS's command line.
namespace shoal::oacis {

struct Option {
  enum class Kind {
    required,
    optional,
    flag,
    pairs,  ///< Required words of the form KEY:VALUE.
  };

  std::string_view name;
  char letter;  ///< Or 0.
  Kind kind;
  std::string_view help;
};

struct Arguments {
  bool has(std::string_view name) const { return values.contains(name); }
  /// Empty if it was not given.
  std::string operator[](std::string_view name) const { return has(name) ? values.find(name)->second : ""; }

  std::map<std::string, std::string, std::less<>> values;  ///< A flag is here if it is on.
  std::map<std::string, std::string> pairs;
  std::vector<std::string> words;  ///< What belongs to no option.
};

/// Throws InputError. It does not check that the required options are there.
Arguments parse_arguments(std::span<const std::string> words, std::span<const Option> options);

/// Thor takes a dash for an underscore.
std::string with_underscores(std::string name);

}  // namespace shoal::oacis
