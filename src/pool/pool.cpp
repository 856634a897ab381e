#include "pool/pool.hpp"

#include <future>
#include <thread>

#include "core/cores.hpp"
#include "core/interrupt.hpp"
#include "pool/questions.hpp"
#include "umbridge/codec.hpp"

namespace shoal::pool {
namespace {

using umbridge::Call;

template <class T>
void await(const std::future<T>& future) {
  while (future.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) throw_if_interrupted();
}

/// A relay on a thread of its own.
class Pool final : public Evaluator {
 public:
  Pool(PoolOptions options, std::shared_ptr<Trace> trace, Verdict on_started)
      : trace_(std::move(trace)), relay_(loop_, std::move(options), trace_.get()) {
    relay_.fleet().start(std::move(on_started));
    thread_ = std::jthread([this] { loop_.run(); });
  }
  ~Pool() override {
    loop_.post([this] { loop_.stop(); });
  }

  ModelShape shape(const std::string& model, const Json& config) override {
    const std::string question = umbridge::encode_question(model, config);
    return {ask_sizes(Call::input_sizes, question), ask_sizes(Call::output_sizes, question)};
  }

  std::size_t slots() const override { return relay_.capacity(); }

  Ticket submit(Request request, Callback done) override {
    const auto body = std::make_shared<const std::string>(umbridge::encode_request(request));
    auto decode = [body, operation = request.operation, done = std::move(done)](const Reply& reply) {
      done({.result = umbridge::decode_result(operation, reply.response),
            .worker = reply.slot,
            .started = reply.started,
            .finished = reply.finished});
    };
    Job job{.call = umbridge::call_for(request.operation),
            .body = *body,
            .priority = request.priority,
            .pace = pace_of(request),
            .done = std::move(decode)};
    const Ticket ticket = relay_.new_ticket();
    loop_.post([this, ticket, job = std::move(job)]() mutable { relay_.submit(ticket, std::move(job)); });
    return ticket;
  }

  void cancel(Ticket ticket) override {
    loop_.post([this, ticket] { relay_.cancel(ticket); });
  }

 private:
  /// Evaluations of one model with one config are taken to be alike.
  std::shared_ptr<dispatch::Pace> pace_of(const Request& request) {
    if (request.operation != Operation::evaluate) return nullptr;
    const std::string kind = request.model + request.config.dump();
    const std::lock_guard lock(paces_mutex_);
    constexpr std::size_t most_kinds = 256;
    if (paces_.size() > most_kinds) paces_.clear();
    auto& pace = paces_[kind];
    if (!pace) pace = std::make_shared<dispatch::Pace>();
    return pace;
  }

  Sizes ask_sizes(Call call, const std::string& question) {
    const auto promise = std::make_shared<std::promise<http::Response>>();
    auto response = promise->get_future();
    loop_.post([=, this, ticket = relay_.new_ticket()] {
      questions_.ask(ticket, call, question,
                     [promise](const http::Response& answer) { promise->set_value(answer); });
    });
    await(response);
    return umbridge::decode_sizes(call, response.get());
  }

  http::Loop loop_;
  std::shared_ptr<Trace> trace_;
  Relay relay_;
  Questions questions_{loop_, relay_, false};
  std::mutex paces_mutex_;
  std::map<std::string, std::shared_ptr<dispatch::Pace>> paces_;
  std::jthread thread_;  // Last, so that it ends before the rest is destroyed.
};

/// Ready once every pool has started, or one has failed to.
struct Start {
  std::mutex mutex;
  std::size_t awaited;
  std::promise<std::optional<std::string>> first_failure;

  void on_verdict(const std::optional<std::string>& failure) {
    const std::lock_guard lock(mutex);
    if (awaited == 0) return;
    awaited = failure ? 0 : awaited - 1;
    if (awaited == 0) first_failure.set_value(failure);
  }
};

}  // namespace

std::vector<std::unique_ptr<Evaluator>> start_pools(std::vector<PoolOptions> pools,
                                                    const std::filesystem::path& trace) {
  settle(pools, allotted_cores());
  const auto shared_trace = trace.empty() ? nullptr : std::make_shared<Trace>(trace);
  const auto start = std::make_shared<Start>();
  start->awaited = pools.size();
  auto outcome = start->first_failure.get_future();
  std::vector<std::unique_ptr<Evaluator>> started;
  for (PoolOptions& pool : pools) {
    if (*pool.max_servers + pool.urls.size() == 0) throw InputError("a pool needs a command or a URL");
    started.push_back(std::make_unique<Pool>(std::move(pool), shared_trace,
                                             [start](const auto& failure) { start->on_verdict(failure); }));
  }
  if (started.empty()) return started;
  await(outcome);
  if (const auto failure = outcome.get()) throw InputError("{}", *failure);
  return started;
}

std::unique_ptr<Evaluator> begin_pool(PoolOptions options, Verdict on_started) {
  settle({&options, 1}, allotted_cores());
  return std::make_unique<Pool>(std::move(options), nullptr, std::move(on_started));
}

std::unique_ptr<Evaluator> start_pool(const PoolOptions& options) {
  return std::move(start_pools({options}).front());
}

}  // namespace shoal::pool
