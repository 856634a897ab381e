#include "pool/balancer.hpp"

#include <cstdio>

#include "core/interrupt.hpp"
#include "http/listener.hpp"
#include "pool/relay.hpp"
#include "umbridge/dialects.hpp"

namespace shoal::pool {
namespace {

using umbridge::Call;

void forward(Relay& relay, const std::shared_ptr<http::Exchange>& exchange) {
  const std::optional<Call> call = umbridge::route(*exchange);
  if (!call) return;
  const auto pass_back = [&relay, call = *call, exchange](const Reply& reply) {
    reply.response.headers.clear();
    if (call == Call::info) reply.response.headers.add(umbridge::slots_header, std::to_string(relay.slots()));
    umbridge::reply(*exchange, call, std::move(reply.response));
  };
  const Relay::Ticket ticket = relay.new_ticket();
  exchange->on_departure([&relay, ticket] { relay.cancel(ticket); });
  relay.submit(ticket, {.call = *call, .body = exchange->request().body, .priority = 0, .done = pass_back});
}

}  // namespace

void balance(const PoolOptions& options, std::uint16_t port) try {
  catch_interrupts();
  http::Loop loop;
  Relay relay(loop, options);
  const http::Listener listener(loop, port, [&relay](const auto& exchange) { forward(relay, exchange); });
  relay.start();
  fmt::print(stderr, "Balancing over {} server{} at http://127.0.0.1:{}\n", relay.slots(),
             relay.slots() == 1 ? "" : "s", listener.port());
  loop.run_interruptibly();
} catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): this is how a balancer is told to end.
}

}  // namespace shoal::pool
