#include "hosts/shell.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <charconv>
#include <csignal>
#include <random>

#include "core/embedded_file.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "hosts/base64.hpp"
#include "hosts/reply_line.hpp"
#include "hosts/script.hpp"

namespace shoal::embedded {
std::span<const EmbeddedFile> host_scripts();
}

namespace shoal::hosts {
namespace {

constexpr std::size_t kept_error_bytes = 4096;
constexpr std::size_t most_feed_letters = 1 << 19;
/// A shell that takes no input for so long is given up.
constexpr timeval sending_patience{.tv_sec = 300, .tv_usec = 0};

// A killed program cannot say farewell, so a process between it and the shell does, on seeing its input end.
// A broken connection carries no farewell, and that is how the far side tells the two apart. Only
// whole commands are passed on. A `feed` that may have been cut short is filled up with line breaks, which
// mean nothing to base64 or to bash.
constexpr const char* messenger = R"sh(exec "$@" < <(
  trap '' HUP INT QUIT TERM
  exec 2>/dev/null
  unset TMOUT
  while IFS= read -r line; do
    printf '%s\n' "$line" || exit
    letters=
    [[ $line != "feed "* ]] || { letters=${line##* } && head -c "$letters"; } || exit
  done
  [[ -z $letters ]] || yes '' | head -c "$letters"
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

/// False at the end of the stream.
bool read_more(int descriptor, std::string& text) {
  std::array<char, 1 << 16> block;
  const ssize_t size = read(descriptor, block.data(), block.size());
  if (size > 0) text.append(block.data(), size);
  return size > 0 || (size < 0 && errno == EINTR);
}

}  // namespace

std::string Outcome::complaint() const {
  std::string_view said = trimmed(errors);
  // bash begins with its place in our script, which means nothing to the user.
  if (said.starts_with("main: line ")) said = trimmed(said.substr(said.find(':', said.find(':') + 1) + 1));
  return said.empty() ? fmt::format("exit status {}", status) : std::string(said);
}

Shell::Shell(const ProcessOptions& bash, Terminal terminal,
             std::optional<std::chrono::seconds> login_patience)
    : tag_(fmt::format("shoal{:08x}", std::random_device()())),
      child_(start(bash, terminal)),
      login_patience_(login_patience),
      listener_([this] { listen(); }) {
  setsockopt(child_.input.get(), SOL_SOCKET, SO_SNDTIMEO, &sending_patience, sizeof sending_patience);
  send(fmt::format("unset SHOAL_MESSENGER; tag={}\n{}", tag_, embedded::host_scripts()[0].content));
}

Shell::~Shell() {
  // A login that still waits ends here. A shell that has answered goes on to carry out its will.
  if (!has_answered()) kill(child_.id, SIGTERM);
  for (const Descriptor* end : {&child_.input, &child_.output}) shutdown(end->get(), SHUT_RDWR);
  listener_.join();
  std::thread([id = child_.id] { waitpid(id, nullptr, 0); }).detach();
}

Outcome Shell::run(std::string_view script, std::chrono::seconds patience, const Streams& streams) {
  const std::string quoted = word(script);
  std::unique_lock lock(mutex_);
  await_login(lock);
  const std::size_t number = ++last_call_;
  Call& call = calls_[number];
  call.streams = &streams;
  lock.unlock();
  send(fmt::format("{} {} {} {}\n", streams.input ? "start_fed" : "start", number,
                   streams.output ? "as_bytes" : "as_text", quoted));
  if (streams.input) feed(number, streams);
  lock.lock();
  const auto over = [&] { return call.done || call.failure || ended_; };
  while (!over() &&
         changed_.wait_for(lock, patience, [&, seen = call.pieces] { return over() || call.pieces > seen; }))
    continue;
  Call last = std::move(calls_.extract(number).mapped());
  if (last.failure) std::rethrow_exception(last.failure);
  if (last.done) return std::move(last.outcome);
  if (!ended_) throw Unreachable("no answer came within {} s", patience.count());
  const std::vector<std::string_view> lines = split(trimmed(own_errors_), '\n');
  const std::string_view said = greeted_ && !lines.empty() ? lines.back() : trimmed(own_errors_);
  throw Unreachable("{}", said.empty() ? "the connection ended" : said);
}

void Shell::await_login(std::unique_lock<std::mutex>& lock) {
  const auto settled = [this] { return greeted_ || ended_; };
  if (!login_patience_) return changed_.wait(lock, settled);
  if (changed_.wait_for(lock, *login_patience_, settled)) return;
  own_errors_ += fmt::format("\nthe login did not finish within {} s", login_patience_->count());
  ended_ = true;
  changed_.notify_all();
}

void Shell::feed(std::size_t number, const Streams& streams) {
  try {
    for (std::string piece; !ended() && !(piece = streams.input()).empty();) {
      const std::string text = to_base64(piece);
      for (std::size_t done = 0; done < text.size(); done += most_feed_letters) {
        const std::string_view letters = std::string_view(text).substr(done, most_feed_letters);
        send(fmt::format("feed {} {}\n{}", number, letters.size(), letters));
      }
    }
  } catch (...) {
    const std::lock_guard lock(mutex_);
    calls_.at(number).failure = std::current_exception();
  }
  send(fmt::format("end_feed {}\n", number));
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
  // The listener sees any other failure by itself.
  if (send_all(child_.input.get(), text) || errno != EAGAIN) return;
  for (const Descriptor* end : {&child_.input, &child_.output}) shutdown(end->get(), SHUT_RDWR);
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

void Shell::on_line(std::string_view line) {
  const std::optional<ReplyLine> reply = reply_in(line, tag_);
  if (!reply || !calls_.contains(reply->call)) return;
  const auto [number, kind, text] = *reply;
  auto& [outcome, done, streams, pieces, failure] = calls_.at(number);
  greeted_ = true;
  if (kind == 'o') outcome.output += unescaped(text);
  if (kind == 'e') outcome.errors += unescaped(text);
  if (kind == 'b' && streams && !failure) {
    ++pieces;
    try {
      streams->output(from_base64(text));
    } catch (...) {
      failure = std::current_exception();
    }
  }
  if (kind == 's') {
    std::from_chars(text.data(), text.data() + text.size(), outcome.status);
    done = true;
  }
}

}  // namespace shoal::hosts
