#include "hosts/shell.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <charconv>
#include <csignal>
#include <random>

#include "core/embedded_file.hpp"
#include "hosts/script.hpp"

namespace shoal::embedded {
std::span<const EmbeddedFile> host_scripts();
}

namespace shoal::hosts {
namespace {

constexpr std::size_t kept_error_bytes = 4096;

// A killed program cannot say farewell, so a process between it and the shell does, on seeing its input end.
// A broken connection carries no farewell, and that is how the far side tells the two apart.
constexpr const char* messenger = R"sh(exec "$@" < <(
  trap '' HUP INT QUIT TERM
  exec 2>/dev/null
  unset TMOUT
  while IFS= read -r line; do printf '%s\n' "$line" || exit; done
  echo farewell
))sh";

PipedChild start(ProcessOptions bash, Terminal terminal) {
  // Ctrl-C reaches whatever shares the terminal, and the connection must outlast it.
  const std::string deafness = terminal == Terminal::shared ? "trap '' HUP INT QUIT\n" : "";
  bash.environment["SHOAL_MESSENGER"] = deafness + messenger;
  bash.command.insert(bash.command.begin(),
                      {"bash", "--norc", "-c", "eval \"$SHOAL_MESSENGER\"", "shoal-shell"});
  return start_piped(bash, terminal);
}

void append_unescaped(std::string& text, std::string_view piece) {
  for (std::size_t i = 0; i < piece.size(); ++i) {
    if (piece[i] == '%') {
      text += piece.substr(i, 3) == "%0A" ? '\n' : '%';
      i += 2;
    } else {
      text += piece[i];
    }
  }
}

/// False at the end of the stream.
bool read_more(int descriptor, std::string& text) {
  std::array<char, 1 << 16> block;
  const ssize_t size = read(descriptor, block.data(), block.size());
  if (size > 0) text.append(block.data(), size);
  return size > 0 || (size < 0 && errno == EINTR);
}

}  // namespace

std::string Outcome::complaint() const {
  const std::string_view said = trimmed(errors);
  return said.empty() ? fmt::format("exit status {}", status) : std::string(said);
}

Shell::Shell(const ProcessOptions& bash, Terminal terminal)
    : tag_(fmt::format("shoal{:08x}", std::random_device()())),
      child_(start(bash, terminal)),
      listener_([this] { listen(); }) {
  send(fmt::format("unset SHOAL_MESSENGER; tag={}\n{}", tag_, embedded::host_scripts()[0].content));
}

Shell::~Shell() {
  // A login that still waits ends here. A shell that has answered goes on to carry out its will.
  if (!has_answered()) kill(child_.id, SIGTERM);
  for (const Descriptor* end : {&child_.input, &child_.output}) shutdown(end->get(), SHUT_RDWR);
  listener_.join();
  std::thread([id = child_.id] { waitpid(id, nullptr, 0); }).detach();
}

Outcome Shell::run(std::string_view script, std::chrono::seconds patience) {
  const std::string quoted = word(script);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return greeted_ || ended_; });
  const std::size_t number = ++last_call_;
  const Call& call = calls_[number];
  lock.unlock();
  send(fmt::format("start {} {}\n", number, quoted));
  lock.lock();
  changed_.wait_for(lock, patience, [&] { return call.done || ended_; });
  Call last = std::move(calls_.extract(number).mapped());
  if (last.done) return std::move(last.outcome);
  if (!ended_) throw Unreachable("no answer came within {} s", patience.count());
  const std::vector<std::string_view> lines = split(trimmed(own_errors_), '\n');
  const std::string_view said = greeted_ && !lines.empty() ? lines.back() : trimmed(own_errors_);
  throw Unreachable("{}", said.empty() ? "the connection ended" : said);
}

void Shell::leave_will(std::string_view script) {
  send(fmt::format("will={}\n", word(script)));
}

std::optional<Outcome> Shell::close(std::chrono::seconds patience) {
  shutdown(child_.input.get(), SHUT_WR);
  std::unique_lock lock(mutex_);
  const Call& will = calls_.at(0);
  const bool known =
      !greeted_ || (changed_.wait_for(lock, patience, [&] { return will.done || ended_; }) && will.done);
  ended_ = true;
  changed_.notify_all();
  return known ? std::optional(will.outcome) : std::nullopt;
}

bool Shell::ended() const {
  const std::lock_guard lock(mutex_);
  return ended_;
}

bool Shell::has_answered() const {
  const std::lock_guard lock(mutex_);
  return greeted_;
}

std::string Shell::own_errors() const {
  const std::lock_guard lock(mutex_);
  return own_errors_;
}

void Shell::send(std::string_view text) {
  const std::lock_guard lock(sending_);
  while (!text.empty()) {
    const ssize_t sent = ::send(child_.input.get(), text.data(), text.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;  // The listener sees the end too.
    text.remove_prefix(std::max<ssize_t>(sent, 0));
  }
}

void Shell::listen() {
  std::array<pollfd, 2> streams{{{child_.output.get(), POLLIN, 0}, {child_.errors.get(), POLLIN, 0}}};
  auto& [output, errors] = streams;
  std::string unread;
  for (bool open = true; open;) {
    if (poll(streams.data(), streams.size(), -1) < 0) continue;
    const std::lock_guard lock(mutex_);
    if (errors.revents) {  // First, since they explain an end of the output.
      if (!read_more(errors.fd, own_errors_)) errors.fd = -1;
      if (own_errors_.size() > kept_error_bytes) own_errors_.erase(0, own_errors_.size() - kept_error_bytes);
    }
    if (output.revents) open = read_more(output.fd, unread);
    const std::size_t whole = unread.rfind('\n') + 1;
    for (const std::string_view line : split(std::string_view(unread).substr(0, whole), '\n')) on_line(line);
    unread.erase(0, whole);
    ended_ |= !open;
    changed_.notify_all();
  }
}

/// A reply is "<tag> <call> <kind> <text>".
void Shell::on_line(std::string_view line) {
  if (!line.starts_with(tag_ + ' ')) return;
  line.remove_prefix(tag_.size() + 1);
  std::size_t number = 0;
  line.remove_prefix(std::from_chars(line.data(), line.data() + line.size(), number).ptr - line.data());
  const auto found = calls_.find(number);
  if (found == calls_.end() || line.size() < 3) return;
  auto& [outcome, done] = found->second;
  const std::string_view text = line.substr(3);
  greeted_ = true;
  if (line[1] == 'o') append_unescaped(outcome.output, text);
  if (line[1] == 'e') append_unescaped(outcome.errors, text);
  if (line[1] == 's') {
    std::from_chars(text.data(), text.data() + text.size(), outcome.status);
    done = true;
  }
}

}  // namespace shoal::hosts
