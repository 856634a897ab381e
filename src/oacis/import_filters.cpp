#include <algorithm>
#include <cctype>

#include "oacis/transfer.hpp"

namespace shoal::oacis {
namespace {

/// A regular expression of Ruby's as one of POSIX's. What would mean something else there is refused.
std::string posix_pattern(std::string_view ruby) {
  const std::map<char, std::string_view> escapes{{'d', "[0-9]"}, {'D', "[^0-9]"}, {'A', "^"},
                                                 {'z', "$"},     {'w', "\\w"},    {'W', "\\W"},
                                                 {'s', "\\s"},   {'S', "\\S"},    {'b', "\\b"}};
  std::string pattern;
  bool in_brackets = false;
  for (std::size_t i = 0; i < ruby.size(); ++i) {
    if (ruby[i] != '\\' || i + 1 == ruby.size()) {
      in_brackets = ruby[i] == '[' || (in_brackets && ruby[i] != ']');
      pattern += ruby[i];
      continue;
    }
    const char letter = ruby[++i];
    if (in_brackets || (!escapes.contains(letter) && std::isalnum(static_cast<unsigned char>(letter)) != 0))
      throw InputError("POSIX's regular expressions have no such \\{} as in {:.60}", letter, ruby);
    const bool is_special = std::string_view(".[]()*+?{}|^$\\").find(letter) != std::string_view::npos;
    pattern += escapes.contains(letter) ? std::string(escapes.at(letter))
                                        : std::string(is_special ? "\\" : "") + letter;
  }
  return pattern;
}

std::string condition_for(const Json& triple) {
  const std::map<std::string_view, std::string_view> signs{{"eq", "="},   {"ne", "!="}, {"gt", ">"},
                                                           {"gte", ">="}, {"lt", "<"},  {"lte", "<="}};
  if (triple.array().size() != 3) throw InputError("a condition is not a key, a matcher and a value");
  const std::string& key = triple.array()[0].string();
  const std::string& matcher = triple.array()[1].string();
  const Json& value = triple.array()[2];
  if (signs.contains(matcher))
    return fmt::format("p.{}{}{}", key, signs.at(matcher), value.dump(Json::NonFinite::as_words));
  const bool from_start = matcher == "match" || matcher == "start_with";
  const bool to_end = matcher == "match" || matcher == "end_with";
  if (!from_start && !to_end && matcher != "include") throw InputError("\"{:.60}\" is no matcher", matcher);
  // The parentheses keep spaces at the ends.
  return fmt::format("p.{}~({}{}{})", key, from_start ? "^" : "", posix_pattern(campaign::text_of(value)),
                     to_end ? "$" : "");
}

}  // namespace

void take_filters(Transfer& transfer) {
  for (const Json& record : transfer.definitions["parameter_set_filters"]) {
    transfer.attempt("filter", record, [&](const Id& id) {
      const std::string simulator =
          transfer.executable(transfer.catalog.simulators, "simulator", id_in(record, "simulator_id")).name;
      Json::Array where;
      for (const Json& triple : record.at("conditions").array()) where.emplace_back(condition_for(triple));
      const Json saved = campaign::list_filters(transfer.workspace, Json::Object{{"simulator", simulator}});
      const Json::Array& items = saved.at("items").array();
      const auto named = [&](const std::string& name) {
        return std::ranges::find_if(items,
                                    [&](const Json& item) { return item.at("name").string() == name; });
      };
      // In OACIS a filter need not have a name of its own.
      std::string name = text_in(record, "name").value_or(id.text());
      if (named(name) != items.end() && named(name)->at("where") != Json(where)) {
        name += ' ' + id.text();
        transfer.notes.add("filter", "its name is taken, and gains its id", name);
      }
      if (named(name) != items.end()) {
        ++transfer.tallies["filter"].present;
        return;
      }
      campaign::save_filter(transfer.workspace,
                            Json::Object{{"simulator", simulator}, {"name", name}, {"where", where}});
      ++transfer.tallies["filter"].added;
    });
  }
}

}  // namespace shoal::oacis
