#include "scripting/columns.hpp"

#include <algorithm>
#include <limits>

namespace shoal::scripting {
namespace {

bool fits_a_double(std::int64_t number) {
  constexpr std::int64_t largest = std::int64_t{1} << std::numeric_limits<double>::digits;
  return number >= -largest && number <= largest;
}

}  // namespace

void Columns::Column::add(const Json& value) {
  if (list.empty()) {
    if (value.is_integer() && reals.empty()) return integers.push_back(value.integer());
    const bool is_real = value.is_integer() ? fits_a_double(value.integer()) : value.is_number();
    if ((is_real || value.is_null()) && become_reals()) {
      if (!is_real) missing.push_back(reals.size());
      return reals.push_back(is_real ? value.number() : std::numeric_limits<double>::quiet_NaN());
    }
    become_list();
  }
  list.append(list.size() > 1 ? "," : "").append(value.dump(Json::NonFinite::as_words));
}

bool Columns::Column::become_reals() {
  if (!std::ranges::all_of(integers, fits_a_double)) return false;
  for (const std::int64_t number : std::exchange(integers, {})) reals.push_back(static_cast<double>(number));
  return true;
}

void Columns::Column::become_list() {
  Json::Array values(integers.begin(), integers.end());
  values.insert(values.end(), reals.begin(), reals.end());
  for (const std::size_t row : missing) values[row] = Json();
  list = Json(std::move(values)).dump(Json::NonFinite::as_words);
  list.pop_back();
}

// The table has each row on a line of its own, with all keys and in the same order.
void Columns::add(std::string_view piece) {
  std::string_view rest = unfinished_.append(piece);
  for (std::size_t end = rest.find('\n'); end != rest.npos; end = rest.find('\n')) {
    const std::string_view line = rest.substr(0, end);
    rest.remove_prefix(end + 1);
    if (!line.starts_with('{')) continue;
    const Json row = Json::parse(line.substr(0, line.rfind('}') + 1));
    for (std::size_t i = 0; i < row.object().size(); ++i) {
      const auto& [name, value] = row.object()[i];
      if (i == columns_.size()) columns_.push_back({name});
      columns_[i].add(value);
    }
  }
  unfinished_.erase(0, unfinished_.size() - rest.size());
}

Message Columns::finish() && {
  Json::Array listed;
  std::string bytes;
  for (Column& column : columns_) {
    const auto append = [&](const char* type, std::string_view data) {
      listed.emplace_back(Json::Object{{"name", column.name}, {"type", type}, {"size", data.size()}});
      bytes += data;
    };
    if (!column.list.empty()) {
      append("json", column.list += ']');
    } else if (!column.reals.empty()) {
      append("float64", bytes_of(column.reals));
    } else {
      append("int64", bytes_of(column.integers));
    }
  }
  return {std::move(listed), std::move(bytes)};
}

}  // namespace shoal::scripting
