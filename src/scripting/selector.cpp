#include "scripting/selector.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "campaign/fields.hpp"
#include "campaign/id.hpp"
#include "core/text.hpp"

namespace shoal::scripting {
namespace {

constexpr std::array<std::string_view, 6> links{"simulator",  "parameter_set", "analyzer",
                                                "analyzable", "submitted_to",  "host_group"};

bool is_link(std::string_view field) {
  return std::ranges::count(links, field) > 0;
}

int rank_of(const Json& value) {
  if (value.is_null()) return 0;
  if (value.is_number()) return std::isnan(value.number()) ? 1 : 2;
  if (value.is_string()) return 3;
  if (value.is_object()) return 4;
  return value.is_array() ? 5 : 6;
}

/// It holds every integer of 64 bits exactly.
long double exact(const Json& number) {
  return number.is_integer() ? static_cast<long double>(number.integer()) : number.number();
}

bool precedes(const Json& one, const Json& other) {
  return compare(one, other) < 0;
}

bool names_relations(const Json& wanted) {
  return wanted.is_object() && !wanted.object().empty() && wanted.object().front().first.starts_with('$');
}

/// A key may hold dots itself, but what is nested goes first.
const Json* find_in(const Json& whole, std::span<const std::string> keys) {
  if (keys.empty()) return &whole;
  if (whole.is_array()) {
    const std::int64_t index = campaign::integer_in(keys.front()).value_or(-1);
    return index >= 0 && index < std::ssize(whole.array()) ? find_in(whole.array()[index], keys.subspan(1))
                                                           : nullptr;
  }
  std::string key;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Json* part = whole.find(key.append(i > 0 ? "." : "").append(keys[i]));
    if (const Json* found = part ? find_in(*part, keys.subspan(i + 1)) : nullptr) return found;
  }
  return nullptr;
}

}  // namespace

FieldPath::FieldPath(std::string_view dotted) {
  for (const std::string_view key : split(dotted, '.')) keys_.emplace_back(key);
  if (keys_.empty()) throw InputError("the name of a field is empty");
  if (keys_.front() == "_id") keys_.front() = "id";
  if (is_link(keys_.front())) keys_.front() += "_id";
}

Json FieldPath::in(const FieldReader& record) const {
  Json whole = record(keys_.front());
  if (keys_.size() == 1) return whole;
  const Json* part = find_in(whole, std::span(keys_).subspan(1));
  return part ? *part : Json();
}

std::weak_ordering compare(const Json& one, const Json& other) {
  if (const auto order = rank_of(one) <=> rank_of(other); order != 0) return order;
  if (one.is_number()) {
    if (exact(one) < exact(other)) return std::weak_ordering::less;
    return exact(one) > exact(other) ? std::weak_ordering::greater : std::weak_ordering::equivalent;
  }
  if (one.is_string()) return one.string() <=> other.string();
  if (one.is_array()) {
    return std::lexicographical_compare_three_way(one.array().begin(), one.array().end(),
                                                  other.array().begin(), other.array().end(), compare);
  }
  if (one.is_object()) {
    return std::lexicographical_compare_three_way(
        one.object().begin(), one.object().end(), other.object().begin(), other.object().end(),
        [](const auto& a, const auto& b) -> std::weak_ordering {
          return a.first != b.first ? a.first <=> b.first : compare(a.second, b.second);
        });
  }
  return one.is_bool() ? one.boolean() <=> other.boolean() : std::weak_ordering::equivalent;
}

Selector::Selector(std::span<const Json> conditions) {
  for (const Json& condition : conditions) {
    for (const auto& [field, wanted] : condition.object()) {
      if (field == "$or") {
        auto& choices = alternatives_.emplace_back();
        for (const Json& choice : wanted.array())
          choices.emplace_back(choice.is_array() ? std::span(choice.array()) : std::span(&choice, 1));
      } else if (names_relations(wanted)) {
        for (const auto& [sign, operand] : wanted.object()) add_test(field, sign, operand);
      } else {
        add_test(field, "$eq", wanted);
      }
    }
  }
}

void Selector::add_test(const std::string& field, std::string_view sign, const Json& operand) {
  using enum Relation;
  constexpr std::array<std::string_view, 9> signs{"$eq", "$ne",  "$in", "$nin", "$exists",
                                                  "$gt", "$gte", "$lt", "$lte"};
  constexpr std::array relations{among, not_among, among, not_among, exists, above, at_least, below, at_most};
  campaign::within(fmt::format("the condition on {:.60}", field), [&] {
    const Relation relation = relations.at(campaign::place_among("operator", sign, signs));
    const bool is_list = sign.ends_with("in") && operand.is_array();
    Test test{FieldPath(field), relation, is_list ? operand.array() : Json::Array{operand}};
    if (relation == exists) operand.boolean();
    for (const Json& each : test.operands) {
      if (is_link(field) && each.is_string()) campaign::Id::parse(each.string());  // A name would match none.
    }
    std::ranges::sort(test.operands, precedes);
    tests_.push_back(std::move(test));
  });
}

bool Selector::Test::holds_for(const Json& value) const {
  using enum Relation;
  if (relation == exists) return value.is_null() != operands.front().boolean();
  if (relation == among || relation == not_among) {
    const auto is_listed = [&](const Json& one) {
      return std::ranges::binary_search(operands, one, precedes);
    };
    const bool found =
        is_listed(value) || (value.is_array() && std::ranges::any_of(value.array(), is_listed));
    return found == (relation == among);
  }
  if (rank_of(value) != rank_of(operands.front())) return false;
  const std::weak_ordering order = compare(value, operands.front());
  if (order == 0) return relation == at_least || relation == at_most;
  return (order > 0) == (relation == above || relation == at_least);
}

bool Selector::takes(const FieldReader& record) const {
  const auto takes_it = [&](const Selector& choice) { return choice.takes(record); };
  return std::ranges::all_of(tests_,
                             [&](const Test& test) { return test.holds_for(test.path.in(record)); }) &&
         std::ranges::all_of(alternatives_,
                             [&](const auto& choices) { return std::ranges::any_of(choices, takes_it); });
}

std::optional<std::vector<std::string>> Selector::choices_for(std::string_view field) const {
  for (const Test& test : tests_) {
    if (test.relation != Relation::among || test.path.keys() != std::vector{std::string(field)}) continue;
    std::vector<std::string> texts;
    for (const Json& operand : test.operands) {
      if (operand.is_string() && (texts.empty() || texts.back() != operand.string()))
        texts.push_back(operand.string());
    }
    return texts;
  }
  return std::nullopt;
}

std::vector<FieldPath> Selector::paths() const {
  std::vector<FieldPath> all;
  all.reserve(tests_.size());
  for (const Test& test : tests_) all.push_back(test.path);
  for (const auto& choices : alternatives_) {
    for (const Selector& choice : choices) std::ranges::copy(choice.paths(), std::back_inserter(all));
  }
  return all;
}

}  // namespace shoal::scripting
