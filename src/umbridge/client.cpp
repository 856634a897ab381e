#include "umbridge/client.hpp"

#include <fmt/format.h>

namespace shoal::umbridge {

Client::Client(std::string_view url) : url_(http::Url::resolve(url)), connection_(loop_, url_) {}

Sizes Client::input_sizes(const std::string& model, const Json& config) {
  return decode_sizes(Call::input_sizes, call(Call::input_sizes, encode_question(model, config)));
}

Result Client::run(const Request& request) {
  return decode_result(request.operation, call(call_for(request.operation), encode_request(request)));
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
