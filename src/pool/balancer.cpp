#include "pool/balancer.hpp"

#include "core/interrupt.hpp"
#include "core/terminal.hpp"
#include "core/text.hpp"
#include "pool/control.hpp"
#include "pool/live_view.hpp"
#include "pool/spread.hpp"
#include "pool/status.hpp"
#include "umbridge/batch.hpp"
#include "umbridge/codec.hpp"
#include "umbridge/dialects.hpp"

namespace shoal::pool {
namespace {

using namespace std::chrono_literals;
using umbridge::Call;
using Exchange = std::shared_ptr<http::Exchange>;

/// A server's headers concern only its own connection.
void pass_back(http::Exchange& exchange, Call call, http::Response&& response) {
  response.headers.clear();
  umbridge::reply(exchange, call, std::move(response));
}

class Balancer {
 public:
  Balancer(std::vector<PoolOptions> pools, const BalancerOptions& options)
      : trace_(options.trace.empty() ? nullptr : std::make_unique<Trace>(options.trace)),
        router_(loop_, std::move(pools), trace_.get()),
        listener_(
            loop_, options.port, [this](const Exchange& exchange) { handle(exchange); }, options.access) {}

  void run() {
    LiveView live(loop_, router_);
    router_.start();
    live.serve_at(listener_.url());
    std::size_t servers = 0;
    for (const Route& route : router_.routes()) {
      for (const auto& [id, server] : route.relay.fleet().servers())
        servers += server.supervisor->offer().slots;
    }
    print_note(fmt::format("Balancing over {} at {}", counted(servers, "server"), listener_.url()));
    show_status();
    loop_.run_interruptibly();
  }

 private:
  void handle(const Exchange& exchange) {
    if (control_.handle(exchange)) return;
    const std::optional<Call> call = umbridge::route(*exchange);
    if (!call) return;
    if (call == Call::info) return answer_info(exchange);
    if (call == Call::evaluate_batch) return spread_batch(router_, exchange, client_of(*exchange));
    const auto choice = router_.choose(*call, exchange->request().body);
    if (const auto* error = std::get_if<ModelError>(&choice)) {
      return pass_back(*exchange, *call, umbridge::encode_error(*error));
    }
    Route& route = *std::get<Route*>(choice);
    if (operation_of(*call)) return solve(route.relay, *call, exchange);
    ask(route, *call, exchange, [exchange, call = *call](http::Response response) {
      pass_back(*exchange, call, std::move(response));
    });
  }

  void solve(Relay& relay, Call call, const Exchange& exchange) const {
    const std::string_view body = exchange->request().body;
    if (auto refusal = relay.refusal(body.size())) return pass_back(*exchange, call, std::move(*refusal));
    auto done = [call, exchange](const Reply& reply) {
      pass_back(*exchange, call, std::move(reply.response));
    };
    const Relay::Ticket ticket = relay.new_ticket();
    exchange->on_departure([&relay, ticket] { relay.cancel(ticket); });
    relay.submit(ticket,
                 {.call = call, .body = body, .client = client_of(*exchange), .done = std::move(done)});
  }

  static void ask(Route& route, Call call, const Exchange& exchange, Questions::Callback done) {
    const Relay::Ticket ticket = route.relay.new_ticket();
    exchange->on_departure([&route, ticket] { route.questions.cancel(ticket); });
    route.questions.ask(ticket, call, exchange->request().body, std::move(done));
  }

  void answer_info(const Exchange& exchange) {
    if (Route* awaited = router_.awaited_for_info()) {
      return ask(*awaited, Call::info, exchange, [this, exchange](http::Response response) {
        if (response.status == 200) return answer_info(exchange);
        pass_back(*exchange, Call::info, std::move(response));
      });
    }
    http::Response response{
        .body = Json(Json::Object{{"protocolVersion", 1.0}, {"models", router_.models()}}).dump()};
    response.headers.add(umbridge::slots_header, std::to_string(router_.capacity()));
    response.headers.add(umbridge::batch_header, std::to_string(umbridge::max_batch_points));
    response.headers.add(balancer_id_header, control_.id());
    exchange->reply(response);
  }

  std::string client_of(http::Exchange& exchange) const { return trace_ ? exchange.peer() : std::string(); }

  void show_status() {
    status_line_.show(summary_.line(router_, Clock::now()));
    next_status_.after(1s, [this] { show_status(); });
  }

  http::Loop loop_;
  std::unique_ptr<Trace> trace_;
  Router router_;
  Control control_{loop_, router_};
  http::Listener listener_;
  Summary summary_;
  StatusLine status_line_{60s};
  http::Timer next_status_{loop_};
};

}  // namespace

void balance(std::vector<PoolOptions> pools, const BalancerOptions& options) try {
  catch_interrupts();
  Balancer(std::move(pools), options).run();
} catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): this is how a balancer is told to end.
}

}  // namespace shoal::pool
