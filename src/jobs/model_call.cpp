#include "jobs/model_call.hpp"

#include <set>

#include "core/error.hpp"
#include "core/plain_number.hpp"

namespace shoal::jobs {

ResultKey ResultKey::parse(std::string_view text) {
  if (text.empty()) throw InputError("the name of a result is empty");
  const std::size_t bracket = text.rfind('[');
  // A result that is named by its path ends in a bracket too.
  if (bracket == text.npos || bracket == 0 || !text.ends_with(']')) return {std::string(text)};
  const std::string_view digits = text.substr(bracket + 1, text.size() - bracket - 2);
  const std::size_t size = plain_number<std::size_t>(digits).value_or(0);
  if (size == 0 || size > most_numbers) {
    throw InputError("\"{:.60}\": the brackets hold the length of the list, from 1 to {}", text,
                     most_numbers);
  }
  return {std::string(text.substr(0, bracket)), size};
}

std::string ResultKey::text() const {
  return size ? fmt::format("{}[{}]", name, *size) : name;
}

ResultKeys parse_result_keys(const std::vector<std::string>& texts) {
  ResultKeys keys;
  std::set<std::string> names;
  for (const std::string& text : texts) {
    if (!names.insert(keys.emplace_back(ResultKey::parse(text)).name).second)
      throw InputError("the result {:.60} is named twice", keys.back().name);
  }
  if (keys.empty()) throw InputError("name at least one result, as in [\"energy\", \"curve[20]\"]");
  if (numbers_in(keys) > ResultKey::most_numbers)
    throw InputError("they may hold at most {} numbers in all", ResultKey::most_numbers);
  return keys;
}

std::vector<std::string> texts_of(const ResultKeys& keys) {
  std::vector<std::string> texts;
  for (const ResultKey& key : keys) texts.push_back(key.text());
  return texts;
}

std::size_t numbers_in(const ResultKeys& keys) {
  std::size_t count = 0;
  for (const ResultKey& key : keys) count += key.numbers();
  return count;
}

}  // namespace shoal::jobs
