#include "umbridge/client.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "http/access.hpp"
#include "umbridge/batch.hpp"

namespace shoal::umbridge {
namespace {

/// How many points like this one fit a batch, and its reply, with room to spare.
std::size_t points_that_fit(const Request& point, const Sizes& outputs) {
  constexpr std::size_t bytes_per_number = 25;
  constexpr std::size_t bytes_per_error = 600;
  std::size_t numbers = std::reduce(outputs.begin(), outputs.end());
  for (const Vector& input : point.inputs) numbers += input.size();
  const std::size_t bytes =
      encode_question(point.model, point.config).size() + bytes_per_error + bytes_per_number * numbers;
  return http::max_body_bytes / 2 / bytes;
}

}  // namespace

Client::Client(std::string_view url)
    : url_(http::Url::resolve(http::with_token_filled_in(url))), connection_(loop_, url_) {}

Sizes Client::input_sizes(const std::string& model, const Json& config) {
  return decode_sizes(Call::input_sizes, call(Call::input_sizes, encode_question(model, config)));
}

Sizes Client::output_sizes(const std::string& model, const Json& config) {
  return decode_sizes(Call::output_sizes, call(Call::output_sizes, encode_question(model, config)));
}

std::vector<Operation> Client::operations(const std::string& model) {
  return decode_operations(call(Call::model_info, Json(Json::Object{{"name", model}}).dump()));
}

Result Client::run(const Request& request) {
  return decode_result(request.operation, call(call_for(request.operation), encode_request(request)));
}

void Client::evaluate_all(std::span<const Request> requests,
                          const std::function<void(std::span<const Result>)>& on_results) {
  if (requests.empty()) return;
  const http::Response info = call(Call::info, {});
  if (const auto fault = fault_in_info(info)) throw Error("{}", *fault);
  const Request& first = requests.front();
  const std::size_t most =
      std::min(batch_limit(info), points_that_fit(first, output_sizes(first.model, first.config)));
  while (!requests.empty()) {
    const std::vector<Result> results = most < 2 ? std::vector{run(requests.front())}
                                                 : run_batch(requests.first(std::min(most, requests.size())));
    on_results(results);
    requests = requests.subspan(results.size());
  }
}

std::vector<Result> Client::run_batch(std::span<const Request> requests) {
  std::vector<std::string> bodies(requests.size());
  std::ranges::transform(requests, bodies.begin(), encode_request);
  std::vector<Result> results;
  for (std::string& entry : entries_from(call(Call::evaluate_batch, join_batch(bodies)), requests.size())) {
    results.push_back(decode_result(Operation::evaluate, {.body = std::move(entry)}));
  }
  return results;
}

http::Response Client::call(Call call, std::string_view body) {
  http::Response response;
  connection_.send(method_of(call), path_of(call), body, [&](http::Answer& answer) {
    response =
        answer.fault == http::Fault::none
            ? std::move(answer.response)
            : encode_error(WorkerLost{fmt::format("no answer from {}: {}", url_.text(), answer.cause)});
    loop_.stop();
  });
  loop_.run_interruptibly();
  return response;
}

}  // namespace shoal::umbridge
