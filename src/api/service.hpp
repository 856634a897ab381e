#pragma once

#include <chrono>
#include <list>
#include <thread>

#include "api/routes.hpp"
#include "http/listener.hpp"

namespace shoal::api {

/// The type of the error that says: nothing was done, so ask the next owner.
constexpr const char* leaving_error = "Leaving";

/// Answers the routes. Each operation gets a thread, so that none holds up the loop or another.
class Service {
 public:
  static constexpr std::size_t most_operations = 256;

  /// `may_retire` lets a client end the service when no run waits.
  Service(http::Loop& loop, campaign::Workspace& workspace, bool may_retire)
      : loop_(loop), workspace_(workspace), may_retire_(may_retire) {}

  void handle(const std::shared_ptr<http::Exchange>& exchange);

  /// Refuses new requests, and stops the loop when those in progress are answered.
  void leave();
  /// The service must not be destroyed before this holds.
  bool is_quiet() const { return operations_.empty(); }
  std::chrono::steady_clock::time_point last_used() const { return last_used_; }

 private:
  struct Operation {
    const Route& route;
    std::shared_ptr<http::Exchange> exchange;
    bool is_streaming = false;
    std::thread thread;
  };
  using Handle = std::list<Operation>::iterator;

  void retire(http::Exchange& exchange);
  void perform(Handle operation, const http::Request& request);
  void stream(Operation& operation, const Json& request);
  void finish(Handle operation, http::Response response);

  http::Loop& loop_;
  campaign::Workspace& workspace_;
  bool may_retire_;
  bool leaving_ = false;
  std::list<Operation> operations_;
  std::chrono::steady_clock::time_point last_used_ = std::chrono::steady_clock::now();
};

/// How many runs and analyses have not yet ended.
std::int64_t count_pending(campaign::Workspace& workspace);

}  // namespace shoal::api
