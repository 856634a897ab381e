#include "core/terminal.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

// Nothing here uses fmt::print, which would throw, and end the program, if the terminal had gone.
namespace shoal {
namespace {

constexpr const char* clear_line = "\r\x1b[K";

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

bool stderr_has_room() {
  pollfd wanted{.fd = STDERR_FILENO, .events = POLLOUT};
  return poll(&wanted, 1, 0) == 1 && wanted.revents == POLLOUT;
}

}  // namespace

void print_note(const std::string& note) {
  std::fputs(((isatty(STDERR_FILENO) == 1 ? clear_line : "") + note + '\n').c_str(), stderr);
}

StatusLine::StatusLine(std::chrono::seconds log_interval)
    : on_terminal_(isatty(STDERR_FILENO) == 1), log_interval_(log_interval) {}

StatusLine::~StatusLine() {
  if (on_terminal_) std::fputs(clear_line, stderr);
}

void StatusLine::show(const std::string& text, bool is_news) {
  const auto now = std::chrono::steady_clock::now();
  const bool due = is_news || (now - last_logged_ >= log_interval_ && text != logged_);
  if (!(on_terminal_ || due) || !stderr_has_room()) return;
  if (on_terminal_) {
    // A job in the background would write over its user's prompt.
    if (const pid_t owner = tcgetpgrp(STDERR_FILENO); owner > 0 && owner != getpgrp()) return;
    std::fputs((clear_line + text.substr(0, terminal_width() - 1)).c_str(), stderr);
  } else {
    last_logged_ = now;
    logged_ = text;
    std::fputs((text + '\n').c_str(), stderr);
  }
}

}  // namespace shoal
