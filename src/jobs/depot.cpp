#include "jobs/depot.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <random>

#include "core/cores.hpp"
#include "core/embedded_file.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "hosts/script.hpp"
#include "hosts/transfer.hpp"
#include "jobs/command_line.hpp"
#include "jobs/directory.hpp"
#include "jobs/runner.hpp"

namespace shoal::embedded {
std::span<const EmbeddedFile> job_scripts();
}

namespace shoal::jobs {
namespace {

namespace fs = std::filesystem;
using hosts::word;

constexpr std::chrono::hours erasing_patience{1};

const std::string& library() {
  static const std::string text = [] {
    std::string all;
    for (const EmbeddedFile& file : embedded::job_scripts()) all += file.content;
    return all;
  }();
  return text;
}

/// Lanes of an earlier release may still be reading theirs.
const std::string& library_name() {
  static const std::string name = fmt::format("worker-{:016x}.sh", std::hash<std::string>()(library()));
  return name;
}

/// It tells this workspace's folder on the host from those of others.
std::string token_in(const fs::path& scratch) {
  const fs::path file = scratch / "token";
  if (!exists(file)) {
    std::random_device random;
    write_file(file, fmt::format("{:08x}{:08x}", random(), random()));
    make_durable({&scratch, 1});
  }
  return read_file(file, 64);
}

std::string ids_of(std::span<const Job* const> jobs) {
  std::string text;
  for (const Job* job : jobs) text += ' ' + word(job->id);
  return text;
}

std::string settings_of(const Batch& batch) {
  const Program& program = batch.program;
  const std::string command = command_line(program, {});
  const double limit = batch.resources.time_limit.value_or(0);
  const std::string texts = program.command + '\n' + program.version_command;
  const bool is_aware = texts.find("$$") != texts.npos || texts.find("${$}") != texts.npos;
  return fmt::format(
      "_command={} _program={}\n_version={}\n_source_dir={}\n_is_aware={} _is_mpi={} _procs={} "
      "_threads={}\n"
      "_limit={:.0f} _limit_text='{} s'\n",
      word(command), word(lone_program(command)), word(program.version_command), word(program.source_dir),
      is_aware ? "1" : "", program.is_mpi, batch.resources.mpi_procs, batch.resources.omp_threads,
      std::ceil(4 * std::min(limit, 1e12)), limit);
}

}  // namespace

class Depot::Dock {
 public:
  explicit Dock(const fs::path& scratch) {
    fs::create_directories(scratch / "docks");
    std::string pattern = scratch / "docks" / "XXXXXX";
    if (!mkdtemp(pattern.data())) throw Error("cannot write {}: {}", scratch.string(), std::strerror(errno));
    path = pattern;
  }
  Dock(const Dock&) = delete;
  ~Dock() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path;
};

Depot::Depot(hosts::HostSpec spec, const fs::path& scratch)
    : spec_(std::move(spec)), scratch_(absolute(scratch)) {}

hosts::Host& Depot::host() {
  const std::lock_guard lock(host_mutex_);
  if (hung_up_) throw hosts::Unreachable("shoal is stopping");
  if (!host_) host_ = hosts::make_host(spec_.ssh, hosts::Prompts::never);
  return *host_;
}

void Depot::hang_up() {
  const std::lock_guard lock(host_mutex_);
  hung_up_ = true;
  if (host_) host_->close(std::chrono::seconds(0));
}

Depot::Greeting Depot::greet() {
  const std::lock_guard lock(greeting_mutex_);
  if (greeting_) return *greeting_;
  fs::create_directories(scratch_);
  if (!std::exchange(has_tidied_, true)) erase_tree(scratch_ / "docks");

  std::string_view base = spec_.work_dir;
  if (base.starts_with("~/")) base.remove_prefix(2);
  const std::string enter =
      is_in_place()
          ? fmt::format("cd {} || exit\nbase= home=$PWD", word(scratch_.string()))
          : fmt::format("cd; mkdir -p -- {0} && CDPATH= cd -- {0} || exit\nbase=$PWD home=$PWD/.shoal-{1}",
                        word(base), token_in(scratch_));
  const std::string script =
      fmt::format(R"sh({}
file=$home/{}
mkdir -p "$home"/{{batches,lanes,queue,retired}} || exit
printf '%s\n' "$base" "$home" "$PATH" "{}" "$file"
[[ ! -s $file ]] || echo installed)sh",
                  enter, library_name(), spec_.ssh.empty() ? "1" : "$(unset ${!OMP_@}; nproc)");
  const std::string answer = host().output_of(script);
  const std::vector<std::string_view> lines = split(answer, '\n');
  if (lines.size() < 5) throw Error("the host gave no proper answer: {}", answer);
  if (lines.size() == 5 && spec_.ssh.empty()) {
    write_file(lines[4], library());
  } else if (lines.size() == 5) {
    host().output_of(
        fmt::format(R"sh(file={}; printf %s {} >"$file.$BASHPID" && mv "$file.$BASHPID" "$file")sh",
                    word(lines[4]), word(library())));
  }
  const std::size_t cores =
      spec_.ssh.empty() ? allotted_cores() : std::max(1, std::atoi(std::string(lines[3]).c_str()));
  return greeting_.emplace(
      Greeting{std::string(lines[0]), std::string(lines[1]), std::string(lines[2]), cores});
}

std::string Depot::preamble() {
  return fmt::format("_home={}\nsource \"$_home\"/{} || exit\n", word(greet().home), library_name());
}

std::string Depot::ask(const std::string& script, std::chrono::seconds patience) {
  hosts::Outcome outcome = host().run(preamble() + script, patience);
  if (outcome.status == 0) return std::move(outcome.output);
  const std::lock_guard lock(greeting_mutex_);
  greeting_.reset();  // Somebody may have emptied the folder.
  throw Error("{}", outcome.complaint());
}

void Depot::write_batch(const fs::path& folder, const Batch& batch, const std::string& settings,
                        const std::map<std::string, std::string>& faults) {
  const fs::path base = greet().base;
  std::string list;
  for (const Job& job : batch.jobs) {
    if (faults.contains(job.id)) continue;
    list += fmt::format("{} _dir={} _arguments={}\n", job.id,
                        word((is_in_place() ? job.directory : base / job.id).string()),
                        word(argument_text(job.arguments)));
  }
  fs::create_directories(folder / "claims");
  if (spec_.scheduler != "none") fs::create_directory(folder / "lanes");
  put_file(folder / "jobs", list);
  put_file(folder / "settings", settings_of(batch) + settings + '\n');
}

std::map<std::string, std::string> Depot::deliver(
    std::span<const std::shared_ptr<const Batch>> batches, std::span<const std::string> settings,
    const std::function<bool(const std::string&)>& is_unwanted) {
  const Greeting there = greet();
  std::optional<Dock> dock;
  if (!is_in_place()) dock.emplace(scratch_);
  const fs::path home = dock ? dock->path / fs::path(there.home).filename() : scratch_;

  std::map<std::string, std::string> faults;
  std::string entries;
  for (std::size_t i = 0; i < batches.size(); ++i) {
    const Batch& batch = *batches[i];
    for (const Job& job : batch.jobs) {
      host();  // It throws once we are stopping.
      const bool at_home = !dock || job.is_analysis || !batch.program.local_pre_process.empty();
      std::string fault = furnish(at_home ? job.directory : dock->path / job.id, job, batch.program,
                                  batch.resources, [&] { return is_unwanted(job.id); });
      if (!fault.empty()) {
        faults[job.id] = std::move(fault);
      } else if (dock) {
        if (at_home) move_tree(job.directory, dock->path / job.id);
        entries += ' ' + word(job.id);
      }
    }
    write_batch(home / "batches" / batch.id, batch, settings[i], faults);
    entries += ' ' + word((home.filename() / "batches" / batch.id).string());
  }
  host();  // A script that was ended because we are stopping has not failed.
  if (dock) {
    hosts::upload(
        host(), fmt::format("cd {} && printf '%s\\n'{} | tar -cf - -T -", word(dock->path.string()), entries),
        fmt::format("cd {} && tar -xmf - --no-same-owner", word(there.base)));
  }
  return faults;
}

void Depot::enqueue(const std::string& ticket) {
  put_file(fs::path(greet().home) / "queue" / ticket, "");
}

void Depot::forget(const std::vector<std::string>& batches, const std::string& script) {
  const fs::path home = greet().home;
  if (!spec_.ssh.empty() || spec_.scheduler != "none" || !script.empty() || !exists(home / "queue")) {
    ask(fmt::format("_forget {} || exit\n{}", hosts::words(batches), script));
    return;
  }
  // A script would cost more than a short job does.
  for (const fs::path& ticket : fs::directory_iterator(home / "queue")) {
    const auto is_own = [&](const std::string& batch) { return ticket.extension() == '.' + batch; };
    if (std::ranges::any_of(batches, is_own)) fs::remove(ticket);
  }
  for (const std::string& batch : batches) erase_tree(home / "batches" / batch);
}

std::vector<std::string> Depot::journals(std::span<Holding* const> holdings) {
  std::vector<std::string> texts;
  if (spec_.ssh.empty()) {
    const fs::path batches = fs::path(greet().home) / "batches";
    for (const Holding* holding : holdings) {
      std::ifstream file(batches / holding->batch->id / "journal", std::ios::binary);
      file.seekg(static_cast<std::streamoff>(holding->journal_bytes));
      texts.emplace_back(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
    }
    return texts;
  }
  std::string script;
  for (const Holding* holding : holdings)
    script += fmt::format("_read_journal {} {}\n", word(holding->batch->id), holding->journal_bytes);
  const std::string answer = ask(script);
  for (std::size_t at = 0; texts.size() < holdings.size(); at += texts.back().size()) {
    const std::size_t end = answer.find('\n', at);
    if (end == answer.npos) throw Error("the host's answer was cut short");
    texts.push_back(answer.substr(end + 1, std::atol(answer.c_str() + at)));
    at = end + 1;
  }
  return texts;
}

void Depot::fetch(std::vector<const Job*> jobs) {
  // An earlier copy is whole, while the original may be half erased.
  std::erase_if(jobs, [](const Job* job) { return ending_in(job->directory, job->id).has_value(); });

  // Archives are unpacked in an empty folder, which tar does not leave, and only what was asked for is kept.
  const auto take = [&](hosts::Host& source, const std::string& base, bool only_ended) {
    const Dock dock(scratch_);
    hosts::download(
        source,
        fmt::format("{}\ncd {} && _pack_up{}", only_ended ? library() : preamble(), word(base), ids_of(jobs)),
        fmt::format("cd {} && exec tar -xf - --no-same-owner --no-same-permissions",
                    word(dock.path.string())));
    make_durable({&dock.path, 1});
    std::erase_if(jobs, [&](const Job* job) {
      const fs::path copy = dock.path / job->id;
      if (!is_directory(fs::symlink_status(copy)) || (only_ended && !ending_in(copy, job->id))) return false;
      fs::permissions(copy, fs::perms::owner_all, fs::perm_options::add);
      move_tree(copy, job->directory);
      return true;
    });
  };
  // A mount may be absent, or lag behind.
  const fs::path mount = spec_.mounted_work_dir;
  std::error_code absent;
  if (!jobs.empty() && !mount.empty() && is_directory(mount / fs::path(greet().home).filename(), absent))
    take(*hosts::make_host(""), mount, true);
  if (!jobs.empty()) take(host(), greet().base, false);
}

void Depot::bring_home(std::span<const Job* const> ran, std::span<const Job* const> others) {
  if (!is_in_place()) fetch({ran.begin(), ran.end()});
  std::vector<fs::path> directories;
  for (const Job* job : ran) {
    fs::create_directories(job->directory);
    directories.push_back(job->directory);
  }
  make_durable(directories);
  for (const Job* job : others) erase_tree(job->directory);
  if (!is_in_place())
    ask(fmt::format("cd {} && _erase{}{}", word(greet().base), ids_of(ran), ids_of(others)),
        erasing_patience);
}

std::string Depot::tail(const std::string& directory, const std::string& file, std::size_t most_bytes) {
  std::string bytes;
  host().stream(fmt::format("file={}; [[ ! -f $file || -L $file ]] || tail -c {} \"$file\"",
                            word(directory + '/' + file), most_bytes),
                {.output = [&](std::string_view piece) { bytes += piece; }}, std::chrono::seconds(20));
  return bytes;
}

Seal seal_in(std::span<const std::string_view> words) {
  Seal seal{.is_over = words[0] == "over"};
  for (const std::string_view job : words.subspan(2)) seal.claimed.emplace(job);
  return seal;
}

}  // namespace shoal::jobs
