// What arrives over a socket.
#include <sys/socket.h>

#include <algorithm>
#include <array>

#include "api/files.hpp"
#include "api/shapes.hpp"
#include "core/descriptor.hpp"
#include "core/printable.hpp"
#include "http/gate.hpp"
#include "http/parser.hpp"
#include "scripting/channel.hpp"
#include "targets.hpp"
#include "umbridge/batch.hpp"
#include "umbridge/codec.hpp"
#include "umbridge/dialects.hpp"
#include "umbridge/outline.hpp"

namespace shoal::fuzz {
namespace {

using http::Progress;

/// NaN equals no number, so values are compared as text.
std::string text_of(const Json& value) {
  return value.dump(Json::NonFinite::as_words);
}

std::optional<Json> parsed(std::string_view text) {
  std::optional<Json> value;
  accepts([&] { value = Json::parse(text); });
  return value;
}

void json(std::string_view input) {
  std::optional<Json> commented;
  accepts([&] { commented = Json::parse_with_comments(input); });
  const std::optional<Json> value = parsed(input);
  if (!value) return;
  expect(commented && text_of(*commented) == text_of(*value));
  expect(text_of(Json::parse(text_of(*value))) == text_of(*value));
  expect(Json::parse(value->dump_indented()) == Json::parse(value->dump()));
}

/// The balancer routes by the outline, and the server reads the whole: they must see one request.
void request(std::string_view input) {
  umbridge::Outline outline;
  const bool has_outline = accepts([&] { outline = umbridge::outline_of(input); });
  std::string standard(input);
  expect(accepts([&] { umbridge::standardise(standard); }) == has_outline);
  const std::optional<Json> body = parsed(input);
  if (!body || !body->is_object()) return;
  expect(has_outline);
  for (const auto& [key, text] : {std::pair("name", outline.name), std::pair("config", outline.config)}) {
    if (!text.empty()) expect(text_of(Json::parse(text)) == text_of(body->at(key)));
  }
  for (const Operation operation :
       {Operation::evaluate, Operation::gradient, Operation::apply_jacobian, Operation::apply_hessian}) {
    const auto again = [&](const Json& text) {
      return umbridge::encode_request(umbridge::decode_request(operation, text));
    };
    std::string encoded;
    if (!accepts([&] { encoded = again(*body); })) continue;
    expect(again(Json::parse(encoded)) == encoded);
    expect(again(Json::parse(standard)) == encoded);
  }
}

void batch(std::string_view input) {
  for (const int status : {200, 500})
    expect(umbridge::entries_from({.status = status, .body = std::string(input)}, 3).size() <= 3);
  std::vector<std::string_view> entries;
  const bool is_split = accepts([&] { entries = umbridge::split_batch(input); });
  if (is_split) expect(umbridge::split_batch(umbridge::join_batch(entries)) == entries);
  const std::optional<Json> list = parsed(input);
  if (!list || !list->is_array() || !std::ranges::all_of(list->array(), &Json::is_object)) return;
  expect(is_split && text_of(Json::parse(umbridge::join_batch(entries))) == text_of(*list));
}

void reply(std::string_view input) {
  for (const int status : {200, 400}) {
    const http::Response response{.status = status, .body = std::string(input)};
    umbridge::fault_in_info(response);
    accepts<Error>([&] { umbridge::decode_sizes(umbridge::Call::input_sizes, response); });
    accepts<Error>([&] { umbridge::decode_operations(response); });
    expect(umbridge::split_batch('[' + umbridge::entry_from(response) + ']').size() == 1);
    if (status != 200) expect(umbridge::is_protocol_error(umbridge::as_protocol_error(response)));
    for (const Operation operation : {Operation::evaluate, Operation::gradient}) {
      const auto again = [&](const http::Response& sent) {
        return umbridge::encode_result(operation, umbridge::decode_result(operation, sent));
      };
      const http::Response encoded = again(response);
      if (encoded.status == 200) expect(again(encoded).body == encoded.body);
      for (const char* agent : {"python", "cpp-httplib", "httr2"}) {
        http::Request client;
        client.headers.add("User-Agent", agent);
        http::Response adapted = response;
        umbridge::adapt(umbridge::call_for(operation), client, adapted);
      }
    }
  }
}

/// The first message, from reads of this size.
template <class Message>
std::optional<Message> message_in(std::string_view input, std::size_t piece) {
  Message message;
  http::Parser<Message> parser(message);
  for (std::size_t begin = 0, end = 0; end < input.size();) {
    end = std::min(end + piece, input.size());
    std::string_view unread = input.substr(begin, end - begin);
    Progress progress = parser.feed(unread);
    if (progress == Progress::header_done && parser.stated_length() > input.size()) return std::nullopt;
    if (progress == Progress::header_done) progress = parser.feed(unread);
    if (progress == Progress::complete) return message;
    if (progress != Progress::incomplete) return std::nullopt;
    begin = end - unread.size();
  }
  return parser.finish() ? std::optional(message) : std::nullopt;
}

template <class Message>
std::optional<Message> message_in(std::string_view input) {
  const auto whole = message_in<Message>(input, input.size()), dribbled = message_in<Message>(input, 3);
  if (whole && dribbled)
    expect(whole->body == dribbled->body && whole->headers.lines() == dribbled->headers.lines());
  return whole;
}

void message(std::string_view input) {
  if (const auto response = message_in<http::Response>(input))
    expect(umbridge::batch_limit(*response) <= umbridge::max_batch_points);
  const auto request = message_in<http::Request>(input);
  if (!request) return;
  expect(umbridge::batch_budget(*request).count() >= 0);
  const std::string token = "0123456789abcdef";
  static const std::array gates{http::Gate({.token = token}), http::Gate({.token = token, .strict = true})};
  for (const http::Gate& gate : gates) {
    http::Request stranger = *request, owner = *request;
    expect(!gate.admit(stranger, std::nullopt).admission || input.find(token) != input.npos);
    gate.admit(owner, http::Admission::owner);
  }
}

void url(std::string_view input) {
  expect(http::percent_decoded(http::percent_encoded(input)) == input);
  accepts([&] { http::percent_decoded(input); });
  accepts([&] { http::parse_port(input, "port"); });
  expect(http::without_tokens(http::without_tokens(input)) == http::without_tokens(input));
  expect(printable_line(input).find_first_of("\n\x1b") == std::string::npos);
  if (http::WebAddress address; accepts([&] { address = http::WebAddress::parse(input, "URL"); }))
    expect(!address.host.empty() && address.origin.find(address.host) != std::string::npos);
  // The host is fixed and numeric, so nothing is looked up.
  accepts([&] {
    expect(http::Url::resolve(fmt::format("http://127.0.0.1:{}", input)).addresses.at(0).is_loopback());
  });
}

void network(std::string_view input) {
  const auto first = http::Address::parse(input.substr(0, input.find('/')));
  if (first) expect(http::Address::parse(first->host()).value().host() == first->host());
  accepts([&] {
    const http::Network range(input);
    expect(first && range.contains(*first));
  });
}

void range(std::string_view input) {
  for (const std::int64_t size : {0, 1, 1000}) {
    const auto part = api::range_in(input, size);
    if (part) expect(part->first >= 0 && part->second > 0 && part->second <= size - part->first);
  }
}

void shapes(std::string_view input) {
  accepts<Error>([&] { api::Shapes::read(input); });
}

void channel(std::string_view input) {
  std::array<int, 2> ends{};
  expect(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
  scripting::Channel channel(ends[0]);
  send(Descriptor(ends[1]).get(), input.data(), input.size(), MSG_DONTWAIT);
  accepts([&] {
    while (const auto message = channel.receive()) expect(message->bytes.size() < input.size());
  });
}

}  // namespace

Targets wire_targets() {
  return {{"json", json},
          {"umbridge_request", request},
          {"umbridge_batch", batch},
          {"umbridge_reply", reply},
          {"http_message", message},
          {"url", url},
          {"network", network},
          {"http_range", range},
          {"api_shapes", shapes},
          {"channel", channel}};
}

}  // namespace shoal::fuzz
