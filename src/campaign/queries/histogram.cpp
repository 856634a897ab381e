#include <algorithm>

#include "campaign/operations.hpp"
#include "campaign/queries/plotted.hpp"

namespace shoal::campaign {
namespace {

constexpr std::size_t max_bins = 1000;

std::optional<double> bound(const Fields& request, const char* key, bool is_logarithmic) {
  if (!request.has(key)) return std::nullopt;
  const std::optional<double> value = decimal_in(text_of(*request.find(key)));
  if (!value || (is_logarithmic && *value <= 0))
    throw InputError("{}: expected a {}number", key, is_logarithmic ? "positive " : "");
  return value;
}

std::vector<double> edges_between(double low, double high, std::size_t bins, bool is_logarithmic) {
  std::vector<double> edges{low};
  for (std::size_t i = 1; i < bins; ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(bins);
    const double edge = is_logarithmic ? std::exp(std::lerp(std::log(low), std::log(high), share))
                                       : std::lerp(low, high, share);
    if (edge > edges.back() && edge < high) edges.push_back(edge);
  }
  edges.push_back(high);
  return edges;
}

/// For values that are not empty. Whole numbers get bins that each hold equally many of them.
std::vector<double> edges_for(const std::vector<double>& values, const Fields& request, bool is_logarithmic) {
  const auto usual = std::clamp(std::lround(2 * std::cbrt(values.size())), 5L, 60L);
  const std::optional<std::size_t> asked = request.count("bins", 1, max_bins);
  const std::optional<double> from = bound(request, "low", is_logarithmic),
                              to = bound(request, "high", is_logarithmic);
  const auto [least, most] = std::ranges::minmax(values);
  const double low = from.value_or(least), high = to.value_or(most);
  if (low == high && !(from && to)) {
    const double margin = low == 0 ? 0.5 : std::abs(low) / 20;
    return {low - margin, high + margin};
  }
  if (low >= high) throw InputError("low must be less than high");
  const auto is_whole = [](double value) { return value == std::trunc(value) && std::abs(value) < 1e12; };
  if (asked || from || to || is_logarithmic || !std::ranges::all_of(values, is_whole))
    return edges_between(low, high, asked.value_or(usual), is_logarithmic);
  const double width = std::ceil((high - low + 1) / static_cast<double>(usual));
  const double bins = std::ceil((high - low + 1) / width);
  return edges_between(low - 0.5, low - 0.5 + bins * width, static_cast<std::size_t>(bins), false);
}

}  // namespace

Json histogram(Workspace& workspace, const Json& request) {
  const Fields fields(request, joined({Plotted::keys(), {"value", "bins", "log", "low", "high"}}));
  const bool is_logarithmic = fields.flag("log");
  const Plotted plotted(workspace, fields, {fields.required("value")}, {});
  Moments moments;
  std::vector<double> values;
  for (const Row job : plotted.jobs()) {
    const double value = plotted.values()[0]->number(job);
    if (plotted.choice().jobs().status(job) != Status::finished || !std::isfinite(value)) continue;
    moments.add(value);
    if (!is_logarithmic || value > 0) values.push_back(value);
  }
  const std::vector<double> edges = values.empty() ? values : edges_for(values, fields, is_logarithmic);
  std::vector<std::int64_t> heights(edges.empty() ? 0 : edges.size() - 1);
  std::int64_t outside = moments.count();
  for (const double value : values) {
    if (value < edges.front() || value > edges.back()) continue;
    ++heights[std::upper_bound(edges.begin(), edges.end() - 1, value) - edges.begin() - 1];
    --outside;
  }
  Json::Object reply = plotted.notes();
  reply.insert(reply.end(), {{"edges", edges},
                             {"heights", heights},
                             {"outside", outside},
                             {"n", moments.count()},
                             {"mean", moments.mean()},
                             {"sd", moments.deviation()}});
  return reply;
}

}  // namespace shoal::campaign
