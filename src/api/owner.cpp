#include "api/owner.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <ranges>

#include "api/environment.hpp"
#include "api/log.hpp"
#include "api/notifier.hpp"
#include "api/service.hpp"
#include "core/interrupt.hpp"
#include "core/printable.hpp"
#include "core/process.hpp"
#include "core/terminal.hpp"
#include "study/simulator_servers.hpp"

namespace shoal::api {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto marker_check_interval = 250ms;
constexpr auto time_to_finish = 5s;  // For operations in progress, once the owner is to leave.
constexpr std::string_view ready_word = "ready";

fs::path stop_note(const fs::path& workspace) {
  return private_folder(workspace) / "stopped";
}

/// Short, because a start takes milliseconds, and an idle owner keeps other login nodes out.
std::chrono::duration<double> idle_time() {
  const char* given = std::getenv("SHOAL_IDLE_SECONDS");
  return std::chrono::duration<double>(given ? std::max(0.1, std::atof(given)) : 10);
}

/// One process's time as the owner.
class Tenure {
 public:
  Tenure(fs::path folder, const Offer& offer, bool on_demand)
      : folder_(std::move(folder)),
        offer_(offer),
        on_demand_(on_demand),
        listener_(loop_, offer.is_plain() ? offer.port : 0,
                  [this](const auto& exchange) { handle(services_.front(), exchange); },
                  {.token = token_, .strict = true}),
        claim_(folder_, listener_.port(), token_, on_demand) {
    // Others get a port and a token of their own, and the marker's stay with this user's commands.
    if (!offer.is_plain()) {
      shared_listener_.emplace(
          loop_, offer.port, [this](const auto& exchange) { handle(services_.back(), exchange); },
          offer.access());
    }
    catch_interrupts();
    std::signal(SIGPIPE, [](int) {});  // Children would inherit SIG_IGN.
  }

  bool claim() { return claim_.take(); }

  void open() {
    fs::current_path(folder_);
    unlink(stop_note(folder_).c_str());
    unsetenv("SHOAL_WORKSPACE");
    offer_agent(folder_, true);
    use_linked_agent();
    save_search_paths(folder_);
    workspace_ = study::open_workspace_with_pools(folder_);
    if (!on_demand_) campaign::keep_queries_ready(*workspace_);
    notifier_.emplace(*workspace_, offer_.public_url);
    source_.emplace(*workspace_, folder_);
    services_.emplace_back(loop_, *source_, Privilege::manage, on_demand_);
    if (shared_listener_) services_.emplace_back(loop_, *source_, offer_.privilege, false);
  }

  bool has_pending() { return count_pending(*workspace_) > 0; }
  std::string url() const { return shared_listener_ ? shared_listener_->url() : own_url(); }
  std::string own_url() const { return fmt::format("http://127.0.0.1:{}/t/{}", listener_.port(), token_); }

  void run() {
    look_around();
    try {
      loop_.run_interruptibly();
    } catch (const Interrupted&) {
      for (Service& service : services_) service.leave();
      http::Timer patience(loop_);
      patience.after(time_to_finish, [] { quit("operations are still in progress"); });
      do {
        loop_.run();
      } while (!std::ranges::all_of(services_, &Service::is_quiet));
    } catch (const std::exception& error) {
      quit(error.what());
    }
    if (!has_pending()) forget_search_paths(folder_);
  }

 private:
  /// Writes nothing more. The next owner recovers as it does after SIGKILL.
  [[noreturn]] static void quit(std::string_view cause) {
    log(fmt::format("process {} ends at once: {}", getpid(), cause));
    _exit(1);
  }

  void handle(Service& service, const std::shared_ptr<http::Exchange>& exchange) {
    if (claim_.is_lost()) {
      exchange->reply(http::error_response(503, leaving_error, "the owner has lost the workspace"));
      return look_around();
    }
    service.handle(exchange);
  }

  void look_around() {
    if (claim_.is_lost()) quit("the workspace was moved, deleted or taken by force");
    Service& service = services_.front();
    if (on_demand_ && service.is_quiet() && Clock::now() - service.last_used() > idle_time_ &&
        !campaign::has_work(*workspace_)) {
      service.leave();
    }
    watch_.after(marker_check_interval, [this] { look_around(); });
  }

  fs::path folder_;
  Offer offer_;
  bool on_demand_;
  std::chrono::duration<double> idle_time_ = idle_time();
  std::string token_ = http::new_token();
  http::Loop loop_;
  http::Timer watch_{loop_};
  http::Listener listener_;
  std::optional<http::Listener> shared_listener_;
  Claim claim_;  // It outlasts the open workspace.
  std::shared_ptr<campaign::Workspace> workspace_;
  std::optional<Notifier> notifier_;
  std::optional<OwnSource> source_;
  std::list<Service> services_;
};

std::string read_to_end(const Descriptor& source) {
  std::string text;
  std::array<char, 4096> block;
  for (ssize_t size = 0; (size = read(source.get(), block.data(), block.size())) > 0;)
    text.append(block.data(), size);
  return text;
}

/// Whoever waits for the end of a pipe that the starting command inherited must not wait for the owner.
void close_inherited_descriptors() {
  const std::vector<fs::path> open(fs::directory_iterator("/proc/self/fd"), {});
  for (const fs::path& entry : open) {
    if (const int number = std::stoi(entry.filename()); number > STDERR_FILENO) close(number);
  }
}

void tell_starter(std::string_view message) {
  std::ignore = write(STDOUT_FILENO, message.data(), message.size());
  const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  dup2(nothing.get(), STDIN_FILENO);
  dup2(nothing.get(), STDOUT_FILENO);
}

void signal_and_wait(const fs::path& workspace, const Owner& owner, int signal) {
  kill(owner.pid, signal);
  kill(owner.pid, SIGCONT);
  const auto deadline = Clock::now() + 4 * time_to_finish;
  for (auto found = find_owner(workspace); found && found->marker == owner.marker;
       found = find_owner(workspace)) {
    if (Clock::now() > deadline)
      throw Error("process {} does not end; `shoal stop --force` kills it", owner.pid);
    std::this_thread::sleep_for(2ms);
  }
}

}  // namespace

std::string own_program() {
  constexpr std::string_view mark = " (deleted)";
  const std::string path = fs::read_symlink("/proc/self/exe");
  return path.ends_with(mark) ? path.substr(0, path.size() - mark.size()) : path;
}

fs::path locate_workspace(const std::string& given) {
  const char* named = std::getenv("SHOAL_WORKSPACE");
  const fs::path chosen = !given.empty() ? given : named && *named ? named : "shoal-data";
  const fs::path folder = fs::weakly_canonical(fs::absolute(chosen));
  return folder.has_filename() ? folder : folder.parent_path();
}

void serve(const fs::path& workspace, const Offer& offer) {
  const auto refuse_rival = [&] {
    auto owner = find_owner(workspace);
    if (owner && !owner->is_here) refuse_distant(workspace, *owner);
    if (owner && !owner->on_demand) {
      throw Error("process {} already serves {} on port {}", owner->pid, workspace.string(), owner->port);
    }
    return owner;
  };
  refuse_rival();
  fs::create_directories(workspace);
  Tenure tenure(workspace, offer, false);
  while (!tenure.claim()) {
    throw_if_interrupted();
    if (const auto owner = refuse_rival()) dismiss(workspace, *owner);
  }
  const auto changed = saved_search_paths(workspace);
  also_keep_log(workspace);
  tenure.open();
  if (!changed.empty() && tenure.has_pending()) {
    print_note(
        fmt::format("Runs that wait now get this shell's {}.", fmt::join(std::views::keys(changed), ", ")));
  }
  announce(workspace, offer, tenure.url());
  if (offer.privilege != Privilege::manage)
    print_note(fmt::format("For yourself, with all rights: {}/", tenure.own_url()));
  log(fmt::format("process {} owns the workspace", getpid()));
  tenure.run();
}

void start_owner(const fs::path& workspace) {
  const PipedChild child =
      start_piped({.command = {own_program(), "serve", "--on-demand", "--workspace", workspace},
                   .environment = saved_search_paths(workspace)},
                  Terminal::none);
  const std::string told = read_to_end(child.output);
  waitpid(child.id, nullptr, 0);
  if (told == ready_word) return;
  if (!told.empty()) throw Error("{}", told);
  if (const std::string errors = read_to_end(child.errors); !errors.empty()) {
    throw Error("cannot start the workspace's owner: {}", errors);
  }
}

void serve_on_demand(const fs::path& workspace) try {
  close_inherited_descriptors();
  // A command that waits for hours should not be the parent, which alone could reap us.
  if (fork() > 0) _exit(0);
  Tenure tenure(workspace, {}, true);
  if (!tenure.claim()) return tell_starter(ready_word);
  open_log(workspace);
  tenure.open();
  log(fmt::format("process {} owns the workspace", getpid()));
  tell_starter(ready_word);
  tenure.run();
  log(fmt::format("process {} leaves", getpid()));
} catch (const std::exception& error) {
  log(error.what());
  tell_starter(error.what());
}

void dismiss(const fs::path& workspace, const Owner& owner) {
  signal_and_wait(workspace, owner, SIGTERM);
}

std::optional<Owner> stop_owner(const fs::path& workspace, bool force) {
  std::optional<Owner> owner = find_owner(workspace);
  if (owner && !owner->is_here && !force) refuse_distant(workspace, *owner);
  if (owner) std::ofstream{stop_note(workspace)};
  if (owner && owner->is_here) {
    signal_and_wait(workspace, *owner, force ? SIGKILL : SIGTERM);
  } else if (owner) {
    fs::remove(owner->marker);
    std::this_thread::sleep_for(4 * marker_check_interval);  // If it lives after all, it sees this and ends.
  }
  clear_dead_markers(workspace);
  forget_search_paths(workspace);
  return owner;
}

bool was_stopped(const fs::path& workspace) {
  return fs::exists(stop_note(workspace));
}

void refuse_distant(const fs::path& workspace, const Owner& owner) {
  throw Error(
      "{} is owned by process {} on {}. Run the command there, or `shoal stop` there first. If that machine "
      "is gone for good, `shoal stop --force` frees the workspace",
      workspace.string(), owner.pid, owner.host);
}

}  // namespace shoal::api
