#include "core/interrupt.hpp"

#include <atomic>
#include <csignal>

namespace shoal {
namespace {

std::atomic<bool> interrupted = false;

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // A program started with nohup must go on when its terminal closes.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

void throw_if_interrupted() {
  if (interrupted) throw Interrupted();
}

}  // namespace shoal
