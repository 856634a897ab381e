#include "scripting/channel.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <thread>

#include "core/error.hpp"
#include "core/files.hpp"

namespace shoal::scripting {
namespace {

constexpr std::int64_t first_piece_bytes = 16 << 20;

}  // namespace

Channel::Channel(int socket) : socket_(socket), input_(fdopen(socket, "r"), std::fclose) {
  int type = 0;
  socklen_t size = sizeof type;
  if (!input_ || getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &size) != 0)
    throw InputError("descriptor {} is no socket; this command is for the Python and Ruby packages", socket);
  fcntl(socket, F_SETFL, 0);  // Scripts may make their sockets non-blocking.
}

std::optional<Message> Channel::receive() {
  char* line = nullptr;
  std::size_t room = 0;
  const ssize_t length = getline(&line, &room, input_.get());
  const std::unique_ptr<char, void (*)(void*)> owned(line, std::free);
  if (length <= 0 || line[length - 1] != '\n') return std::nullopt;
  Message message{Json::parse({line, static_cast<std::size_t>(length)})};
  const std::int64_t size = message.head.find("bytes") ? message.head.at("bytes").integer() : 0;
  if (size < 0) throw InputError("a message cannot have {} bytes", size);
  // Memory grows with what has come, and not with what was announced.
  for (std::int64_t done = 0; done < size; done = std::ssize(message.bytes)) {
    const std::size_t more = std::min(size - done, std::max(3 * done, first_piece_bytes));
    message.bytes.resize(done + more);
    if (std::fread(&message.bytes[done], 1, more, input_.get()) < more) return std::nullopt;
  }
  return message;
}

void Channel::send(Json::Object head, std::string_view bytes) {
  constexpr std::size_t worth_copying = 64 << 10;  // One write wakes the script once.
  head.emplace_back("bytes", bytes.size());
  std::string text = Json(std::move(head)).dump(Json::NonFinite::as_words) + '\n';
  if (bytes.size() <= worth_copying) text += std::exchange(bytes, {});
  if (!send_all(socket_, text) || !send_all(socket_, bytes))
    std::_Exit(EXIT_SUCCESS);  // The script has gone.
}

void Channel::leave_with_script() const {
  std::thread([socket = socket_, script = getppid()] {
    // Processes that the script has forked may keep its end open.
    constexpr int milliseconds = 250;
    pollfd end{.fd = socket, .events = POLLRDHUP};
    while (poll(&end, 1, milliseconds) <= 0 && getppid() == script) continue;
    std::_Exit(EXIT_SUCCESS);
  }).detach();
}

Vector numbers_in(std::string_view bytes) {
  Vector numbers(bytes.size() / sizeof(double));
  bytes.copy(reinterpret_cast<char*>(numbers.data()), numbers.size() * sizeof(double));
  return numbers;
}

}  // namespace shoal::scripting
