#include "http/parser.hpp"

#include <type_traits>
#include <utility>

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <boost/beast/version.hpp>

namespace shoal::http {
namespace {

namespace wire = boost::beast::http;
using Text = boost::beast::string_view;
using ErrorCode = boost::system::error_code;

/// Fills a message's own strings, where Beast's message classes would allocate for every field.
template <class Message>
class Reader final : public wire::basic_parser<std::is_same_v<Message, Request>> {
 public:
  explicit Reader(Message& message) : message_(message) {
    this->header_limit(max_header_bytes);
    this->body_limit(max_body_bytes);
    message.headers.clear();
    recycle(message.body);
  }

  int version = 11;

 private:
  void on_request_impl(wire::verb, Text method, Text target, int stated_version, ErrorCode&) override {
    if constexpr (std::is_same_v<Message, Request>) {
      version = stated_version;
      message_.method.assign(method.data(), method.size());
      message_.target.assign(target.data(), target.size());
    }
  }
  void on_response_impl(int status, Text, int, ErrorCode&) override {
    if constexpr (std::is_same_v<Message, Response>) message_.status = status;
  }
  void on_field_impl(wire::field, Text name, Text value, ErrorCode& error) override {
    message_.headers.add({name.data(), name.size()}, {value.data(), value.size()});
    // Beast's own limit forgets the fields that earlier reads brought.
    if (message_.headers.lines().size() > max_header_bytes) error = wire::error::header_limit;
  }
#if BOOST_BEAST_VERSION >= 359
  void on_trailer_field_impl(wire::field, Text, Text, ErrorCode&) override {}
#endif
  void on_header_impl(ErrorCode&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>& length, ErrorCode&) override {
    if (length) message_.body.reserve(*length);
  }
  std::size_t on_body_impl(Text part, ErrorCode&) override {
    message_.body.append(part.data(), part.size());
    return part.size();
  }
  void on_chunk_header_impl(std::uint64_t, Text, ErrorCode&) override {}
  std::size_t on_chunk_body_impl(std::uint64_t, Text part, ErrorCode& error) override {
    return on_body_impl(part, error);
  }
  void on_finish_impl(ErrorCode&) override {}

  Message& message_;
};

}  // namespace

template <class Message>
struct Parser<Message>::State {
  Message& message;
  std::optional<Reader<Message>> reader;
};

template <class Message>
Parser<Message>::Parser(Message& message) : state_(std::make_unique<State>(message)) {
  state_->reader.emplace(message);
}

template <class Message>
Parser<Message>::~Parser() = default;

template <class Message>
Progress Parser<Message>::feed(std::string_view& input) {
  auto& reader = state_->reader;
  if (reader->is_done()) reader.emplace(state_->message);
  while (!input.empty()) {
    ErrorCode error;
    const bool in_header = !reader->is_header_done();
    input.remove_prefix(reader->put(boost::asio::const_buffer(input.data(), input.size()), error));
    if (!error) {
      if (reader->is_done()) return Progress::complete;
      if (in_header && reader->is_header_done()) return Progress::header_done;
    } else if (error == wire::error::need_more) {
      // Also bounds the line that introduces a chunk, which Beast 1.81 does not.
      return input.size() >= max_header_bytes ? Progress::header_too_large : Progress::incomplete;
    } else if (error == wire::error::header_limit) {
      return Progress::header_too_large;
    } else {
      return error == wire::error::body_limit ? Progress::body_too_large : Progress::malformed;
    }
  }
  return Progress::incomplete;
}

template <class Message>
bool Parser<Message>::finish() {
  auto& reader = *state_->reader;
  if (reader.is_done() || !reader.is_header_done()) return false;
  ErrorCode error;
  reader.put_eof(error);
  return !error;
}

template <class Message>
bool Parser<Message>::is_version_1_0() const {
  return state_->reader->version == 10;
}

template <class Message>
std::size_t Parser<Message>::stated_length() const {
  return state_->reader->content_length().value_or(0);
}

template <class Message>
void Parser<Message>::lift_body_limit() {
  state_->reader->body_limit(boost::none);
}

template <class Message>
bool Parser<Message>::keep_alive() const {
  return state_->reader->keep_alive();
}

template class Parser<Request>;
template class Parser<Response>;

std::string_view reason_phrase(int status) {
  const Text phrase = wire::obsolete_reason(wire::int_to_status(status));
  return {phrase.data(), phrase.size()};
}

}  // namespace shoal::http
