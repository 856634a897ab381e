#include "umbridge/server.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "core/interrupt.hpp"
#include "core/model_threads.hpp"
#include "http/listener.hpp"
#include "http/url.hpp"
#include "umbridge/codec.hpp"

namespace shoal::umbridge {
namespace {

using Models = std::vector<std::shared_ptr<const Model>>;

http::Response object_response(Json::Object members) {
  return {.body = Json(std::move(members)).dump()};
}

http::Response describe(Call call, const Model& model, const Json& config) {
  if (call == Call::input_sizes) return object_response({{"inputSizes", model.input_sizes(config)}});
  if (call == Call::output_sizes) return object_response({{"outputSizes", model.output_sizes(config)}});
  Json::Object support;
  for (const Call each : {Call::evaluate, Call::gradient, Call::apply_jacobian, Call::apply_hessian}) {
    support.emplace_back(path_of(each).substr(1), model.supports(*operation_of(each)));
  }
  return object_response({{"support", support}});
}

std::uint16_t chosen_port(const ServeOptions& options) {
  if (options.port) return http::parse_port(std::to_string(*options.port), "--port");
  const char* variable = std::getenv("PORT");
  return variable && *variable ? http::parse_port(variable, "PORT") : default_port;
}

}  // namespace

class Server::State {
 public:
  State(http::Loop& loop, Models models, std::uint16_t port, const http::Access& access)
      : loop_(loop),
        models_(std::move(models)),
        solver_(models_, 1),
        listener_(loop, port, [this](const auto& exchange) { handle(exchange); }, access) {
    for (const auto& model : models_) names_.push_back(model->name());
  }

  std::uint16_t port() const { return listener_.port(); }
  std::string url() const { return listener_.url(); }
  bool solving() const { return solves_.use_count() > 1; }

 private:
  void handle(const std::shared_ptr<http::Exchange>& exchange) try {
    const auto call = route(*exchange);
    if (!call) return;
    if (call == Call::info) {
      return exchange->reply(object_response({{"protocolVersion", 1.0}, {"models", names_}}));
    }
    const Json body = Json::parse(exchange->request().body);
    const std::string& name = body.at("name").string();
    const auto found = std::ranges::find(names_, name);
    if (found == names_.end()) {
      return exchange->reply(encode_error(ModelError{
          "ModelNotFound",
          fmt::format("there is no model named \"{}\"; the server has: {}", name, fmt::join(names_, ", "))}));
    }
    const Model& model = *models_[found - names_.begin()];
    const auto operation = operation_of(*call);
    if (!operation) return exchange->reply(describe(*call, model, decode_config(body)));
    if (!model.supports(*operation)) {
      return exchange->reply(encode_error(ModelError{
          "UnsupportedFeature", fmt::format("the model does not offer {}", path_of(*call).substr(1))}));
    }
    solve(decode_request(*operation, body), exchange);
  } catch (const InputError& error) {
    exchange->reply(encode_error(ModelError{"InvalidInput", error.what()}));
  } catch (const std::exception& error) {
    exchange->reply(encode_error(ModelError{"ModelFailed", error.what()}));
  }

  void solve(Request request, const std::shared_ptr<http::Exchange>& exchange) {
    // The exchange is moved back to the loop's thread, which must be the one that releases it.
    auto done = [this, operation = request.operation, waiting = exchange,
                 counted = solves_](const Outcome& outcome) mutable {
      counted.reset();
      loop_.post([operation, exchange = std::move(waiting),
                  response = encode_result(operation, outcome.result)]() mutable {
        adapt_non_finite(operation, exchange->request(), response);
        exchange->reply(response);
      });
    };
    const auto ticket = solver_.submit(std::move(request), std::move(done));
    exchange->on_departure([this, ticket] { solver_.cancel(ticket); });
  }

  http::Loop& loop_;
  Models models_;
  std::vector<std::string> names_;
  std::shared_ptr<int> solves_ = std::make_shared<int>();  // Each unfinished solve holds a copy.
  ModelThreads solver_;
  http::Listener listener_;
};

Server::Server(http::Loop& loop, Models models, std::uint16_t port, const http::Access& access)
    : state_(std::make_unique<State>(loop, std::move(models), port, access)) {}

Server::~Server() = default;

std::uint16_t Server::port() const {
  return state_->port();
}

std::string Server::url() const {
  return state_->url();
}

bool Server::solving() const {
  return state_->solving();
}

void serve(Models models, const ServeOptions& options) {
  catch_interrupts();
  http::Loop loop;
  const Server server(loop, std::move(models), chosen_port(options), http::with_environment(options.access));
  fmt::print(stderr, "Serving at {}\n", server.url());
  try {
    loop.run_interruptibly();
  } catch (const Interrupted&) {
    if (!server.solving()) return;
    std::fflush(nullptr);
    std::_Exit(EXIT_SUCCESS);
  }
}

}  // namespace shoal::umbridge
