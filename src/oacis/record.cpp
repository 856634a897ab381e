#include "oacis/record.hpp"

#include <algorithm>
#include <cmath>

namespace shoal::oacis {
namespace {

using Type = campaign::Parameter::Type;

constexpr int most_levels = Json::max_depth - 4;
constexpr std::uint32_t last_second = 0xffff0000;  // Later ids must sort after it.

int levels_of(const Json& value) {
  int deepest = 0;
  if (value.is_array()) {
    for (const Json& item : value.array()) deepest = std::max(deepest, levels_of(item));
  } else if (value.is_object()) {
    for (const auto& [key, member] : value.object()) deepest = std::max(deepest, levels_of(member));
  } else {
    return 0;
  }
  return deepest + 1;
}

}  // namespace

const Json& field_of(const Json& record, std::string_view key) {
  static const Json null;
  const Json* value = record.find(key);
  return value ? *value : null;
}

std::optional<std::string> text_in(const Json& record, std::string_view key) {
  const Json& value = field_of(record, key);
  if (value.is_null() || value == Json("")) return std::nullopt;
  return campaign::text_of(value);
}

std::optional<double> number_in(const Json& record, std::string_view key) {
  const Json& value = field_of(record, key);
  if (value.is_null()) return std::nullopt;
  return campaign::within(key, [&] { return value.number(); });
}

Id id_in(const Json& record, std::string_view key) {
  const std::optional<std::string> text = text_in(record, key);
  return text ? campaign::within(key, [&] { return Id::parse(*text); }) : Id();
}

Id id_of(const Json& record) {
  const Id id = id_in(record, "_id");
  if (!id) throw InputError("it has no _id");
  if (id.seconds() > last_second)
    throw InputError("its id is dated to the year 2106, and leaves no room for later ones");
  return id;
}

double creation_time(const Json& record) {
  const std::optional<double> stated = number_in(record, "created_at");
  return stated && std::isfinite(*stated) ? *stated : id_of(record).seconds();
}

bool is_deleted(const Json& record) {
  return field_of(record, "to_be_destroyed") == Json(true);
}

Json::Object picked(const Json& record, const campaign::Keys& keys) {
  Json::Object members;
  for (const std::string_view key : keys) {
    if (const Json& value = field_of(record, key); !value.is_null()) members.emplace_back(key, value);
  }
  return members;
}

Json stored_value(const campaign::Parameter& parameter, const Json& value) {
  if (parameter.type == Type::object) {
    expect_shallow(value);
    return value;
  }
  if (!parameter.is_numeric()) return campaign::text_of(value);
  // OACIS once had the type Boolean.
  return parameter.cast(value.is_bool() ? Json(value.boolean() ? 1 : 0) : value);
}

void expect_shallow(const Json& value) {
  if (levels_of(value) > most_levels) throw InputError("a value is nested more than {} deep", most_levels);
}

}  // namespace shoal::oacis
