#include "hosts/ssh.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstring>

#include "core/text.hpp"
#include "hosts/script.hpp"

namespace shoal::hosts {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds first_pause = 1s;
constexpr std::chrono::seconds longest_pause = 60s;
/// After a denial. Sites lock out those who fail to log in too often.
constexpr std::chrono::seconds longest_penalty = 15min;

constexpr const char* find_shared = R"sh(
find_shared() {
  theirs=$(ssh -G -- "$1" 2>/dev/null </dev/null | sed -n 's/^controlpath //p')
  [[ -S $theirs ]] && ssh -F /dev/null -S "$theirs" -O check shared 2>/dev/null </dev/null
}
)sh";

// $1 is the host, and $2 the place for the control socket. $3, if not empty, is why only the user's shared
// connection may be used. The rest is for ssh. The login shell is there for the PATH and the modules that
// the user is used to.
constexpr const char* login = R"sh(
host=$1 control=$2 denial=$3
shift 3
rm -f "$control"
if find_shared "$host"; then
  ln -s "$theirs" "$control"
  master=no
elif [[ $denial ]]; then
  echo "$denial" >&2
  exit 255
else
  master=yes
fi
exec ssh -T -S "$control" -o ControlMaster=$master -o ControlPersist=no -o RemoteCommand=none \
  -o ClearAllForwardings=yes -o ForwardX11=no "$@" \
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

bool is_denial(std::string_view complaint) {
  return complaint.find("Permission denied") != complaint.npos ||
         complaint.find("Too many authentication failures") != complaint.npos;
}

std::string advice_on(std::string_view complaint, const std::string& name) {
  if (is_denial(complaint)) {
    return fmt::format(
        " Nobody can answer a prompt here. Load a key into ssh-agent; or, for a password or a second factor, "
        "set ControlMaster and ControlPath in ~/.ssh/config and keep `ssh -MNf {}` open.",
        name);
  }
  if (complaint.find("Host key verification failed") == complaint.npos) return "";
  return fmt::format(" Run `ssh {}` once at a terminal, and check the key that it shows.", name);
}

class SshHost final : public Host {
 public:
  SshHost(std::string name, Prompts prompts)
      : name_(std::move(name)), prompts_(prompts), folder_(make_private_folder()) {
    here_->leave_will("rm -rf " + word(folder_.string()));
  }

  Outcome stream(std::string_view script, const Streams& streams, std::chrono::seconds patience) override
      try {
    return connection()->run(script, patience, streams);
  } catch (const Unreachable& error) {
    throw Unreachable("cannot reach {}: {}{}", name_, error.what(),
                      prompts_ == Prompts::never ? advice_on(error.what(), name_) : "");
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
    const bool answered = shell_ && shell_->has_answered();
    pause_ = answered || !shell_ ? first_pause : std::min(2 * pause_, longest_pause);
    reached_before_ |= answered;
    logged_in_at_ = Clock::now();

    ProcessOptions ssh{.command = {"bash", "--norc", "-c", std::string(find_shared) + login, "shoal-ssh",
                                   name_, folder_ / "control"}};
    if (prompts_ == Prompts::never) {
      ssh.command.insert(ssh.command.end(), {standing_denial(answered), "-o", "BatchMode=yes"});
      ssh.environment["SSH_ASKPASS_REQUIRE"] = "never";  // BatchMode does not reach a jump host's ssh.
      shell_ = std::make_shared<Shell>(ssh, Terminal::none, login_patience);
    } else {
      ssh.command.emplace_back();
      shell_ = std::make_shared<Shell>(ssh, has_terminal() ? Terminal::shared : Terminal::none);
    }
    shell_->leave_will(will_);
    return shell_;
  }

  /// The host's last denial, while it is too early to log in again.
  std::string standing_denial(bool answered) {
    if (answered) penalty_ = first_pause;
    std::string said = shell_ && !answered ? std::string(trimmed(shell_->own_errors())) : "";
    if (is_denial(said) && Clock::now() < tried_at_ + penalty_) return said;
    if (is_denial(said)) penalty_ = std::min(4 * penalty_, longest_penalty);
    tried_at_ = Clock::now();
    return "";
  }

  const std::string name_;
  const Prompts prompts_;
  const std::unique_ptr<Host> here_ = make_host("");
  const std::filesystem::path folder_;

  std::mutex mutex_;
  std::shared_ptr<Shell> shell_;
  std::string will_;
  Clock::time_point logged_in_at_;
  std::chrono::seconds pause_ = first_pause;
  Clock::time_point tried_at_;
  std::chrono::seconds penalty_ = first_pause;
  bool reached_before_ = false;
  bool closed_ = false;

  std::mutex tunnels_mutex_;
  std::map<std::string, Tunnel> tunnels_;
  std::size_t tunnels_made_ = 0;
};

}  // namespace

bool has_shared_connection(const std::string& name) {
  return make_host("")
             ->run(fmt::format("{}find_shared {}", find_shared, word(name)), Host::usual_patience)
             .status == 0;
}

std::unique_ptr<Host> make_ssh_host(const std::string& name, Prompts prompts) {
  // ssh pastes the name into a ProxyCommand, where a shell reads it.
  const auto fits = [](unsigned char letter) {
    return std::isalnum(letter) || (letter && std::strchr("._-@:/[]%+", letter));
  };
  if (name.starts_with('-') || !std::ranges::all_of(name, fits)) {
    throw InputError("\"{}\" is no name of a host, such as login.example.org or me@cluster", name);
  }
  return std::make_unique<SshHost>(name, prompts);
}

}  // namespace shoal::hosts
