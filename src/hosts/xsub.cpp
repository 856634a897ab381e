#include "hosts/xsub.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "hosts/qsub.hpp"
#include "hosts/script.hpp"

namespace shoal::hosts {

const char* const xsub_path_check = R"sh(
[[ $1 != *[[:space:]\"\#\$\&\'\(\)\*\;\<\>\?\[\\\`\{\|]* ]] ||
  { echo "xsub passes paths to a shell unquoted, so $1 will not do: choose a plainer work_base_dir" >&2; exit 1; }
)sh";

namespace {

using Phase = JobState::Phase;

// A site's template sources the script, perhaps in another shell. Without a scheduler behind it, xdel kills
// the process group in which xsub ran, so that must not be ours.
constexpr const char* submit = R"sh(
mkdir -p "$1.d" && echo "bash $1" >"$1.d/shoal.sh" || exit
said=$(setsid xsub "$1.d/shoal.sh" -d "$1.d" -l "$1.d" -p "$parameters") || { echo "$said" >&2; exit 1; }
pattern='"job_id"[[:space:]]*:[[:space:]]*"?([^-",}[:space:]\][^",}[:space:]\]*)'
[[ $said =~ $pattern && ${BASH_REMATCH[1]} != @(null|0) ]] || { echo "xsub named no job: $said" >&2; exit 1; }
echo "${BASH_REMATCH[1]}"
)sh";

// xstat may call a job finished because the scheduler's own command failed, which shows only among the
// errors. So an answer counts only if those are known to be harmless.
constexpr const char* ask = R"sh(
gone='unknown job id|invalid job id|job has finished'
ask() {
  local both status
  both=$({ errors=$(xstat "$@" 2>&1 >&3); printf '\001%s\001%s' $? "$errors"; } 3>&1)
  reply=${both%%$'\001'*} errors=${both##*$'\001'} status=${both%$'\001'*}
  if grep -iE "$silence" <<<"$errors" >&2; then exit 1; fi
  [[ ${status##*$'\001'} == 0 && $reply == *'{'*'}'* ]] && ! grep -qviE "$gone|warning|^\s*$" <<<"$errors" &&
    reply="{${reply#*\{}" && reply="${reply%\}*}}"
}
)sh";

// One job in a state that xstat does not know spoils the answer for all, and an old xstat has no -m.
constexpr const char* list_jobs = R"sh(
echo "$*"
if ask -m "$@"; then echo "$reply" && exit; fi
list= answered= SECONDS=0
for job; do
  if ((SECONDS < 60)) && ask "$job"; then
    answered=yes
  elif ((SECONDS < 60)) && grep -qiE "$gone" <<<"$errors"; then
    answered=yes reply='{"status": "finished"}'
  else
    reply='{"status": "unknown"}'
  fi
  list+=",\"$job\": $reply"
done
[[ $answered ]] || { tail -n 3 <<<"${errors:-xstat printed no JSON}" >&2; exit 1; }
echo "{${list#,}}"
)sh";

/// Wrappers and profiles print other things around it.
Json json_in(std::string_view answer, const char* command) try {
  answer.remove_prefix(std::min(answer.find('{'), answer.size()));
  return Json::parse(answer.substr(0, answer.rfind('}') + 1));
} catch (const InputError& error) {
  throw Error("{} printed no JSON: {}", command, error.what());
}

std::string text_of(const Json* value) {
  if (!value || value->is_null()) return "";
  return value->is_string() ? value->string() : value->dump();
}

/// Ruby has its own names for a text's two ends.
std::string portable_format(std::string format) {
  if (format.starts_with("\\A")) format.replace(0, 2, "^");
  if (format.ends_with("\\z") || format.ends_with("\\Z")) format.replace(format.size() - 2, 2, "$");
  return format;
}

class Xsub final : public Scheduler {
 public:
  std::string name() const override { return "xsub"; }
  std::string describe(const JobId& job) const override { return "job " + job; }
  bool has_nodes() const override { return true; }
  std::size_t most_tasks() const override { return 1; }
  std::vector<std::string> commands() const override { return {"xsub", "xstat", "xdel"}; }
  void check(const std::vector<std::string>& /*options*/) const override {}
  std::vector<HostParameter> parameters() const override { return {}; }

  /// Fujitsu's schedulers call it the elapse time.
  std::optional<std::chrono::seconds> wall_time(const ParameterValues& parameters) const override {
    for (const char* key : {"walltime", "elapse"}) {
      if (const auto limit = Scheduler::wall_time({{"walltime", value_of(parameters, key)}})) return limit;
    }
    return std::nullopt;
  }

  std::optional<std::size_t> pack_cores(const ParameterValues& parameters) const override {
    return Scheduler::pack_cores({{"cores", value_of(parameters, "ppn")}}).value_or(1);
  }

  std::string job_file(const Submission& submission) const override {
    return job_file_with_log(submission, "1", std::to_string(submission.cpus.value_or(1)), "$HOSTNAME-$$");
  }

  std::string submit_script(const Submission& submission) const override {
    Json::Object parameters;
    for (const auto& [key, value] : submission.parameters) parameters.emplace_back(key, value);
    // xsub refuses a job that does not fill its `ppn`, as the last of a campaign's packs may not.
    const std::size_t least = submission.mpi_procs == 1 ? pack_cores(submission.parameters).value_or(1) : 1;
    parameters.emplace_back("mpi_procs", submission.mpi_procs);
    parameters.emplace_back("omp_threads", std::max(submission.cpus.value_or(1), least));
    return fmt::format("parameters={}{}{}", word(Json(parameters).dump()), xsub_path_check, submit);
  }

  std::vector<JobId> jobs_in(std::string_view receipt, std::size_t /*tasks*/) const override {
    return {JobId(trimmed(receipt))};
  }

  bool is_silence(std::string_view complaint) const override { return tells_of_silence(complaint); }

  /// xsub gives jobs no names. This only shows that it works, and that its scheduler does not complain.
  std::string find_script(const std::string& /*name*/) const override {
    return fmt::format(R"sh(xsub -t >/dev/null || exit
! xstat 2>&1 >/dev/null | grep -iE {} >&2)sh",
                       word(silence_pattern));
  }

  std::string poll_script(const std::vector<JobId>& jobs) const override {
    return fmt::format("set -- {}\nsilence={}{}{}", words(jobs), word(silence_pattern), ask, list_jobs);
  }

  /// The first line names the jobs.
  JobStates states_in(std::string_view answer) const override {
    const std::string_view jobs = answer.substr(0, answer.find('\n'));
    const Json all = json_in(answer.substr(jobs.size()), "xstat");
    JobStates states;
    for (const std::string_view job : split(jobs, ' ')) {
      const Json* entry = all.find(job);
      const std::string status = text_of(entry ? entry->find("status") : nullptr);
      if (status.empty()) throw Error("xstat gave no status for job {}", job);
      states[JobId(job)].phase = status == "finished"  ? Phase::ended
                                 : status == "running" ? Phase::running
                                                       : Phase::waiting;
    }
    return states;
  }

  std::string cancel_script() const override {
    return fmt::format(R"sh(silence={}{}
for job; do
  said=$(xdel "$job" 2>&1) && ! grep -qiE "$silence" <<<"$said" && continue
  ask "$job" && [[ $reply == *'"finished"'* ]] || grep -qiE "$gone" <<<"$errors" || {{ echo "$said" >&2; exit 1; }}
done)sh",
                       word(silence_pattern), ask);
  }
};

}  // namespace

std::vector<HostParameter> xsub_parameters_in(std::string_view answer) {
  const Json all = json_in(answer, "xsub -t");
  const Json* definitions = all.find("parameters");
  if (!definitions || !definitions->is_object()) throw Error("xsub -t listed no parameters");
  std::vector<HostParameter> parameters;
  for (const auto& [key, definition] : definitions->object()) {
    if (key == "mpi_procs" || key == "omp_threads") continue;
    parameters.push_back({key, text_of(definition.find("default")), text_of(definition.find("description")),
                          portable_format(text_of(definition.find("format")))});
    if (const Json* options = definition.find("options"); options && options->is_array()) {
      for (const Json& option : options->array()) parameters.back().options.push_back(text_of(&option));
    }
  }
  return parameters;
}

std::unique_ptr<Scheduler> make_xsub() {
  return std::make_unique<Xsub>();
}

}  // namespace shoal::hosts
