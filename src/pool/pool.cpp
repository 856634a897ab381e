#include "pool/pool.hpp"

#include <future>
#include <thread>

#include "core/interrupt.hpp"
#include "pool/relay.hpp"
#include "umbridge/codec.hpp"

namespace shoal::pool {
namespace {

using umbridge::Call;

/// A relay on a thread of its own.
class Pool final : public Evaluator {
 public:
  explicit Pool(const PoolOptions& options) : relay_(loop_, options) {
    relay_.start();
    thread_ = std::jthread([this] { loop_.run(); });
  }
  ~Pool() override { loop_.stop(); }

  ModelShape shape(const std::string& model, const Json& config) override {
    const std::string question = umbridge::encode_question(model, config);
    return {ask_sizes(Call::input_sizes, question), ask_sizes(Call::output_sizes, question)};
  }

  std::size_t slots() const override { return relay_.slots(); }

  Ticket submit(Request request, Callback done) override {
    return post(umbridge::call_for(request.operation), umbridge::encode_request(request), request.priority,
                [operation = request.operation, done = std::move(done)](const Reply& reply) {
                  done({.result = umbridge::decode_result(operation, reply.response),
                        .worker = reply.slot,
                        .started = reply.started,
                        .finished = reply.finished});
                });
  }

  void cancel(Ticket ticket) override {
    loop_.post([this, ticket] { relay_.cancel(ticket); });
  }

 private:
  Ticket post(Call call, std::string text, int priority, Job::Callback done) {
    const Ticket ticket = relay_.new_ticket();
    const auto body = std::make_shared<const std::string>(std::move(text));
    Job job{call, *body, priority, [body, done = std::move(done)](Reply& reply) { done(reply); }};
    loop_.post([this, ticket, job = std::move(job)]() mutable { relay_.submit(ticket, std::move(job)); });
    return ticket;
  }

  Sizes ask_sizes(Call call, const std::string& question) {
    const auto promise = std::make_shared<std::promise<http::Response>>();
    auto response = promise->get_future();
    post(call, question, 0, [promise](const Reply& reply) { promise->set_value(reply.response); });
    while (response.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
      throw_if_interrupted();
    }
    return umbridge::decode_sizes(call, response.get());
  }

  http::Loop loop_;
  Relay relay_;
  std::jthread thread_;  // Last, so that it ends before the rest is destroyed.
};

}  // namespace

std::unique_ptr<Evaluator> start_pool(const PoolOptions& options) {
  return std::make_unique<Pool>(options);
}

}  // namespace shoal::pool
