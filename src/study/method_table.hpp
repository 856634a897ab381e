#pragma once

#include <span>

#include "study/problem_file.hpp"

namespace shoal::study {

/// The flags that stand in for the keys of the same names.
struct MethodFlags {
  std::string method;
  std::optional<std::int64_t> samples;
  std::optional<std::int64_t> level;
};

/// The flag's value. Throws InputError if it is out of range.
std::size_t flag_within(std::string_view flag, std::int64_t value, std::size_t least, std::size_t most);

/// The keys that [sensitivity] and [propagate] share, with the flags laid over them.
class MethodTable {
 public:
  /// The first of the methods is the default. Any key but the shared ones and `own_keys` is refused.
  MethodTable(const ProblemFile& file, std::string_view name, std::span<const std::string_view> methods,
              Settings::Names own_keys, MethodFlags flags);

  /// The table, if it has this key.
  const Settings* with(std::string_view key) const { return table_ && table_->has(key) ? &*table_ : nullptr; }
  /// An index into the methods.
  std::size_t method() const { return method_; }
  /// The table's number holds only for the table's method, since each counts something else.
  std::size_t samples(std::size_t least, std::size_t otherwise, std::size_t most) const;
  /// By default the finest. It is no surrogate.
  std::size_t level() const;
  bool omits_failures() const;

 private:
  const ProblemFile& file_;
  std::optional<Settings> table_;
  MethodFlags flags_;
  std::size_t written_method_ = 0;
  std::size_t method_ = 0;
};

}  // namespace shoal::study
