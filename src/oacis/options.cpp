#include "oacis/options.hpp"

#include <algorithm>
#include <cctype>
#include <deque>
#include <optional>

#include "core/error.hpp"
#include "core/spelling.hpp"
#include "core/text.hpp"

namespace shoal::oacis {
namespace {

using Kind = Option::Kind;

bool is_letter(char letter) {
  return std::isalpha(static_cast<unsigned char>(letter)) != 0;
}

/// A negative number is none, and neither is text with a space before any equals sign.
bool is_switch(std::string_view word) {
  if (word.size() < 2 || word[0] != '-' || word.substr(0, word.find('=')).find(' ') != word.npos)
    return false;
  return word[1] == '-' || is_letter(word[1]);
}

std::optional<bool> truth_in(std::string_view word) {
  const std::string lowered = lower_case(word);
  if (lowered == "true" || lowered == "t") return true;
  if (lowered == "false" || lowered == "f") return false;
  return std::nullopt;
}

class Parser {
 public:
  Parser(std::span<const std::string> words, std::span<const Option> options)
      : rest_(words.begin(), words.end()), options_(options) {}

  Arguments parse() && {
    while (!rest_.empty()) {
      const std::string word = next();
      if (word == "--") {
        while (!rest_.empty()) given_.words.push_back(next());
      } else if (is_switch(word)) {
        word[1] == '-' ? read_long(word) : read_short(word);
      } else {
        given_.words.push_back(word);
      }
    }
    return std::move(given_);
  }

 private:
  std::string next() {
    std::string word = std::move(rest_.front());
    rest_.pop_front();
    return word;
  }

  void read_long(const std::string& word) {
    const std::size_t equals = word.find('=');
    const std::string name = with_underscores(word.substr(0, equals).substr(2));
    for (const Option& option : options_) {
      if (option.name == name)
        return read_value(option,
                          equals == word.npos ? std::nullopt : std::optional(word.substr(equals + 1)));
      if (name != fmt::format("no_{}", option.name) && name != fmt::format("skip_{}", option.name)) continue;
      given_.values.erase(std::string(option.name));
      return;
    }
    std::vector<std::string_view> names;
    for (const Option& option : options_) names.push_back(option.name);
    throw InputError("{}", unknown_name("option", name, names));
  }

  /// As in -o, -o=FILE, -n5 or -yo.
  void read_short(const std::string& word) {
    const auto option = std::ranges::find(options_, word[1], &Option::letter);
    if (option == options_.end()) throw InputError("this command has no option -{}", word[1]);
    if (word.size() == 2) return read_value(*option, std::nullopt);
    if (!is_letter(word[2])) return read_value(*option, word.substr(word[2] == '=' ? 3 : 2));
    rest_.push_front('-' + word.substr(2));
    read_value(*option, std::nullopt);
  }

  void read_value(const Option& option, std::optional<std::string> attached) {
    const std::string name(option.name);
    if (option.kind == Kind::flag) {
      if (!attached && !rest_.empty() && truth_in(rest_.front())) attached = next();
      // In OACIS --first_run_only takes any text, which all means yes.
      const std::optional<bool> is_on = attached && name != "first_run_only" ? truth_in(*attached) : true;
      if (!is_on) throw InputError("--{} is true or false, not \"{:.60}\"", name, *attached);
      given_.values.erase(name);
      if (*is_on) given_.values[name];
      return;
    }
    if (!attached && (rest_.empty() || is_switch(rest_.front())))
      throw InputError("--{} needs a value", name);
    given_.values[name] = attached ? *attached : next();
    if (option.kind != Kind::pairs) return;
    add_pair(given_.values[name]);
    while (!rest_.empty() && !is_switch(rest_.front())) add_pair(next());
  }

  void add_pair(const std::string& word) {
    const std::size_t colon = word.find(':');
    if (colon == word.npos) throw InputError("\"{:.60}\" is not of the form KEY:VALUE", word);
    if (!given_.pairs.emplace(word.substr(0, colon), word.substr(colon + 1)).second)
      throw InputError("the query has {:.60} twice", word.substr(0, colon));
  }

  std::deque<std::string> rest_;
  std::span<const Option> options_;
  Arguments given_;
};

}  // namespace

std::string with_underscores(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name;
}

Arguments parse_arguments(std::span<const std::string> words, std::span<const Option> options) {
  return Parser(words, options).parse();
}

}  // namespace shoal::oacis
