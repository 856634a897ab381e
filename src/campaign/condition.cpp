#include "campaign/condition.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "campaign/pattern.hpp"
#include "core/text.hpp"

namespace shoal::campaign {
namespace {

constexpr std::size_t max_condition_bytes = 100'000;
constexpr std::string_view sign_letters = "=!<>~";

std::optional<long double> number_in(std::string_view text) {
  if (const auto whole = integer_in(text)) return *whole;
  if (const auto real = decimal_in(text)) return *real;
  const std::string word = lower_case(text.substr(text.starts_with('-') ? 1 : 0));
  if (word == "nan") return std::numeric_limits<long double>::quiet_NaN();
  if (word != "inf" && word != "infinity") return std::nullopt;
  return (text.starts_with('-') ? -1 : 1) * std::numeric_limits<long double>::infinity();
}

}  // namespace

Condition::Condition(const View& view, const Executable& executable, std::string_view text) {
  constexpr std::array<std::pair<std::string_view, Relation>, 8> signs{{{"==", Relation::equal},
                                                                        {"=", Relation::equal},
                                                                        {"!=", Relation::unequal},
                                                                        {"<=", Relation::at_most},
                                                                        {">=", Relation::at_least},
                                                                        {"<", Relation::below},
                                                                        {">", Relation::above},
                                                                        {"~", Relation::matches}}};
  within(fmt::format("the condition \"{:.60}\"", text), [&] {
    if (text.size() > max_condition_bytes)
      throw InputError("it is longer than {} bytes", max_condition_bytes);
    const std::size_t first_sign = text.find_first_of(sign_letters);
    if (first_sign == text.npos) throw InputError("expected a key, one of = != < <= > >= ~, and a value");
    // Keys may hold signs themselves, as <N> does.
    const Subjects subjects(view, executable);
    for (std::size_t at = first_sign; at != text.npos; at = text.find_first_of(sign_letters, at + 1)) {
      const Subject* subject = subjects.find(trimmed(text.substr(0, at)));
      const auto sign = std::ranges::find_if(
          signs, [&](const auto& one) { return text.substr(at).starts_with(one.first); });
      if (!subject || sign == signs.end()) continue;
      subject_ = *subject;
      relation_ = sign->second;
      read_operand(trimmed(text.substr(at + sign->first.size())));
      return;
    }
    const std::string_view key = trimmed(text.substr(0, first_sign));
    if (key == "status" || key == "version") throw InputError("{0} has an option of its own, --{0}", key);
    subjects.at(key);
    throw InputError("expected one of = != < <= > >= ~ after {}", key);
  });
}

void Condition::read_operand(std::string_view operand) {
  text_ = operand;
  if (relation_ == Relation::matches) {
    if (subject_.is_numeric) throw InputError("~ is for text, not for numbers");
    pattern_ = compiled_pattern(text_);
    return;
  }
  const bool is_equation = relation_ == Relation::equal || relation_ == Relation::unequal;
  for (const std::string_view item : is_equation ? split(operand, ',') : std::vector{operand}) {
    const std::optional<long double> number = number_in(trimmed(item));
    if (!number) {
      numbers_.clear();
      break;
    }
    numbers_.push_back(*number);
  }
  if (numbers_.empty() && (subject_.is_numeric || !is_equation))
    throw InputError("\"{:.60}\" is not a number", operand);
  try {
    const Json value = Json::parse(operand);
    json_ = value.dump(Json::NonFinite::as_words);
    if (value.is_string()) text_ = value.string();
  } catch (const InputError&) {
    json_.clear();
  }
}

bool Condition::holds_for_job(const JobRow& job) const {
  if (subject_.source == Source::job) {
    const auto column = static_cast<JobRow::Column>(subject_.column);
    if (!job.has(column)) return false;
    return holds(column == JobRow::seed ? static_cast<long double>(job.integer(column)) : job.real(column));
  }
  return holds(
      find_cell(job.text(source() == Source::result ? JobRow::result : JobRow::parameters), subject_.column));
}

bool Condition::holds(const std::optional<Cell>& cell) const {
  if (!cell) return false;
  if (pattern_)
    return !cell->is_number() &&
           regexec(pattern_.get(), std::string(cell->bytes).c_str(), 0, nullptr, 0) == 0;
  if (cell->kind == Cell::Kind::integer) return holds(static_cast<long double>(cell->integer()));
  if (cell->kind == Cell::Kind::real) return holds(cell->number());
  const bool is_same = cell->bytes == (cell->kind == Cell::Kind::text ? text_ : json_);
  return relation_ == (is_same ? Relation::equal : Relation::unequal);
}

bool Condition::holds(long double number) const {
  switch (relation_) {
    case Relation::at_most:
      return number <= numbers_.front();
    case Relation::at_least:
      return number >= numbers_.front();
    case Relation::below:
      return number < numbers_.front();
    case Relation::above:
      return number > numbers_.front();
    default:
      break;
  }
  const bool is_listed = std::ranges::any_of(numbers_, [&](long double listed) {
    return listed == number || (std::isnan(listed) && std::isnan(number));
  });
  return is_listed == (relation_ == Relation::equal);
}

}  // namespace shoal::campaign
