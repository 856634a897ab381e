#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace shoal::http {

constexpr std::size_t max_header_bytes = std::size_t{32} << 10;
constexpr std::size_t max_body_bytes = std::size_t{256} << 20;  ///< About ten million doubles.

/// Header fields, kept as their lines on the wire so that one buffer serves message after message.
class Headers {
 public:
  /// Neither part may hold a line break.
  void add(std::string_view name, std::string_view value);
  /// The first field of that name, in any letter case.
  std::optional<std::string_view> find(std::string_view name) const;
  const std::string& lines() const { return lines_; }
  void clear() { lines_.clear(); }

 private:
  std::string lines_;
};

struct Request {
  std::string method;
  std::string target;
  Headers headers;
  std::string body;
};

struct Response {
  int status = 200;
  Headers headers;
  std::string body;
};

/// A response whose body is {"error": {"type": ..., "message": ...}}.
Response error_response(int status, const std::string& type, const std::string& message);

/// Empties a buffer, and keeps its memory for the next message unless that is a lot.
void recycle(std::string& buffer);

}  // namespace shoal::http
