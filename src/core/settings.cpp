#include "core/settings.hpp"

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/json_file.hpp"
#include "core/spelling.hpp"
#include "core/text.hpp"

namespace shoal {

/// A table of a TOML document, or else an object of a JSON one.
struct Settings::Node {
  std::shared_ptr<const void> document;
  const toml::table* table = nullptr;
  const Json* object = nullptr;
  std::filesystem::path file;
  std::filesystem::path folder;  // Where relative paths start.
  std::string keys;              // That lead here, joined by dots; JSON values know no lines.

  /// The key as the file spells it: exactly, or else with capitals. The keys of shoal are in lower case.
  std::string spelling_of(std::string_view key) const {
    if (table ? table->contains(key) : object->find(key) != nullptr) return std::string(key);
    const auto among = [&](const auto& members) {
      for (const auto& member : members) {
        if (const std::string_view name = member.first; name.size() == key.size() && lower_case(name) == key)
          return std::string(name);
      }
      return std::string(key);
    };
    return table ? among(*table) : among(object->object());
  }
  const toml::node* toml_at(std::string_view key) const { return table->get(spelling_of(key)); }
  const Json* json_at(std::string_view key) const { return object->find(spelling_of(key)); }

  Settings inner(const toml::table* inner_table, const Json* inner_object, const std::string& key) const {
    return Settings(std::make_shared<const Node>(
        Node{document, inner_table, inner_object, file, folder, keys.empty() ? key : keys + '.' + key}));
  }
};

namespace {

constexpr std::size_t max_file_bytes = 64 << 20;

[[noreturn]] void refuse_as_deep(const std::filesystem::path& file, std::size_t line) {
  throw InputError("{}:{}: TOML is nested more than {} deep", file.string(), line, Json::max_depth);
}

/// toml++ limits the nesting of brackets, but a.b.c and so on can fill its stack.
void check_dotted_keys(const std::filesystem::path& file, std::string_view text) {
  constexpr int most_dots = 1000;  // Far past the limit, since this takes the dots in strings too.
  int dots = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\n' || text[at] == ',') dots = 0;
    if (text[at] == '.' && ++dots > most_dots)
      refuse_as_deep(file, 1 + std::ranges::count(text.substr(0, at), '\n'));
  }
}

/// Any value may travel as JSON.
void check_depth(const std::filesystem::path& file, const toml::node& node, int depth) {
  if (node.is_value()) return;
  if (depth > Json::max_depth) refuse_as_deep(file, node.source().begin.line);
  if (const auto* table = node.as_table()) {
    for (const auto& [key, member] : *table) check_depth(file, member, depth + 1);
  } else {
    for (const toml::node& item : *node.as_array()) check_depth(file, item, depth + 1);
  }
}

Json to_json(const toml::node& node) {
  if (const auto* table = node.as_table()) {
    Json::Object members;
    for (const auto& [key, member] : *table) members.emplace_back(key.str(), to_json(member));
    return members;
  }
  if (const auto* array = node.as_array()) {
    Json::Array items;
    for (const toml::node& item : *array) items.push_back(to_json(item));
    return items;
  }
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return whole->get();
  if (const auto* real = node.as_floating_point()) return real->get();
  if (const auto* flag = node.as_boolean()) return flag->get();
  std::ostringstream moment;
  node.visit([&](const auto& value) {
    if constexpr (toml::is_date_time<decltype(value)> || toml::is_date<decltype(value)> ||
                  toml::is_time<decltype(value)>)
      moment << *value;
  });
  return moment.str();
}

double finite_number(const Json& value) {
  if (!std::isfinite(value.number())) throw InputError("expected a finite number");
  return value.number();
}

std::shared_ptr<const toml::table> parse_toml(const std::filesystem::path& file,
                                              const std::string& text) try {
  return std::make_shared<const toml::table>(toml::parse(text));
} catch (const toml::parse_error& error) {
  const auto says = [&](std::string_view part) {
    return error.description().find(part) != std::string_view::npos;
  };
  const char* const advice = text.substr(0, 4).find('\0') != std::string::npos || says("utf-8")
                                 ? "; save the file as UTF-8 text"
                             : says("saw ','") ? "; a number takes a decimal point, and a list takes [ ]"
                             : says("escape sequence") ? "; put text that has backslashes in 'single quotes'"
                                                       : "";
  throw InputError("{}:{}: {}{}", file.string(), error.source().begin.line, error.description(), advice);
}

std::shared_ptr<const Json> parse_json(const std::filesystem::path& file, const std::string& text) {
  auto document = std::make_shared<const Json>(parse_json_file(file.string(), text));
  if (!document->is_object()) throw InputError("{} must hold one JSON object", file.string());
  return document;
}

}  // namespace

Settings Settings::load(const std::filesystem::path& file) {
  const std::string text = read_file(file, max_file_bytes);
  const auto node = std::make_shared<Node>(Node{.file = file, .folder = file.parent_path()});
  if (lower_case(file.extension().string()) == ".json") {
    const auto document = parse_json(file, text);
    node->document = document;
    node->object = document.get();
  } else {
    check_dotted_keys(file, text);
    const auto document = parse_toml(file, text);
    check_depth(file, *document, 1);
    node->document = document;
    node->table = document.get();
  }
  const Settings root(node);
  if (root.has("folder")) node->folder /= root.text("folder");
  return root;
}

void Settings::allow_only(const std::vector<std::string_view>& known) const {
  for (const std::string& key : keys()) {
    if (std::ranges::find(known, key) != known.end()) continue;
    const std::string lowered = lower_case(key);
    if (std::ranges::find(known, lowered) == known.end())
      throw InputError("{}: {}", where(key), unknown_name("key", key, known));
    if (node_->spelling_of(lowered) != key) fail(key, "is given twice, in two letter cases");
  }
}

bool Settings::has(std::string_view key) const {
  if (node_->table) return node_->toml_at(key) != nullptr;
  const Json* value = node_->json_at(key);
  return value && !value->is_null();
}

std::vector<std::string> Settings::keys() const {
  std::vector<std::string> names;
  if (node_->object) {
    std::set<std::string_view> seen;
    for (const auto& [key, member] : node_->object->object()) {
      if (!seen.insert(key).second) fail(key, "is given twice");
      if (!member.is_null()) names.push_back(key);
    }
    return names;
  }
  for (const auto& [key, member] : *node_->table) names.emplace_back(key.str());
  std::ranges::stable_sort(names, std::less<>{}, [this](const std::string& name) {
    return node_->table->get(name)->source().begin;
  });
  return names;
}

template <class Convert>
auto Settings::read(std::string_view key, Convert convert) const {
  if (!has(key)) throw InputError("{}: the key \"{}\" is missing", where(), key);
  try {
    return convert(node_->table ? to_json(*node_->toml_at(key)) : *node_->json_at(key));
  } catch (const InputError& error) {
    fail(key, error.what());
  }
}

Json Settings::value(std::string_view key) const {
  return read(key, [](Json value) { return value; });
}

double Settings::number(std::string_view key) const {
  return read(key, finite_number);
}

double Settings::positive(std::string_view key) const {
  const double value = number(key);
  if (value <= 0) fail(key, fmt::format("must be above 0, not {}", value));
  return value;
}

std::size_t Settings::count(std::string_view key, std::size_t least, std::size_t most) const {
  const std::int64_t value = read(key, [](const Json& json) { return json.integer(); });
  if (std::cmp_less(value, least) || std::cmp_greater(value, most)) {
    fail(key, fmt::format("must be from {} to {}, not {}", least, most, value));
  }
  return static_cast<std::size_t>(value);
}

std::string Settings::text(std::string_view key) const {
  return read(key, [](const Json& json) { return json.string(); });
}

std::string Settings::choice(std::string_view key, Names choices) const {
  std::string chosen = lower_case(text(key));
  if (std::ranges::find(choices, chosen) == choices.end()) {
    fail(key, fmt::format("must be \"{}\", not \"{}\"", fmt::join(choices.begin(), choices.end(), "\" or \""),
                          text(key)));
  }
  return chosen;
}

std::vector<double> Settings::numbers(std::string_view key) const {
  return read(key, [](const Json& json) {
    std::vector<double> values;
    for (const Json& item : json.array()) values.push_back(finite_number(item));
    return values;
  });
}

std::pair<double, double> Settings::pair(std::string_view key) const {
  const std::vector<double> values = numbers(key);
  if (values.size() != 2) fail(key, fmt::format("needs 2 numbers, not {}", values.size()));
  return {values[0], values[1]};
}

std::pair<double, double> Settings::interval(std::string_view key) const {
  const auto ends = pair(key);
  if (ends.first >= ends.second) fail(key, "the first number must be below the second");
  return ends;
}

std::vector<std::string> Settings::texts(std::string_view key) const {
  return read(key, [](const Json& json) {
    std::vector<std::string> values;
    for (const Json& item : json.array()) values.push_back(item.string());
    return values;
  });
}

std::filesystem::path Settings::file(std::string_view key) const {
  std::filesystem::path path = node_->folder / text(key);
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) {
    fail(key, fmt::format("there is no file {}", path.string()));
  }
  return path;
}

Settings Settings::table(std::string_view key) const {
  if (!has(key)) throw InputError("{}: the table [{}] is missing", where(), key);
  if (node_->object) {
    const Json& object = *node_->json_at(key);
    if (!object.is_object()) fail(key, "must be an object: { ... }");
    return node_->inner(nullptr, &object, std::string(key));
  }
  const auto* table = node_->toml_at(key)->as_table();
  if (!table) fail(key, fmt::format("must be a table: [{0}], or {0} = {{ ... }}", key));
  return node_->inner(table, nullptr, std::string(key));
}

std::vector<Settings> Settings::tables(std::string_view key) const {
  if (!has(key)) return {};
  std::vector<Settings> result;
  if (node_->object) {
    const Json& list = *node_->json_at(key);
    if (!list.is_array() || !std::ranges::all_of(list.array(), &Json::is_object))
      fail(key, "must be a list of objects: [{ ... }, { ... }]");
    for (const Json& item : list.array())
      result.push_back(node_->inner(nullptr, &item, fmt::format("{}[{}]", key, result.size())));
    return result;
  }
  const auto* array = node_->toml_at(key)->as_array();
  if (!array || !array->is_array_of_tables()) fail(key, fmt::format("write each one as [[{}]]", key));
  for (const toml::node& item : *array)
    result.push_back(node_->inner(item.as_table(), nullptr, std::string(key)));
  return result;
}

std::string Settings::where(std::string_view key) const {
  if (node_->object) return node_->file.string() + (node_->keys.empty() ? "" : ": " + node_->keys);
  const toml::node* node = has(key) ? node_->toml_at(key) : node_->table;
  if (node == node_->document.get()) return node_->file.string();
  return fmt::format("{}:{}", node_->file.string(), node->source().begin.line);
}

void Settings::fail(std::string_view key, std::string_view message) const {
  if (key.empty()) throw InputError("{}: {}", where(), message);
  throw InputError("{}: {}: {}", where(key), key, message);
}

}  // namespace shoal
