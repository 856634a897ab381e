#include "cli/exploration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace shoal::cli {

void add_method_flags(Command command, study::MethodFlags& flags, const std::string& method_help,
                      const std::string& samples_help) {
  command.optional("--method METHOD", flags.method, method_help);
  command.optional("--samples", flags.samples, samples_help);
  command.optional("--level", flags.level, "The level to study, counting from 0 (default: the last)");
}

std::string with_interval(const Json& value, const Json& interval) {
  const Vector numbers{value.number(), interval.array()[0].number(), interval.array()[1].number()};
  if (std::isnan(numbers[0])) return "-";
  const auto reach = [&](double end) { return std::isfinite(end) ? std::abs(end - numbers[0]) : 0; };
  const double width = reach(numbers[1]) + reach(numbers[2]);
  const double place = width > 0 ? std::floor(std::log10(width)) - 1 : std::nan("");
  const auto rounded = [&](double number) {
    if (std::isnan(place)) return fmt::format("{:.5g}", number);
    if (place <= 0 && place >= -6) return fmt::format("{:.{}f}", number, static_cast<int>(-place));
    const double digits = std::floor(std::log10(std::abs(number))) - place + 1;
    return fmt::format("{:.{}g}", number, static_cast<int>(std::clamp(digits, 1.0, 12.0)));
  };
  return fmt::format("{} ({} to {})", rounded(numbers[0]), rounded(numbers[1]), rounded(numbers[2]));
}

std::span<const Json> first_outputs(const Json& outputs) {
  constexpr std::size_t most = 12;
  const Json::Array& all = outputs.array();
  if (all.size() > most)
    fmt::print("The first {} of {} outputs; summary.json has all.\n\n", most, all.size());
  return {all.data(), std::min(all.size(), most)};
}

ExitStatus conclude(const Json& summary, const study::Setup& setup) {
  for (const Json& note : summary.at("notes").array()) fmt::print("{}\n", note.string());
  const bool converged = summary.at("converged").boolean();
  fmt::print("{} after {} solves; the intervals are for 95%. Report: {}\n",
             converged ? "Finished" : "NOT reliable", summary.at("evaluations").integer(),
             (setup.folder / "report.html").string());
  return converged ? success : not_converged;
}

}  // namespace shoal::cli
