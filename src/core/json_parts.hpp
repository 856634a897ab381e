#pragma once

#include <span>

#include "core/json.hpp"

namespace shoal {

/// Adds a member at the end, in place of any that has the key.
inline void put(Json::Object& members, std::string_view key, Json value) {
  std::erase_if(members, [&](const auto& member) { return member.first == key; });
  members.emplace_back(key, std::move(value));
}

/// The object with each of these members put into it.
inline Json::Object with_members(const Json& object, const Json::Object& added) {
  Json::Object members = object.object();
  for (const auto& [key, value] : added) put(members, key, value);
  return members;
}

/// Throws InputError unless each item is text.
inline std::vector<std::string> texts_in(std::span<const Json> items) {
  std::vector<std::string> texts;
  for (const Json& item : items) texts.push_back(item.string());
  return texts;
}

}  // namespace shoal
