#include "jobs/directory.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <poll.h>

#include <csignal>
#include <cstring>
#include <ctime>
#include <sstream>

#include "core/error.hpp"
#include "core/evaluator.hpp"
#include "core/files.hpp"
#include "core/json.hpp"
#include "core/process.hpp"
#include "jobs/inputs.hpp"

namespace shoal::jobs {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_record_bytes = 1 << 16;
// Syncing a whole file system waits for other programs' writes too, but is far quicker for many files.
constexpr std::size_t most_synced_singly = 24;

void put_inputs(const fs::path& directory, const Job& job, const Program& program) {
  if (job.input_json) put_file(directory / "_input.json", *job.input_json);
  if (!job.is_analysis) return;
  fs::create_directory(directory / "_input");
  const std::vector<std::string>& globs = program.files_to_copy;
  bool found = job.inputs.empty() || globs.empty() || globs == std::vector<std::string>{"*"};
  for (const InputRun& run : job.inputs) found |= copy_inputs(run, globs, directory / "_input" / run.name);
  if (!found) throw InputError("files_to_copy ({}) matches no file of its runs", fmt::join(globs, ", "));
}

std::string run_local_hook(const fs::path& directory, const Job& job, const Program& program,
                           const Resources& resources, const std::function<bool()>& is_unwanted) {
  put_file(directory / "_lpreprocess.sh", program.local_pre_process, true);
  ProcessOptions options{
      .command = {"bash", "-c", R"(./_lpreprocess.sh "$@" >>_stdout.txt 2>>_stderr.txt; exit)", "bash"},
      .directory = directory,
      .environment = {{"PATH", path_with_own_folder()}}};
  options.command.insert(options.command.end(), job.arguments.begin(), job.arguments.end());
  if (!program.source_dir.empty()) options.environment["SHOAL_SOURCE_DIR"] = program.source_dir;

  const TimePoint start = Clock::now();
  const Process hook(options);
  pollfd output{hook.output(), 0, 0};  // It hangs up at the end.
  while (!hook.ending()) {
    if (is_unwanted()) return "it was cancelled";
    if (resources.time_limit && seconds(Clock::now() - start) > *resources.time_limit)
      return fmt::format("the local pre-process script was stopped at the time limit of {} s",
                         *resources.time_limit);
    poll(&output, 1, 50);
  }
  const std::string ending = hook.ending().value_or("");
  return ending == "exited with status 0" ? ""
                                          : "the local pre-process script " + ending + "; see _stderr.txt";
}

/// Only a plain file is read: a job may leave a pipe, or a link to anywhere.
std::optional<std::string> record_in(const fs::path& path) {
  std::error_code missing;
  if (!is_regular_file(fs::symlink_status(path, missing))) return std::nullopt;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, most_record_bytes> text;
  const ssize_t size = file ? read(file.get(), text.data(), text.size()) : -1;
  if (size < 0) throw Error("cannot read {}: {}", path.string(), std::strerror(errno));
  return std::string(text.data(), size);
}

std::optional<double> time_in(const Json& date) {
  std::tm parts{};
  if (!strptime(date.string().c_str(), "%a, %d %b %Y %H:%M:%S %z", &parts)) return std::nullopt;
  const long offset = parts.tm_gmtoff;
  return static_cast<double>(timegm(&parts) - offset);
}

/// What bash means by it, if anything.
std::string meaning_of(int status) {
  if (status == 126 || status == 127) {
    return fmt::format(
        "the command exited with status {}: a program {}. A run starts in an empty folder, so a program "
        "needs a full path, "
        "the PATH or $SHOAL_SOURCE_DIR, and the execute bit",
        status, status == 126 ? "could not be run" : "was not found");
  }
  const int signal = status - 128;
  if (signal <= 0 || signal > SIGSYS) return "";
  return fmt::format("the command exited with status {}, as from signal {} ({})", status, signal,
                     strsignal(signal));
}

Descriptor open_to_sync(const fs::path& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

/// Nothing if there are too many, or one cannot be opened.
std::vector<Descriptor> open_trees(std::span<const fs::path> directories) {
  std::vector<Descriptor> files;
  const auto add = [&](const fs::path& path) {
    return files.emplace_back(open_to_sync(path)) && files.size() <= most_synced_singly;
  };
  std::error_code fault;
  for (const fs::path& directory : directories) {
    for (fs::recursive_directory_iterator entry(directory, fault), end; !fault && entry != end;
         entry.increment(fault)) {
      if (entry->is_symlink() || !(entry->is_regular_file() || entry->is_directory())) continue;
      if (!add(entry->path())) return {};
    }
    // The folders of its set and its simulator may be new as well.
    fs::path folder = directory;
    for (int level = 0; level < 4; ++level, folder = folder.parent_path()) {
      if (fault || !add(folder)) return {};
    }
  }
  return files;
}

}  // namespace

void put_file(const fs::path& path, std::string_view content, bool executable) {
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, executable ? 0777 : 0666));
  if (!file || !write_all(file.get(), content) || close(file.release()) != 0)
    throw Error("cannot write {}: {}", path.string(), std::strerror(errno));
}

void erase_tree(const fs::path& path) {
  std::error_code fault;
  fs::remove_all(path, fault);
  if (!fault) return;
  fs::permissions(path, fs::perms::owner_all, fs::perm_options::add);
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) erase_tree(entry.path());
  fs::remove(path);
}

void move_tree(const fs::path& from, const fs::path& to) {
  if (std::rename(from.c_str(), to.c_str()) == 0) return;
  erase_tree(to);
  fs::create_directories(to.parent_path());
  if (std::rename(from.c_str(), to.c_str()) == 0) return;
  const fs::path draft = to.string() + ".part";
  erase_tree(draft);
  fs::copy(from, draft, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  make_durable({&draft, 1});
  fs::rename(draft, to);
  erase_tree(from);
}

std::string furnish(const fs::path& directory, const Job& job, const Program& program,
                    const Resources& resources, const std::function<bool()>& is_unwanted) {
  if (!fs::create_directories(directory)) {
    erase_tree(directory);
    fs::create_directory(directory);
  }
  try {
    put_inputs(directory, job, program);
    if (!program.local_pre_process.empty()) {
      std::string fault = run_local_hook(directory, job, program, resources, is_unwanted);
      // This throws if the disk is full, which is not the script's fault.
      if (!fault.empty()) put_file(directory / "_lpreprocess.sh", program.local_pre_process, true);
      for (const char* name : {"_lpreprocess.sh", "_input.json", "_input"}) erase_tree(directory / name);
      if (!fault.empty()) return fault;
      put_inputs(directory, job, program);
    }
  } catch (const InputError& fault) {
    return fault.what();
  }
  if (!program.pre_process.empty()) put_file(directory / "_preprocess.sh", program.pre_process, true);
  return "";
}

std::optional<Ending> ending_in(const fs::path& directory, const std::string& job) {
  const std::optional<std::string> record = record_in(directory / "_status.json");
  if (!record) return std::nullopt;
  Ending ending;
  try {
    const Json status = Json::parse(*record);
    if (status.at("id").string() != job) return std::nullopt;  // An analyzer may copy that of its input.
    if (!status.at("rc").is_null()) ending.exit_code = static_cast<int>(status.at("rc").integer());
    if (const Json* fault = status.find("error")) ending.fault = fault->string();
    if (ending.exit_code) ending.fault = meaning_of(*ending.exit_code);
    ending.hostname = status.at("hostname").string();
    ending.started_at = time_in(status.at("started_at"));
    ending.finished_at = time_in(status.at("finished_at"));
  } catch (const InputError&) {
    return std::nullopt;
  }
  ending.version = record_in(directory / "_version.txt");
  if (ending.version && ending.version->ends_with('\n')) ending.version->pop_back();
  std::istringstream times(record_in(directory / "_time.txt").value_or(""));
  std::string name;
  for (double value = 0; times >> name >> value;) {
    if (name == "real") ending.real_seconds = value;
    if (name == "user") ending.cpu_seconds = value;
  }
  return ending;
}

void make_durable(std::span<const fs::path> directories) {
  if (directories.empty()) return;
  const std::vector<Descriptor> files = open_trees(directories);
  // With all writes under way, one commit of the file system's journal serves every file.
  for (const Descriptor& file : files) sync_file_range(file.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
  bool done = true;
  for (const Descriptor& file : files) done = done && (fsync(file.get()) == 0 || errno == EINVAL);
  if (files.empty()) {
    fs::path folder = directories.front().parent_path();
    while (!exists(folder)) folder = folder.parent_path();
    done = syncfs(open_to_sync(folder).get()) == 0;
  }
  if (!done) throw Error("cannot write {}: {}", directories.front().string(), std::strerror(errno));
}

}  // namespace shoal::jobs
