#pragma once

#include <future>

#include "http/listener.hpp"
#include "pool/router.hpp"

namespace shoal::pool {

constexpr std::string_view join_path = "/Join";
constexpr std::string_view leave_path = "/Leave";
constexpr std::string_view status_path = "/Status";
constexpr std::string_view metrics_path = "/metrics";

/// A balancer's own paths. Only its owner or a holder of its token may use them, but for the metrics.
class Control {
 public:
  Control(http::Loop& loop, Router& router) : loop_(loop), router_(router) {}

  /// False if the path is none of its own.
  bool handle(const std::shared_ptr<http::Exchange>& exchange);
  /// Tells this balancer from every other.
  const std::string& id() const { return id_; }

 private:
  /// A request to join or leave, while its host is looked up on another thread.
  struct Change {
    std::shared_ptr<http::Exchange> exchange;
    Route* joined;  // Nullptr for a server that leaves.
    std::future<http::Url> url;
  };

  void begin_change(const std::shared_ptr<http::Exchange>& exchange, bool joins);
  Route& pool_to_join(const Json& body);
  void finish_changes();
  void finish(Change& change);

  http::Loop& loop_;
  Router& router_;
  std::string id_ = http::new_token();
  std::list<Change> changes_;
  http::Timer poll_{loop_};
};

/// Sends a request to one of those paths of a running balancer, and waits for the reply's body.
/// Throws InputError if it is refused, and Error for any other failure.
Json call_control(std::string_view balancer, std::string_view path, const Json& body = {});

}  // namespace shoal::pool
