#include "core/process.hpp"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <iterator>
#include <sstream>
#include <thread>

#include "core/error.hpp"
#include "core/plain_number.hpp"

// Null before glibc 2.29, as on RHEL 8.
extern "C" [[gnu::weak]] int posix_spawn_file_actions_addchdir_np(posix_spawn_file_actions_t*,
                                                                  const char*) noexcept;

namespace shoal {

// A killed program cleans nothing up, so each child has a guardian: a shell that waits for the end of
// a pipe that only we hold, and then ends session $1. The process group would not do, since timeout,
// mpirun and shells with job control make groups of their own. A look at all processes is slow on a login
// node, so it looks again only once those that it found have gone.
const char* const guardian_script = R"sh(
read -r _
session=$1
all='/proc/[0-9]*/stat'
signal() {
  name=$1 found=
  shift
  for file in $(grep -lsE "\) [^Z] [0-9]+ [0-9]+ $session [^)]*\$" "$@"); do
    id=${file#/proc/}
    kill -s "$name" "${id%/stat}" && found="$found $file"
  done
  [ -n "$found" ]
}
until_gone() {
  tries=45 next=$1
  while signal "$next" $all; do
    next=$2
    while [ $((tries -= 1)) -ge 0 ] || return 1; signal 0 $found; do
      if [ "$tries" -ge 40 ]; then sleep 0.005; else sleep 0.05; fi
    done
  done
}
until_gone TERM 0
ended=$?
kill -s KILL -- "-$session"
[ "$ended" = 0 ] || until_gone KILL KILL
)sh";

namespace {

struct Pipe {
  Descriptor read_end;
  Descriptor write_end;
};

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error("cannot make a pipe: {}", std::strerror(errno));
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Pipe make_socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error("cannot make a pair of sockets: {}", std::strerror(errno));
  }
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::string own_path() {
  const char* path = std::getenv("PATH");
  return path && *path ? path : "/usr/local/bin:/usr/bin:/bin";
}

/// posix_spawnp would search our PATH, and not the child's.
std::string locate(const ProcessOptions& options) {
  const std::string& name = options.command.at(0);
  if (name.find('/') != std::string::npos) return name;
  const auto given = options.environment.find("PATH");
  std::istringstream folders(given == options.environment.end() ? own_path() : given->second);
  for (std::string folder; std::getline(folders, folder, ':');) {
    const auto candidate = std::filesystem::absolute(options.directory / folder / name);
    if (access(candidate.c_str(), X_OK) == 0 && is_regular_file(candidate)) return candidate;
  }
  throw InputError("cannot run {}: there is no such program on the PATH", name);
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry; ++entry) {
    if (!changes.contains(std::string(*entry, std::strcspn(*entry, "=")))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : changes) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = const_cast<char*>(words[i].c_str());
  return pointers;
}

/// Returns an error number, as `start` does.
int spawn_in(const std::filesystem::path& directory, posix_spawn_file_actions_t& actions, const auto& start) {
  if (directory.empty()) return start();
  if (posix_spawn_file_actions_addchdir_np) {
    posix_spawn_file_actions_addchdir_np(&actions, directory.c_str());
    return start();
  }
  // A thread can have a working directory of its own, which the child inherits.
  int fault = 0;
  std::thread([&] {
    fault = unshare(CLONE_FS) == 0 && chdir(directory.c_str()) == 0 ? start() : errno;
  }).join();
  return fault;
}

/// Without the terminal, a program starts in a new session, which also keeps Ctrl-C from it.
/// An absent descriptor stands for /dev/null.
pid_t spawn(const ProcessOptions& options, const Descriptor& input, const Descriptor& output,
            const Descriptor& errors, Terminal terminal = Terminal::none) {
  const std::string program = locate(options);
  const std::vector<std::string> environment = environment_with(options.environment);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int target : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (const Descriptor& source = target == STDIN_FILENO    ? input
                                   : target == STDOUT_FILENO ? output
                                                             : errors) {
      posix_spawn_file_actions_adddup2(&actions, source.get(), target);
    } else {
      posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0);
    }
  }

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  const int session = terminal == Terminal::none ? POSIX_SPAWN_SETSID : 0;
  posix_spawnattr_setflags(&attributes, session | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  sigset_t signals;
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);

  pid_t child = 0;
  const int fault = spawn_in(options.directory, actions, [&] {
    return posix_spawn(&child, program.c_str(), &actions, &attributes, pointers_to(options.command).data(),
                       pointers_to(environment).data());
  });
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (fault != 0) throw InputError("cannot run {}: {}", options.command[0], std::strerror(fault));
  return child;
}

/// It leaves the process unreaped, so that its number cannot pass to a stranger whom we would signal.
std::optional<std::string> ending_of(pid_t process) {
  siginfo_t info{};
  if (waitid(P_PID, process, &info, WEXITED | WNOHANG | WNOWAIT) != 0) return "ended";
  if (info.si_pid == 0) return std::nullopt;
  if (info.si_code == CLD_EXITED) return fmt::format("exited with status {}", info.si_status);
  return fmt::format("was ended by signal {} ({})", info.si_status, strsignal(info.si_status));
}

void reap(pid_t process) {
  while (waitpid(process, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void kill_and_reap(pid_t leader) {
  kill(-leader, SIGKILL);
  reap(leader);
}

}  // namespace

Process::Process(const ProcessOptions& options) {
  Pipe output = make_pipe();
  Pipe lifeline = make_pipe();
  fcntl(output.read_end.get(), F_SETFL, O_NONBLOCK);
  child_ = spawn(options, Descriptor(), output.write_end, output.write_end);
  try {
    // The script travels in the environment to keep the list of processes readable.
    guardian_ =
        spawn({.command = {"/bin/sh", "-c", "eval \"$SCRIPT\"", "shoal-guardian", std::to_string(child_)},
               .directory = "/",
               .environment = {{"SCRIPT", guardian_script},
                               {"LC_ALL", "C"},
                               {"PATH", "/usr/bin:/bin:" + own_path()}}},
              lifeline.read_end, Descriptor(), Descriptor());
  } catch (...) {
    kill_and_reap(child_);
    throw;
  }
  output_ = std::move(output.read_end);
  lifeline_ = std::move(lifeline.write_end);
}

Process::~Process() {
  stop();
  reap(guardian_);
  kill_and_reap(child_);  // In case somebody killed the guardian.
}

std::optional<std::string> Process::ending() const {
  return ending_of(child_);
}

bool Process::gone() const {
  return !lifeline_ && ending_of(guardian_);
}

PipedChild start_piped(const ProcessOptions& options, Terminal terminal) {
  Pipe input = make_socket_pair();
  Pipe output = make_socket_pair();
  Pipe errors = make_socket_pair();
  return {spawn(options, input.read_end, output.write_end, errors.write_end, terminal),
          std::move(input.write_end), std::move(output.read_end), std::move(errors.read_end)};
}

std::vector<std::string> stat_fields(pid_t process) {
  std::string stat;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), stat);
  std::istringstream rest(stat.substr(stat.rfind(')') + 1));
  return {std::istream_iterator<std::string>(rest), {}};
}

std::map<pid_t, SessionUsage> usage_by_session() {
  constexpr std::size_t session = 3, first_time = 11, last_time = 14, resident_pages = 21;
  std::map<pid_t, SessionUsage> sums;
  std::error_code unreadable;
  for (std::filesystem::directory_iterator entry("/proc", unreadable), end; entry != end;
       entry.increment(unreadable)) {
    const auto process = plain_number<pid_t>(entry->path().filename().string());
    if (!process) continue;
    const std::vector<std::string> fields = stat_fields(*process);
    if (fields.size() <= resident_pages) continue;
    SessionUsage& sum = sums[std::atoi(fields[session].c_str())];
    for (std::size_t time = first_time; time <= last_time; ++time) {
      sum.cpu_seconds += static_cast<double>(std::atoll(fields[time].c_str())) / sysconf(_SC_CLK_TCK);
    }
    sum.resident_bytes += std::atoll(fields[resident_pages].c_str()) * sysconf(_SC_PAGESIZE);
  }
  return sums;
}

std::string path_with_own_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().string() + ':' + own_path();
}

void raise_open_file_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  // Children inherit it, and some close every possible descriptor in a loop.
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 1 << 16));
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace shoal
