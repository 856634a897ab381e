#include "campaign/grid_design.hpp"

#include <algorithm>
#include <array>

#include "campaign/grid.hpp"
#include "core/text.hpp"
#include "surrogate/design.hpp"
#include "surrogate/sobol.hpp"

namespace shoal::campaign {
namespace {

constexpr std::array<std::string_view, 3> design_names{"lhs", "sobol", "random"};

}  // namespace

std::optional<Design> Design::in(const Fields& request) {
  const std::optional<std::size_t> kind = request.choice("design", design_names);
  if (!kind && !request.has("samples") && !request.has("design_seed")) return std::nullopt;
  if (!kind) throw InputError("samples and design_seed need a design: lhs, sobol or random");
  if (!request.has("samples")) throw InputError("a design needs its number of samples");
  Design design;
  design.kind_ = static_cast<Kind>(*kind);
  design.samples_ = request.count("samples", 1, Grid::max_points).value();
  design.seed_ = request.count("design_seed", 0, INT64_MAX).value_or(0);
  return design;
}

void Design::for_each(std::size_t dimensions, const std::function<void(const Vector&)>& visit) const {
  RandomStream random("sweep design", {.seed = seed_});
  if (kind_ == Kind::latin_hypercube) {
    for (const Vector& point : surrogate::latin_hypercube(samples_, dimensions, random)) visit(point);
  } else if (kind_ == Kind::sobol) {
    const surrogate::SobolSequence sequence(dimensions, random);
    for (std::uint32_t i = 0; i < samples_; ++i) visit(sequence.point(i));
  } else {
    Vector point(dimensions);
    for (std::size_t i = 0; i < samples_; ++i) {
      std::ranges::generate(point, [&] { return random.uniform(); });
      visit(point);
    }
  }
}

Span::Span(const Parameter& parameter, std::string_view text) {
  std::vector<std::string_view> parts = split(text, ':');
  is_logarithmic_ = parts.size() == 3 && trimmed(parts[2]) == "log";
  if (!parameter.is_numeric() || text.find(',') != text.npos || text.ends_with(':') ||
      (parts.size() != 2 && !is_logarithmic_)) {
    choices_ = expand(parameter, text);
    if (choices_.empty()) throw InputError("{} is given no value", parameter.key);
    return;
  }
  low_ = parameter.cast(std::string(trimmed(parts[0])));
  high_ = parameter.cast(std::string(trimmed(parts[1])));
  if (low_.number() >= high_.number())
    throw InputError("{}={:.60}: the low end must come first", parameter.key, text);
  if (is_logarithmic_ && low_.number() <= 0)
    throw InputError("{}={:.60}: a logarithmic range must lie above 0", parameter.key, text);
  if (low_.is_integer() && std::max(-low_.number(), high_.number()) > 0x1p52)
    throw InputError("{}={:.60}: a design draws whole numbers of at most 15 digits", parameter.key, text);
}

Json Span::at(double share) const {
  if (!choices_.empty())
    return choices_[std::min(choices_.size() - 1,
                             static_cast<std::size_t>(share * static_cast<double>(choices_.size())))];
  // The whole number n stands for the interval up to n + 1.
  const double low = low_.number(), end = high_.number() + (low_.is_integer() ? 1 : 0);
  const auto between = [share](double from, double to) { return (1 - share) * from + share * to; };
  // Portable, so that the same sweep finds the same sets from any machine.
  const double value =
      is_logarithmic_ ? portable::exp(between(portable::log(low), portable::log(end))) : between(low, end);
  const double inside = std::clamp(value, low, high_.number()) + 0.0;
  return low_.is_integer() ? Json(static_cast<std::int64_t>(std::floor(inside))) : Json(inside);
}

}  // namespace shoal::campaign
