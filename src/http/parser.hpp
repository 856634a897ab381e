#pragma once

#include <memory>
#include <string_view>

#include "http/message.hpp"

namespace shoal::http {

/// Those after `complete` are faults.
enum class Progress { incomplete, header_done, complete, malformed, header_too_large, body_too_large };

/// Reads message after message into one Request or Response, with Beast's parser.
template <class Message>
class Parser {
 public:
  explicit Parser(Message& message);
  ~Parser();

  /// Removes what it has understood from the front of `input`; offer the rest again with more.
  /// It stops once between the header and the body, before it sets memory aside for that.
  /// The first call after a complete message begins the next.
  Progress feed(std::string_view& input);
  /// The peer has closed. True if that completes a message whose length was not stated.
  bool finish();

  // Known once the header is done.
  bool keep_alive() const;
  bool is_version_1_0() const;
  std::size_t stated_length() const;  ///< 0 if the header states none.
  /// For a message whose body the caller takes away as it comes.
  void lift_body_limit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The words that follow a status code in a status line.
std::string_view reason_phrase(int status);

}  // namespace shoal::http
