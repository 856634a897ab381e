#include "hosts/transfer.hpp"

#include <sys/socket.h>
#include <sys/wait.h>

#include <future>

#include "core/files.hpp"

namespace shoal::hosts {
namespace {

constexpr std::size_t piece_bytes = 3 << 17;  // One feed of a Shell.

/// Short only at the end of the stream.
std::string next_piece(const Descriptor& stream) {
  std::string piece(piece_bytes, '\0');
  ssize_t size = 0;
  while ((size = recv(stream.get(), piece.data(), piece.size(), MSG_WAITALL)) < 0 && errno == EINTR) continue;
  piece.resize(std::max<ssize_t>(size, 0));
  return piece;
}

/// Reads in the background, so that the writer never waits.
std::future<std::string> gather(const Descriptor& stream) {
  return std::async(std::launch::async, [&stream] {
    std::string text;
    for (std::string piece; !(piece = next_piece(stream)).empty();) text += piece;
    return text;
  });
}

/// The near end of a transfer. Its script comes through a socket, since an argument is limited to 128 kB.
class Near {
 public:
  explicit Near(std::string_view script)
      : child_(start_piped({.command = {"bash", "--norc", "-c", "IFS= read -rd '' script; eval \"$script\""}},
                           Terminal::none)),
        errors_(gather(child_.errors)) {
    send_all(child_.input.get(), std::string(script) + '\0');
  }
  ~Near() {
    for (const Descriptor* end : {&child_.input, &child_.output}) shutdown(end->get(), SHUT_RDWR);
    if (errors_.valid()) wait();
  }

  const Descriptor& input() const { return child_.input; }
  const Descriptor& output() const { return child_.output; }

  Outcome wait() {
    int status = -1;
    while (waitpid(child_.id, &status, 0) < 0 && errno == EINTR) continue;
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), "", errors_.get()};
  }

 private:
  PipedChild child_;
  std::future<std::string> errors_;
};

void insist_on(const Outcome& outcome) {
  if (outcome.status != 0) throw Error("{}", outcome.complaint());
}

}  // namespace

std::string upload(Host& host, std::string_view here, std::string_view there) {
  Near near(here);
  shutdown(near.input().get(), SHUT_WR);
  Outcome far =
      host.stream(there, {.input = [&] { return next_piece(near.output()); }}, Host::usual_patience);
  insist_on(near.wait());
  insist_on(far);
  return std::move(far.output);
}

std::string download(Host& host, std::string_view there, std::string_view here) {
  Near near(here);
  const Outcome far =
      host.stream(there, {.output = [&](std::string_view piece) { send_all(near.input().get(), piece); }},
                  Host::usual_patience);
  insist_on(far);
  shutdown(near.input().get(), SHUT_WR);
  std::string output = gather(near.output()).get();
  insist_on(near.wait());
  return output;
}

}  // namespace shoal::hosts
