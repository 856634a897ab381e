#include "hosts/ssh.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstring>

#include "hosts/script.hpp"

namespace shoal::hosts {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds first_pause = 1s;
constexpr std::chrono::seconds longest_pause = 60s;

// $1 is the host, and $2 the place for the control socket. The login shell is there for the PATH and the
// modules that the user is used to.
constexpr const char* login = R"sh(
host=$1 control=$2
rm -f "$control"
theirs=$(ssh -G -- "$host" 2>/dev/null </dev/null | sed -n 's/^controlpath //p')
if [[ -S $theirs ]] && ssh -F /dev/null -S "$theirs" -O check shared 2>/dev/null </dev/null; then
  ln -s "$theirs" "$control"
  master=no
else
  master=yes
fi
exec ssh -T -S "$control" -o ControlMaster=$master -o ControlPersist=no -o RemoteCommand=none \
  -o ClearAllForwardings=yes -o ForwardX11=no \
  -o ConnectTimeout=30 -o ServerAliveInterval=10 -o ServerAliveCountMax=6 -- "$host" \
  "bash -l -c 'exec bash --norc -s'"
)sh";

/// A program in the background would be stopped by a prompt.
bool has_terminal() {
  const Descriptor terminal(open("/dev/tty", O_RDONLY | O_CLOEXEC));
  return terminal && tcgetpgrp(terminal.get()) == getpgrp();
}

/// Not under $TMPDIR, since the path of a socket has room for only 107 bytes.
std::filesystem::path make_private_folder() {
  std::string path = "/tmp/shoal-ssh-XXXXXX";
  if (!mkdtemp(path.data())) throw Error("cannot make a folder in /tmp: {}", std::strerror(errno));
  return path;
}

class SshHost final : public Host {
 public:
  explicit SshHost(std::string name) : name_(std::move(name)), folder_(make_private_folder()) {
    here_->leave_will("rm -rf " + word(folder_.string()));
  }

  Outcome run(std::string_view script, std::chrono::seconds patience) override try {
    return connection()->run(script, patience);
  } catch (const Unreachable& error) {
    throw Unreachable("cannot reach {}: {}", name_, error.what());
  }

  void leave_will(std::string script) override {
    const std::lock_guard lock(mutex_);
    will_ = std::move(script);
    if (shell_) shell_->leave_will(will_);
  }

  std::optional<Outcome> close(std::chrono::seconds patience) override {
    std::unique_lock lock(mutex_);
    closed_ = true;
    const std::shared_ptr<Shell> shell = shell_;
    const bool cut_off = reached_before_ && !shell->has_answered();
    lock.unlock();
    const auto outcome = shell ? shell->close(patience) : Outcome{};
    here_->close(patience);
    return cut_off ? std::nullopt : outcome;
  }

  std::filesystem::path tunnel(const std::string& address, std::uint16_t port) override {
    const std::shared_ptr<Shell> shell = connection();
    if (shell->own_errors().find("administratively prohibited") != std::string::npos) {
      throw InputError("{} forbids the forwarding of ports", name_);
    }
    const std::lock_guard lock(tunnels_mutex_);
    const std::string target = fmt::format("[{}]:{}", address, port);
    auto& [socket, carrier] = tunnels_[target];
    if (socket.empty()) socket = folder_ / std::to_string(++tunnels_made_);
    if (carrier.lock() != shell) {
      here_->output_of(removal(socket, target) + control("forward", socket, target));
      carrier = shell;
    }
    return socket;
  }

  void close_tunnel(const std::string& address, std::uint16_t port) override {
    const std::lock_guard lock(tunnels_mutex_);
    if (const auto tunnel = tunnels_.extract(fmt::format("[{}]:{}", address, port))) {
      here_->run(removal(tunnel.mapped().socket, tunnel.key()), usual_patience);
    }
  }

 private:
  struct Tunnel {
    std::filesystem::path socket;
    std::weak_ptr<Shell> carrier;
  };

  /// Without the user's configuration, whose own forwardings would be opened or cancelled too.
  std::string control(const char* request, const std::string& socket, const std::string& target) const {
    return words({"ssh", "-F", "/dev/null", "-S", folder_ / "control", "-O", request, "-L",
                  socket + ':' + target, "shared"});
  }

  std::string removal(const std::string& socket, const std::string& target) const {
    return fmt::format("{} 2>/dev/null; rm -f {}\n", control("cancel", socket, target), word(socket));
  }

  std::shared_ptr<Shell> connection() {
    const std::lock_guard lock(mutex_);
    if (closed_) throw Unreachable("the connection has been closed");
    if (shell_ && (!shell_->ended() || Clock::now() < logged_in_at_ + pause_)) return shell_;
    // Sites lock out those who fail to log in too often.
    const bool answered = shell_ && shell_->has_answered();
    pause_ = answered || !shell_ ? first_pause : std::min(2 * pause_, longest_pause);
    reached_before_ |= answered;
    logged_in_at_ = Clock::now();

    const ProcessOptions ssh{
        .command = {"bash", "--norc", "-c", login, "shoal-ssh", name_, folder_ / "control"}};
    shell_ = std::make_shared<Shell>(ssh, has_terminal() ? Terminal::shared : Terminal::none);
    shell_->leave_will(will_);
    return shell_;
  }

  const std::string name_;
  const std::unique_ptr<Host> here_ = make_host("");
  const std::filesystem::path folder_;

  std::mutex mutex_;
  std::shared_ptr<Shell> shell_;
  std::string will_;
  Clock::time_point logged_in_at_;
  std::chrono::seconds pause_ = first_pause;
  bool reached_before_ = false;
  bool closed_ = false;

  std::mutex tunnels_mutex_;
  std::map<std::string, Tunnel> tunnels_;
  std::size_t tunnels_made_ = 0;
};

}  // namespace

std::unique_ptr<Host> make_ssh_host(const std::string& name) {
  // ssh pastes the name into a ProxyCommand, where a shell reads it.
  const auto fits = [](unsigned char letter) {
    return std::isalnum(letter) || (letter && std::strchr("._-@:/[]%+", letter));
  };
  if (name.starts_with('-') || !std::ranges::all_of(name, fits)) {
    throw InputError("\"{}\" is no name of a host, such as login.example.org or me@cluster", name);
  }
  return std::make_unique<SshHost>(name);
}

}  // namespace shoal::hosts
