#include "hosts/survey.hpp"

#include <fmt/ranges.h>

#include <fstream>
#include <random>

#include "core/text.hpp"
#include "hosts/queue.hpp"
#include "hosts/script.hpp"
#include "hosts/ssh.hpp"
#include "hosts/xsub.hpp"

namespace shoal::hosts {
namespace {

// Each script prints what it found, or fails with what is wrong and what to do.
constexpr const char* check_bash = R"sh(
((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 402)) ||
  { echo "bash $BASH_VERSION is too old: put 4.2 or later first on the PATH" >&2; exit 1; }
[[ -r /proc/self/stat ]] || { echo "this is $(uname -s), and jobs need Linux" >&2; exit 1; }
echo "bash $BASH_VERSION"
)sh";

constexpr const char* check_commands = R"sh(
missing=
for name; do type -t "$name" >/dev/null || missing+=", $name"; done
[[ -z $missing ]] || {
  echo "a login shell does not find ${missing#, }: extend the PATH, or load the module, in ~/.bash_profile" >&2
  exit 1
}
)sh";

// It leaves nothing behind, so it tries the nearest folder that exists.
constexpr const char* check_folder = R"sh(
cd && nearest=$1 || exit
until [[ -e $nearest ]]; do nearest=$(dirname -- "$nearest"); done
{ trial=$(mktemp -d -p "$nearest" .shoal-check-XXXXXX) && trap 'rm -rf "$trial"' EXIT &&
  echo : >"$trial/script" && chmod +x "$trial/script"; } ||
  { echo "so $1 cannot hold jobs: make room there, or choose another work_base_dir" >&2; exit 1; }
"$trial/script" 2>/dev/null || { echo "programs may not run in $1: choose another work_base_dir" >&2; exit 1; }
{ read -r _ && read -r _ _ _ free _; } < <(df -Ph -- "$nearest")
echo "$1 can be written to, and has $free free"
)sh";

std::string in_home(std::string_view folder) {
  if (folder == "~" || folder.starts_with("~/"))
    folder.remove_prefix(std::min<std::size_t>(2, folder.size()));
  return (folder.starts_with('/') ? "" : "~/") + word(folder);
}

class Survey {
 public:
  explicit Survey(const HostSpec& spec) : spec_(spec) {}

  std::vector<Finding> run() {
    if (!step("login", [this] { return log_in(); }) || !step("bash", [this] { return ask(check_bash); }))
      return findings_;
    if (step("tools", [this] { return find({"tar", "find", "base64", "head", "grep", "setsid", "mktemp"}); }))
      step("transfer", [this] { return transfer(); });
    if (!spec_.work_dir.empty() && step("work_base_dir", [this] { return folder(); }) &&
        !spec_.mounted_work_dir.empty())
      step("mounted_work_base_dir", [this] { return mount(); });
    if (!spec_.setup.empty()) step("setup", [this] { return set_up(); });
    step("scheduler", [this] { return scheduler(); });
    return findings_;
  }

 private:
  bool step(const char* subject, const std::function<std::string()>& attempt) {
    try {
      findings_.push_back({subject, false, attempt()});
    } catch (const Error& error) {
      findings_.push_back({subject, true, error.what()});
    }
    return !findings_.back().is_fault;
  }

  std::string ask(std::string_view script) { return std::string(trimmed(host_->output_of(script))); }

  std::string log_in() {
    host_ = make_host(spec_.ssh, Prompts::never);
    const std::string who = ask(R"sh(echo "$(id -un) on $HOSTNAME")sh");
    if (spec_.ssh.empty()) return who + ", which is this machine";
    if (!has_shared_connection(spec_.ssh)) return who + ", by ssh without a prompt";
    return who +
           ", through your shared connection (ControlMaster). If logging in takes a password or a second "
           "factor, results come home only while that connection is open";
  }

  std::string find(const std::vector<std::string>& commands) {
    ask(fmt::format("set -- {}{}", words(commands), check_commands));
    return fmt::format("found {}", fmt::join(commands, ", "));
  }

  std::string transfer() {
    std::string bytes;
    for (int i = 0; i < 256 * 64; ++i) bytes += static_cast<char>(i);
    std::string unsent = bytes;
    std::string received;
    const Outcome outcome = host_->stream(
        "cat",
        {[&] { return std::exchange(unsent, {}); }, [&](std::string_view piece) { received += piece; }},
        Host::usual_patience);
    if (received != bytes)
      throw Error("data came back changed ({}): GNU's base64, head and grep are needed", outcome.complaint());
    return "data goes there and back unchanged";
  }

  std::string folder() {
    return ask(fmt::format("set -- {}{}{}", in_home(spec_.work_dir),
                           spec_.scheduler == "xsub" ? xsub_path_check : "", check_folder));
  }

  /// This machine writes, since a mount may be slow to show it what others have written.
  std::string mount() {
    const std::string name = fmt::format(".shoal-check-{:08x}", std::random_device()());
    const std::string there = in_home(spec_.work_dir);
    const std::filesystem::path here = std::filesystem::path(spec_.mounted_work_dir) / name;
    ask("mkdir -p " + there);
    std::ofstream(here).put('\n');
    const bool same =
        host_->run(fmt::format("[[ -e {}/{} ]]", there, name), Host::usual_patience).status == 0;
    std::error_code ignored;
    std::filesystem::remove(here, ignored);
    if (!same)
      throw Error("{} is not the host's {}: mount it, or leave this setting empty", spec_.mounted_work_dir,
                  spec_.work_dir);
    return spec_.mounted_work_dir + " is the same folder";
  }

  std::string set_up() {
    const Outcome outcome = host_->run(command_after(spec_.setup, {"true"}), Host::usual_patience);
    if (outcome.status != 0) throw Error("it fails, and so would every job: {}", outcome.complaint());
    return "it succeeds";
  }

  std::string scheduler() {
    const std::unique_ptr<Scheduler> scheduler = make_scheduler(spec_.scheduler);
    if (!scheduler->has_nodes()) {
      const std::string found = spec_.ssh.empty() ? "" : ask("type -P sbatch || type -P qsub || true");
      if (found.empty()) return "none, so jobs run on the host itself";
      return fmt::format(
          "none, so jobs run on the host itself. It has {}: if it is a login node, name its scheduler",
          found);
    }
    find(scheduler->commands());
    const Outcome outcome = host_->run(scheduler->find_script("check"), Host::usual_patience);
    if (outcome.status != 0)
      throw Error("{} does not answer, so jobs would wait: {}", scheduler->name(), outcome.complaint());
    if (spec_.scheduler == "xsub") xsub_parameters_in(ask("xsub -t"));
    return scheduler->name() + " answers";
  }

  const HostSpec& spec_;
  std::unique_ptr<Host> host_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<HostParameter> parameters_of(const HostSpec& host) {
  if (host.scheduler != "xsub") return make_scheduler(host.scheduler)->parameters();
  const Outcome outcome =
      make_host(host.ssh, Prompts::never)
          ->run(fmt::format("set -- xsub{}xsub -t", check_commands), Host::usual_patience);
  if (outcome.status != 0) throw Error("xsub -t failed on {}: {}", host.name, outcome.complaint());
  return xsub_parameters_in(outcome.output);
}

std::string queue_text(const HostSpec& host) {
  // Without their arguments, in which any program of the user's may hold a secret.
  const char* script = host.scheduler == "none"
                           ? R"sh(ps -u "$(id -u)" -o pid,etime,pcpu,rss,comm --sort=-pcpu)sh"
                       : host.scheduler == "slurm" ? R"sh(squeue -u "$(id -un)")sh"
                       : host.scheduler == "xsub"  ? "xstat"
                                                   : R"sh(qstat -u "$(id -un)")sh";
  return make_host(host.ssh, Prompts::never)->output_of(script);
}

std::vector<Finding> check_host(const HostSpec& host) {
  return Survey(host).run();
}

}  // namespace shoal::hosts
