#pragma once

#include <chrono>
#include <list>
#include <map>
#include <thread>

#include "api/events.hpp"
#include "api/source.hpp"
#include "http/listener.hpp"

namespace shoal::api {

/// The type of the error that says: nothing was done, so ask the next owner.
constexpr const char* leaving_error = "Leaving";

/// Answers the routes, for clients who all have one privilege. Each operation gets a thread, so that none
/// holds up the loop or another.
class Service {
 public:
  static constexpr std::size_t most_operations = 256;

  /// `may_retire` lets a client end the service when no run waits.
  Service(http::Loop& loop, Source& source, Privilege privilege, bool may_retire);

  void handle(const std::shared_ptr<http::Exchange>& exchange);

  /// Refuses new requests, and stops the loop when those in progress are answered.
  void leave();
  /// The service must not be destroyed before this holds.
  bool is_quiet() const { return operations_.empty(); }
  std::chrono::steady_clock::time_point last_used() const { return last_used_; }

 private:
  /// One answer for all who ask the same between two events, and will take a stale one.
  struct SharedReply {
    std::chrono::steady_clock::time_point asked = std::chrono::steady_clock::now();
    std::optional<http::Response> response;
    std::vector<std::shared_ptr<http::Exchange>> waiting;
  };
  struct Operation {
    const Route& route;
    std::shared_ptr<http::Exchange> exchange;
    std::shared_ptr<SharedReply> shared;
    bool counts_as_use = true;
    bool is_streaming = false;
    std::thread thread;
  };
  using Handle = std::list<Operation>::iterator;
  class Outlet;

  void retire(http::Exchange& exchange);
  bool join_shared(const std::string& key, const std::shared_ptr<http::Exchange>& exchange);
  void perform(Handle operation, const http::Request& request);
  http::Response answer(Operation& operation, const http::Request& request);
  http::Response refusal() const;
  void finish(Handle operation, http::Response response, std::chrono::nanoseconds cost);

  http::Loop& loop_;
  Source& source_;
  Privilege privilege_;
  bool may_retire_;
  bool leaving_ = false;
  std::list<Operation> operations_;
  std::map<std::string, std::shared_ptr<SharedReply>> shared_;
  std::chrono::steady_clock::time_point last_used_ = std::chrono::steady_clock::now();
  Events events_;
};

/// How many runs and analyses have not yet ended.
std::int64_t count_pending(campaign::Workspace& workspace);

}  // namespace shoal::api
