#include "core/error.hpp"
#include "core/text.hpp"
#include "hosts/scheduler.hpp"
#include "hosts/script.hpp"

namespace shoal::hosts {
namespace {

// A job is "<process id>.<its start time>", since the id alone may pass to another process.
constexpr const char* identify = R"sh(
identify() {
  local stat fields
  read -r stat 2>/dev/null <"/proc/$1/stat" && read -ra fields <<<"${stat##*) }" && [[ ${fields[0]} != Z ]] &&
    identity=$1.${fields[19]}
}
lives() { identify "${1%.*}" && [[ $identity == "$1" ]]; }
)sh";

class Direct final : public Scheduler {
 public:
  std::string name() const override { return "the host"; }
  std::string describe(const JobId& job) const override { return "process " + job.substr(0, job.find('.')); }
  bool has_nodes() const override { return false; }
  std::size_t most_tasks() const override { return 1000; }
  std::vector<std::string> commands() const override { return {"setsid"}; }

  void check(const std::vector<std::string>& options) const override {
    if (!options.empty()) throw InputError("options for a scheduler need one, such as slurm");
  }

  std::vector<HostParameter> parameters() const override { return {}; }

  std::string job_file(const Submission& submission) const override {
    const std::string folder = submission.log_folder.empty() ? "." : submission.log_folder;
    return fmt::format("task=$1 cpus={}\nexec >{}/\"$HOSTNAME-$$.log\" 2>&1\n{}", submission.cpus.value_or(1),
                       word(folder), submission.script);
  }

  std::string submit_script(const Submission& submission) const override {
    return fmt::format(R"sh({}
hash setsid || exit
for ((task = 1; task <= {}; task++)); do
  setsid bash "$1" "$task" </dev/null &>/dev/null &
  identify $! || identity=$!.0
  echo "$identity"
done)sh",
                       identify, submission.tasks);
  }

  std::vector<JobId> jobs_in(std::string_view receipt, std::size_t /*tasks*/) const override {
    const std::vector<std::string_view> lines = split(receipt, '\n');
    return {lines.begin(), lines.end()};
  }

  bool is_silence(std::string_view /*complaint*/) const override { return false; }
  std::string find_script(const std::string& /*name*/) const override { return "true"; }

  std::string poll_script(const std::vector<JobId>& jobs) const override {
    return fmt::format(R"sh({}for job in {}; do if lives "$job"; then echo "$job"; fi; done)sh", identify,
                       words(jobs));
  }

  JobStates states_in(std::string_view answer) const override {
    JobStates states;
    for (const std::string_view job : split(answer, '\n')) states[JobId(job)] = {JobState::Phase::running};
    return states;
  }

  std::string cancel_script() const override {
    return fmt::format(
        R"sh({}
for job; do
  if lives "$job"; then kill -- "-${{job%.*}}" "${{job%.*}}" 2>/dev/null || true; fi
done)sh",
        identify);
  }
};

}  // namespace

std::unique_ptr<Scheduler> make_direct() {
  return std::make_unique<Direct>();
}

}  // namespace shoal::hosts
