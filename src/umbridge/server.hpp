#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/evaluator.hpp"
#include "http/access.hpp"
#include "http/loop.hpp"

namespace shoal::umbridge {

constexpr std::uint16_t default_port = 4242;

struct ServeOptions {
  std::optional<std::int64_t> port;  ///< Else $PORT, else 4242. With 0 the system picks one.
  http::Access access;               ///< What it leaves empty comes from $SHOAL_LISTEN and $SHOAL_TOKEN.
};

/// Serves the models until SIGINT, SIGTERM or SIGHUP. It prints its URL
/// on stderr. Evaluations run one at a time, and questions about a model never wait behind one.
/// A solve cannot be interrupted, so a signal during one ends the program instead of returning.
void serve(std::vector<std::shared_ptr<const Model>> models, const ServeOptions& options = {});

/// The same for one model of an evaluator, whose `shape` must not block. Evaluations run side by side.
void serve(std::unique_ptr<Evaluator> evaluator, const std::string& name, const ServeOptions& options);

/// The same server on a loop of the caller's. Its destructor waits for the solve in progress. With an
/// evaluator, the models only describe what that solves.
class Server {
 public:
  Server(http::Loop& loop, std::vector<std::shared_ptr<const Model>> models, std::uint16_t port,
         const http::Access& access = {}, std::unique_ptr<Evaluator> evaluator = nullptr);
  ~Server();

  std::uint16_t port() const;
  std::string url() const;  ///< As Listener::url.
  bool solving() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace shoal::umbridge
