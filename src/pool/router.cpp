#include "pool/router.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/cores.hpp"
#include "core/error.hpp"
#include "pool/subject.hpp"

namespace shoal::pool {
namespace {

/// Nullptr while nothing says which they are.
const std::vector<std::string>* models_of(const Route& route) {
  if (!route.relay.options().models.empty()) return &route.relay.options().models;
  const auto& offered = route.relay.fleet().models();
  return offered ? &*offered : nullptr;
}

/// A table needs only the members that the pattern has. R sends a scalar as a list of one.
bool fits(const Json& value, const Json& pattern) {
  if (!pattern.is_array() && value.is_array() && value.array().size() == 1)
    return fits(value.array()[0], pattern);
  if (value.is_number() && pattern.is_number()) return value.number() == pattern.number();
  if (!pattern.is_object()) return value == pattern;
  return std::ranges::all_of(pattern.object(), [&](const auto& member) {
    const Json* found = value.find(member.first);
    return found && fits(*found, member.second);
  });
}

}  // namespace

Router::Router(http::Loop& loop, std::vector<PoolOptions> pools, Trace* trace) : loop_(loop) {
  settle(pools, allotted_cores());
  for (PoolOptions& pool : pools) routes_.emplace_back(loop, std::move(pool), trace);
}

Router::~Router() {
  for (Route& route : routes_) route.relay.fleet().stop();
}

void Router::start() {
  std::size_t awaited = routes_.size();
  std::optional<std::string> first_failure;
  for (Route& route : routes_) {
    route.relay.fleet().start([&](const std::optional<std::string>& failure) {
      if (!first_failure) first_failure = failure;
      if (--awaited == 0 || failure) loop_.stop();
    });
  }
  loop_.run_interruptibly();
  if (first_failure) throw InputError("{}", *first_failure);
}

std::variant<Route*, ModelError> Router::choose(umbridge::Call call, std::string_view body) try {
  const PoolOptions& first = routes_.front().relay.options();
  if (routes_.size() == 1 && first.models.empty() && first.config.object().empty()) return &routes_.front();

  const Subject subject = subject_of(body);
  Route* unknown = nullptr;
  Route* of_model = nullptr;
  for (Route& route : routes_) {
    const Json& pattern = route.relay.options().config;
    const auto* models = models_of(route);
    const bool takes_config = call == umbridge::Call::model_info || fits(subject.config, pattern);
    if (!models) {
      // Until its first server reports, a pool gets what its config selects, and what no other takes.
      if (takes_config && !pattern.object().empty() && operation_of(call)) return &route;
      if (takes_config && !unknown) unknown = &route;
    } else if (std::ranges::find(*models, subject.model) != models->end()) {
      if (takes_config) return &route;
      if (!of_model) of_model = &route;
    }
  }
  // Clients ask for sizes without a config, whichever they evaluate with.
  if (of_model && !operation_of(call)) return of_model;
  if (unknown) return unknown;
  if (of_model) {
    return ModelError{"InvalidInput", fmt::format("no pool takes the model \"{}\" with the config {:.200}",
                                                  subject.model, subject.config.dump())};
  }
  return ModelError{"ModelNotFound", fmt::format("there is no model named \"{:.200}\"; the pools have: {}",
                                                 subject.model, fmt::join(models(), ", "))};
} catch (const InputError& error) {
  return ModelError{"InvalidInput", error.what()};
}

std::vector<std::string> Router::models() const {
  std::vector<std::string> all;
  std::set<std::string_view> seen;
  for (const Route& route : routes_) {
    if (const auto* models = models_of(route)) {
      std::ranges::copy_if(*models, std::back_inserter(all),
                           [&](const std::string& model) { return seen.insert(model).second; });
    }
  }
  return all;
}

Route* Router::awaited_for_info() {
  const auto is_hopeless = [](const Route& route) { return route.relay.fleet().hopeless(); };
  if (std::ranges::all_of(routes_, is_hopeless) || std::ranges::none_of(routes_, models_of)) {
    return &routes_.front();
  }
  for (Route& route : routes_) {
    if (!models_of(route) && !route.relay.fleet().servers().empty() && !is_hopeless(route)) return &route;
  }
  return nullptr;
}

std::size_t Router::capacity() const {
  std::size_t sum = 0;
  for (const Route& route : routes_) sum += route.relay.capacity();
  return sum;
}

}  // namespace shoal::pool
