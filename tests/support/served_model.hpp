#pragma once

#include <thread>

#include "umbridge/server.hpp"

namespace shoal::testing {

/// A model behind shoal's own server, on a free port and a thread of its own.
class ServedModel {
 public:
  explicit ServedModel(std::shared_ptr<const Model> model)
      : server_(loop_, {std::move(model)}, 0), thread_([this] { loop_.run(); }) {}
  ~ServedModel() { loop_.stop(); }

  std::string url() const { return "http://127.0.0.1:" + std::to_string(server_.port()); }

 private:
  http::Loop loop_;
  umbridge::Server server_;
  std::jthread thread_;
};

}  // namespace shoal::testing
