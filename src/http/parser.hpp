#pragma once

#include <memory>
#include <string_view>

#include "http/message.hpp"

namespace shoal::http {

enum class Progress { incomplete, complete, malformed, header_too_large, body_too_large };

/// Reads message after message into one Request or Response, with Beast's parser.
template <class Message>
class Parser {
 public:
  explicit Parser(Message& message);
  ~Parser();

  /// Removes what it has understood from the front of `input`; offer the rest again with more.
  /// The first call after a complete message begins the next.
  Progress feed(std::string_view& input);
  /// The peer has closed. True if that completes a message whose length was not stated.
  bool finish();

  bool header_done() const;
  bool keep_alive() const;  ///< Known once the header is done.

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The words that follow a status code in a status line.
std::string_view reason_phrase(int status);

}  // namespace shoal::http
