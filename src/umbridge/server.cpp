#include "umbridge/server.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "core/interrupt.hpp"
#include "core/model_threads.hpp"
#include "http/listener.hpp"
#include "http/url.hpp"
#include "umbridge/batch.hpp"
#include "umbridge/codec.hpp"
#include "umbridge/dialects.hpp"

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

class Description final : public Model {
 public:
  Description(Evaluator& evaluator, std::string name) : evaluator_(evaluator), name_(std::move(name)) {}

  std::string name() const override { return name_; }
  Sizes input_sizes(const Json& config) const override { return evaluator_.shape(name_, config).inputs; }
  Sizes output_sizes(const Json& config) const override { return evaluator_.shape(name_, config).outputs; }
  Vectors evaluate(const Vectors& /*inputs*/, const Json& /*config*/) const override {
    throw Error("{} is solved by its evaluator", name_);
  }

 private:
  Evaluator& evaluator_;
  std::string name_;
};

/// Returns whether a solve was in progress when the signal came.
bool serve_until_interrupted(http::Loop& loop, const Server& server) {
  fmt::print(stderr, "Serving at {}\n", server.url());
  try {
    loop.run_interruptibly();
  } catch (const Interrupted&) {
    return server.solving();
  }
  return false;
}

}  // namespace

class Server::State {
 public:
  State(http::Loop& loop, Models models, std::uint16_t port, const http::Access& access,
        std::unique_ptr<Evaluator> evaluator)
      : loop_(loop),
        models_(std::move(models)),
        takes_batches_(!evaluator),
        solver_(evaluator ? std::move(evaluator) : std::make_unique<ModelThreads>(models_, 1)),
        listener_(loop, port, [this](const auto& exchange) { handle(exchange); }, access) {
    for (const auto& model : models_) names_.push_back(model->name());
  }

  std::uint16_t port() const { return listener_.port(); }
  std::string url() const { return listener_.url(); }
  bool solving() const { return solves_.use_count() > 1; }

 private:
  using Exchange = std::shared_ptr<http::Exchange>;
  /// An answer that is known at once, or the solve that will give it.
  using Reading = std::variant<http::Response, Request>;

  struct Batch {
    Exchange exchange;
    std::vector<std::string_view> points;
    TimePoint deadline;
    std::shared_ptr<int> counted;
    std::shared_ptr<std::atomic<bool>> abandoned = std::make_shared<std::atomic<bool>>(false);
    std::vector<std::string> results;
  };

  void handle(const Exchange& exchange) {
    const auto call = route(*exchange);
    if (!call) return;
    if (call == Call::evaluate_batch) return begin_batch(exchange);
    Reading reading = read(*call, exchange->request().body);
    if (auto* response = std::get_if<http::Response>(&reading))
      return reply(*exchange, *call, std::move(*response));
    solve(std::get<Request>(std::move(reading)), exchange);
  }

  /// Thread-safe.
  Reading read(Call call, std::string_view text) const try {
    if (call == Call::info) {
      http::Response info = object_response({{"protocolVersion", 1.0}, {"models", names_}});
      takes_batches_ ? info.headers.add(batch_header, std::to_string(max_batch_points))
                     : info.headers.add(slots_header, std::to_string(solver_->slots()));
      return info;
    }
    const Json body = Json::parse(text);
    const std::string& name = body.at("name").string();
    const auto found = std::ranges::find(names_, name);
    if (found == names_.end()) {
      return encode_error(
          ModelError{"ModelNotFound", fmt::format("there is no model named \"{:.200}\"; the server has: {}",
                                                  name, fmt::join(names_, ", "))});
    }
    const Model& model = *models_[found - names_.begin()];
    const auto operation = operation_of(call);
    if (!operation) return describe(call, model, decode_config(body));
    if (model.supports(*operation)) return decode_request(*operation, body);
    return encode_error(ModelError{"UnsupportedFeature",
                                   fmt::format("the model does not offer {}", path_of(call).substr(1))});
  } catch (const InputError& error) {
    return encode_error(ModelError{"InvalidInput", error.what()});
  } catch (const std::exception& error) {
    return encode_error(ModelError{"ModelFailed", error.what()});
  }

  /// The exchange is moved back to the loop's thread, which must be the one that releases it.
  void reply_from_loop(Exchange exchange, Call call, http::Response response) {
    loop_.post([call, exchange = std::move(exchange), response = std::move(response)]() mutable {
      reply(*exchange, call, std::move(response));
    });
  }

  void solve(Request request, const Exchange& exchange) {
    auto done = [this, operation = request.operation, waiting = exchange,
                 counted = solves_](const Outcome& outcome) mutable {
      counted.reset();
      reply_from_loop(std::move(waiting), call_for(operation), encode_result(operation, outcome.result));
    };
    const auto ticket = solver_->submit(std::move(request), std::move(done));
    exchange->on_departure([this, ticket] { solver_->cancel(ticket); });
  }

  void begin_batch(const Exchange& exchange) try {
    const http::Request& request = exchange->request();
    const auto batch = std::make_shared<Batch>(exchange, split_batch(request.body),
                                               Clock::now() + batch_budget(request), solves_);
    exchange->on_departure([abandoned = batch->abandoned] { *abandoned = true; });
    continue_batch(batch);
  } catch (const InputError& error) {
    reply(*exchange, Call::evaluate_batch, encode_error(ModelError{"InvalidInput", error.what()}));
  }

  /// Each point submits the next, from the solver's thread, so other clients get their turns between them.
  void continue_batch(const std::shared_ptr<Batch>& batch) {
    std::vector<std::string>& results = batch->results;
    while (results.size() < batch->points.size() && !*batch->abandoned &&
           (results.empty() || Clock::now() < batch->deadline)) {
      Reading reading = read(Call::evaluate, batch->points[results.size()]);
      if (auto* request = std::get_if<Request>(&reading)) {
        solver_->submit(std::move(*request), [this, batch](const Outcome& outcome) {
          batch->results.push_back(encode_result(Operation::evaluate, outcome.result).body);
          continue_batch(batch);
        });
        return;
      }
      results.push_back(std::move(std::get<http::Response>(reading).body));
    }
    batch->counted.reset();
    reply_from_loop(std::move(batch->exchange), Call::evaluate_batch, {.body = join_batch(results)});
  }

  http::Loop& loop_;
  Models models_;
  std::vector<std::string> names_;
  std::shared_ptr<int> solves_ = std::make_shared<int>();  // Each unfinished solve holds a copy.
  bool takes_batches_;  // The points of a batch take turns, which would leave an evaluator's slots idle.
  std::unique_ptr<Evaluator> solver_;
  http::Listener listener_;
};

Server::Server(http::Loop& loop, Models models, std::uint16_t port, const http::Access& access,
               std::unique_ptr<Evaluator> evaluator)
    : state_(std::make_unique<State>(loop, std::move(models), port, access, std::move(evaluator))) {}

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
  if (!serve_until_interrupted(loop, server)) return;
  std::fflush(nullptr);
  std::_Exit(EXIT_SUCCESS);
}

void serve(std::unique_ptr<Evaluator> evaluator, const std::string& name, const ServeOptions& options) {
  catch_interrupts();
  http::Loop loop;
  const auto description = std::make_shared<Description>(*evaluator, name);
  const Server server(loop, {description}, chosen_port(options), http::with_environment(options.access),
                      std::move(evaluator));
  serve_until_interrupted(loop, server);
}

}  // namespace shoal::umbridge
