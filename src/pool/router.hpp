#pragma once

#include "pool/questions.hpp"

namespace shoal::pool {

/// One of a balancer's pools.
struct Route {
  Route(http::Loop& loop, PoolOptions options, Trace* trace)
      : relay(loop, std::move(options), trace), questions(loop, relay, true) {}

  Relay relay;
  Questions questions;
};

/// A balancer's pools, and the choice between them.
class Router {
 public:
  /// Throws InputError.
  Router(http::Loop& loop, std::vector<PoolOptions> pools, Trace* trace);
  ~Router();

  /// Runs the loop until every pool can be used. See `start_pool`.
  void start();

  std::deque<Route>& routes() { return routes_; }
  const std::deque<Route>& routes() const { return routes_; }
  /// The first pool that takes the request, or why none does. With one pool for everything, the body is
  /// not read.
  std::variant<Route*, ModelError> choose(umbridge::Call call, std::string_view body);
  /// Every model that some pool is known to take.
  std::vector<std::string> models() const;
  /// A pool that must be heard before /Info can be answered, or nullptr.
  Route* awaited_for_info();
  std::size_t capacity() const;

 private:
  http::Loop& loop_;
  std::deque<Route> routes_;
};

}  // namespace shoal::pool
