#include "hosts/qsub.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "hosts/script.hpp"

namespace shoal::hosts {
namespace {

// qsub -V would show the environment to every user through qstat, and it garbles functions such as
// `module`. So it goes in a private file, less what describes this machine, this login or this job.
// Grid Engine takes the exit statuses 99 and 100 for orders to run a job again or to hold it.
constexpr const char* starter = R"sh(
(
  umask 077
  export -n ${!PBS_@} ${!SGE_@} ${!JOB_@} ${!SSH_@} ${!XDG_SESSION_@} XDG_RUNTIME_DIR KRB5CCNAME HOST HOSTNAME \
    PWD OLDPWD SHLVL TMP TMPDIR ENVIRONMENT NCPUS NHOSTS NQUEUES NSLOTS PE PE_HOSTFILE QUEUE REQNAME REQUEST \
    RESTARTED CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES GPU_DEVICE_ORDINAL
  { export -p && export -pf; } >"$1.env"
) || exit
starter=$(LC_ALL=C printf '#!/bin/bash\ntrap : TERM USR1 USR2\n. %q\nbash %q || exit 1' "$1.env" "$1")
)sh";

}  // namespace

const char* const silence_pattern =
    "cannot connect|unable to contact|unable to send message|timed out|timeout|zero bytes were|commlib error|"
    "failed receiving gdi|end of file|premature end|communication failure|connection refused|protocol error";

std::string job_file_with_log(const Submission& submission, std::string_view task, std::string_view cpus,
                              std::string_view log_name) {
  return fmt::format(
      "task={} cpus={}\ncd {} || exit\nexec >{}/\"{}.log\" 2>&1\n{}", task, cpus, word(submission.directory),
      word(submission.log_folder.empty() ? "." : submission.log_folder), log_name, submission.script);
}

std::string qsub_script(std::string_view qsub, std::string_view id_pattern) {
  return fmt::format(R"sh({}said=$({} <<<"$starter") || {{ echo "$said" >&2; exit 1; }}
grep -oEm 1 {} <<<"$said" || {{ echo "qsub named no job: $said" >&2; exit 1; }})sh",
                     starter, qsub, word(id_pattern));
}

std::string qdel_script(std::string_view harmless) {
  return fmt::format(R"sh(
(($#)) || exit 0
said=$(qdel "$@" 2>&1) && exit
[[ $said ]] && ! grep -viE {} <<<"$said" >&2
)sh",
                     word(harmless));
}

void add_if_given(std::vector<std::string>& command, const char* flag, const Submission& submission,
                  const char* key) {
  const std::string value = value_of(submission.parameters, key);
  if (!value.empty()) command.insert(command.end(), {flag, value});
}

void refuse_options(const std::vector<std::string>& options, std::initializer_list<std::string_view> taken) {
  const auto found = std::ranges::find_first_of(options, taken);
  if (found != options.end())
    throw InputError("qsub cannot be given {}: shoal submits and follows the jobs itself", *found);
}

bool tells_of_silence(std::string_view complaint) {
  return std::ranges::any_of(
      split(silence_pattern, '|'),
      [said = lower_case(complaint)](std::string_view sign) { return said.find(sign) != said.npos; });
}

}  // namespace shoal::hosts
