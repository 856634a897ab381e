#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "core/json.hpp"
#include "core/vectors.hpp"

namespace shoal::scripting {

/// On the wire: the head as one line of JSON, whose "bytes" tells how many follow it.
struct Message {
  Json head;
  std::string bytes;
};

/// Carries messages between this program and the script that started it.
class Channel {
 public:
  /// Takes over the descriptor of a socket.
  explicit Channel(int socket);

  /// Nothing once the script has closed its end. Throws InputError if a message is malformed.
  std::optional<Message> receive();
  void send(Json::Object head, std::string_view bytes = {});
  /// Ends this process as soon as the script has closed its end or has died, whatever is in progress.
  void leave_with_script() const;

 private:
  int socket_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> input_;
};

/// Numbers travel as they lie in memory, since both ends are on one machine.
template <class Number>
std::string_view bytes_of(const std::vector<Number>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}
Vector numbers_in(std::string_view bytes);

}  // namespace shoal::scripting
