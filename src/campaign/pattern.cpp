#include "campaign/pattern.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>

#include "core/error.hpp"

namespace shoal::campaign {
namespace {

constexpr std::size_t max_bytes = 1000;
constexpr std::size_t max_forks = 8;

/// glibc writes out each count, and needs memory in the square of what results. Each fork, where nothing can
/// be matched in two ways, can double its time.
struct Cost {
  std::size_t size = 0;
  std::size_t forks = 0;
  bool may_be_empty = true;

  void check() const {
    if (size > max_bytes)
      throw InputError("a pattern may have at most {} bytes, also with its counts written out", max_bytes);
    if (forks > max_forks)
      throw InputError("a pattern may have at most {} word boundaries and repeats of what may be empty",
                       max_forks);
  }
};

/// Faults of syntax are left to regcomp.
class Estimate {
 public:
  explicit Estimate(std::string_view pattern) : rest_(pattern) { alternatives(false); }

 private:
  bool take(std::string_view sign) {
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(sign.size());
    return true;
  }
  void skip_past(std::string_view sign) {
    while (!rest_.empty() && !take(sign)) rest_.remove_prefix(1);
  }

  /// Outside a group, a closing bracket stands for itself.
  Cost alternatives(bool in_group) {
    Cost all{.may_be_empty = false};
    do {
      Cost branch;
      while (!rest_.empty() && rest_[0] != '|' && (rest_[0] != ')' || !in_group)) {
        const Cost next = repeated(atom());
        branch = {branch.size + next.size, branch.forks + next.forks,
                  branch.may_be_empty && next.may_be_empty};
      }
      const std::size_t fork = all.may_be_empty && branch.may_be_empty ? 1 : 0;
      all = {all.size + branch.size, std::max(all.forks, branch.forks) + fork,
             all.may_be_empty || branch.may_be_empty};
      all.check();
    } while (take("|"));
    take(")");
    return all;
  }

  Cost atom() {
    if (take("(")) {
      Cost group = alternatives(true);
      group.size = std::max<std::size_t>(group.size, 1);
      return group;
    }
    if (take("[")) {
      take("^");
      take("]");
      while (!rest_.empty() && !take("]")) {
        if (take("[:")) {
          skip_past(":]");
        } else if (take("[.")) {
          skip_past(".]");
        } else if (take("[=")) {
          skip_past("=]");
        } else {
          rest_.remove_prefix(1);
        }
      }
      return {1, 0, false};
    }
    const bool is_escaped = rest_.size() > 1 && take("\\");
    const char sign = rest_[0];
    rest_.remove_prefix(1);
    if (!is_escaped) return {1, 0, sign == '^' || sign == '$'};
    if (sign >= '1' && sign <= '9') throw InputError("a pattern may have no back-reference");
    const bool is_boundary = std::string_view("bB<>`'").find(sign) != std::string_view::npos;
    return {1, is_boundary ? 1U : 0U, is_boundary};
  }

  std::size_t number(std::size_t fallback) {
    const char* const end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), fallback).ptr;
    rest_.remove_prefix(end - rest_.data());
    return std::min(fallback, max_bytes + 1);
  }

  Cost repeated(Cost cost) {
    for (;; cost.check()) {
      std::size_t least = 0, copies = 1;
      if (take("+")) {
        least = 1, copies = 2;
      } else if (take("{")) {
        copies = least = number(0);
        if (take(",") || take("\\,")) copies = number(least + 1);
        skip_past("}");
      } else if (!take("*") && !take("?")) {
        return cost;
      }
      copies = std::max<std::size_t>(copies, 1);
      cost = {cost.size * copies, (cost.forks + (cost.may_be_empty ? 1 : 0)) * copies,
              cost.may_be_empty || least == 0};
    }
  }

  std::string_view rest_;
};

}  // namespace

std::shared_ptr<regex_t> compiled_pattern(const std::string& pattern) {
  Cost{pattern.size()}.check();
  [[maybe_unused]] const Estimate bearable(pattern.c_str());
  auto expression = std::make_unique<regex_t>();
  if (const int code = regcomp(expression.get(), pattern.c_str(), REG_EXTENDED | REG_NOSUB)) {
    std::array<char, 200> cause{};
    regerror(code, expression.get(), cause.data(), cause.size());
    throw InputError("{}", cause.data());
  }
  return {expression.release(), [](regex_t* owned) {
            regfree(owned);
            delete owned;
          }};
}

}  // namespace shoal::campaign
