#include "core/spelling.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "core/text.hpp"

namespace shoal {
namespace {

constexpr std::size_t most_letters = 100;
constexpr std::size_t most_listed = 40;

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string unknown_name(std::string_view what, std::string_view name,
                         std::span<const std::string_view> known) {
  name = name.substr(0, most_letters);
  if (known.empty()) return fmt::format("unknown {} \"{}\"; there is none yet", what, name);
  const auto distance = [typed = lower_case(name)](std::string_view other) {
    return edit_distance(typed, lower_case(other.substr(0, most_letters)));
  };
  const std::string_view nearest = std::ranges::min(known, {}, distance);
  const bool lists =
      2 * distance(nearest) > nearest.size() && known.size() > 1 && known.size() <= most_listed;
  return fmt::format("unknown {0} \"{1}\"; the nearest known {0} is \"{2}\"{3}", what, name, nearest,
                     lists ? fmt::format(", of: {}", fmt::join(known, ", ")) : "");
}

}  // namespace shoal
