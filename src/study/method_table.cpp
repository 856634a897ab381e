#include "study/method_table.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace shoal::study {

std::size_t flag_within(std::string_view flag, std::int64_t value, std::size_t least, std::size_t most) {
  if (std::cmp_less(value, least) || std::cmp_greater(value, most))
    throw InputError("{} must be from {} to {}, not {}", flag, least, most, value);
  return value;
}

MethodTable::MethodTable(const ProblemFile& file, std::string_view name,
                         std::span<const std::string_view> methods, Settings::Names own_keys,
                         MethodFlags flags)
    : file_(file), table_(file.table(name)), flags_(std::move(flags)) {
  std::vector<std::string_view> keys{"method", "samples", "level", "on_failure"};
  keys.insert(keys.end(), own_keys);
  if (table_) table_->allow_only(keys);
  const auto index_of = [&](const std::string& given, const std::string& source) -> std::size_t {
    const auto found = std::ranges::find(methods, lower_case(given));
    if (found != methods.end()) return found - methods.begin();
    throw InputError("{} must be \"{}\", not \"{}\"", source, fmt::join(methods, "\" or \""), given);
  };
  if (const Settings* table = with("method"))
    written_method_ = index_of(table->text("method"), table->where("method") + ": method:");
  method_ = flags_.method.empty() ? written_method_ : index_of(flags_.method, "--method");
}

std::size_t MethodTable::samples(std::size_t least, std::size_t otherwise, std::size_t most) const {
  if (flags_.samples) return flag_within("--samples", *flags_.samples, least, most);
  const Settings* table = with("samples");
  return table && (method_ == written_method_ || !with("method")) ? table->count("samples", least, most)
                                                                  : otherwise;
}

std::size_t MethodTable::level() const {
  const std::size_t finest = file_.problem.finest();
  const Settings* table = with("level");
  const std::size_t level = flags_.level ? flag_within("--level", *flags_.level, 0, finest)
                            : table      ? table->count("level", 0, finest)
                                         : finest;
  if (file_.problem.levels[level].is_cheap())
    throw InputError("{}: level {} is a surrogate; levels count from 0", file_.levels[level].where, level);
  return level;
}

bool MethodTable::omits_failures() const {
  const Settings* table = with("on_failure");
  return table && table->choice("on_failure", {"flag", "omit"}) == "omit";
}

}  // namespace shoal::study
