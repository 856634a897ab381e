// Starts a pool or a study as the command that a user would type.
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

#include "api/activities.hpp"
#include "api/activity_entry.hpp"
#include "api/marker.hpp"
#include "api/owner.hpp"
#include "campaign/fields.hpp"
#include "campaign/workspace.hpp"
#include "core/files.hpp"
#include "core/process.hpp"
#include "http/access.hpp"

namespace shoal::api {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using campaign::Fields;
using Words = std::vector<std::string>;

constexpr auto time_to_start = 60s;
constexpr std::size_t most_refusal_bytes = 1 << 20;
constexpr std::array<std::string_view, 4> methods{"infer", "sensitivity", "propagate", "optimize"};

/// The owner's own directory means nothing to a client.
fs::path absolute_path(const Fields& fields, std::string_view key) {
  const fs::path given = fields.required(key);
  const fs::path path = key == "folder" ? given : fields.text("folder") / given;
  if (!path.is_absolute())
    throw InputError("{} must be an absolute path{}", key, key == "folder" ? "" : ", or lie in `folder`");
  return path;
}

fs::path existing_folder(const fs::path& folder) {
  if (std::error_code ignored; !is_directory(folder, ignored))
    throw InputError("there is no folder {}", folder.string());
  return folder;
}

/// {"same_model": true, "url": ["a", "b"]} gives --same-model --url=a --url=b.
void add_flags(Words& words, const Json::Object& options) {
  for (auto [name, value] : options) {
    std::ranges::replace(name, '_', '-');
    if (name.empty() || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz-0123456789") != name.npos ||
        name == "workspace" || name == "activity" || name == "help") {
      throw InputError("options: \"{}\" is no option", name);
    }
    for (const Json& item : value.is_array() ? value.array() : Json::Array{value}) {
      if (item.is_null() || item == false) continue;
      if (item == "") throw InputError("options: {} is empty", name);
      words.push_back(item == true ? "--" + name : fmt::format("--{}={}", name, campaign::text_of(item)));
    }
  }
}

/// The shell leaves at once, so the process is no child of the owner's.
pid_t start_detached(const Words& words, const fs::path& directory, const fs::path& log) {
  Words command{"/bin/sh", "-c", R"("$@" </dev/null >>"$0" 2>&1 & echo $!)", log, own_program()};
  command.insert(command.end(), words.begin(), words.end());
  const PipedChild shell = start_piped({.command = command, .directory = directory}, Terminal::none);
  waitpid(shell.id, nullptr, 0);
  std::array<char, 32> number{};
  if (read(shell.output.get(), number.data(), number.size() - 1) <= 0) throw Error("cannot start a process");
  return std::stoi(number.data());
}

std::string refusal_in(const fs::path& log) {
  constexpr std::string_view mark = "shoal: ";
  std::string text = http::without_tokens(read_file(log, most_refusal_bytes));
  text.resize(std::min({text.size(), text.find("Run with --help")}));
  text.erase(text.find_last_not_of('\n') + 1);
  if (text.empty()) return "the process ended at once, and gave no cause";
  return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

Json start(const fs::path& workspace, Words words, const fs::path& directory) {
  for (const std::string& word : words) {
    if (word.find('\0') != word.npos) throw InputError("a path or an option holds a NUL character");
  }
  const ActivityEntry entry = ActivityEntry::create(workspace);
  try {
    words.insert(words.begin() + 1, {"--workspace", workspace, "--activity", entry.id()});
    replace_privately(entry.log_file(), "");
    const pid_t process = start_detached(words, directory, entry.log_file());
    const Json mark = process_mark(process);
    for (const auto end = std::chrono::steady_clock::now() + time_to_start;
         std::chrono::steady_clock::now() < end; std::this_thread::sleep_for(5ms)) {
      const bool alive = is_alive(mark).value_or(true);
      if (auto activity = entry.describe()) return std::move(*activity);
      if (!alive) throw InputError("{}", refusal_in(entry.log_file()));
    }
    kill(process, SIGTERM);
    throw Error("the process had not read its input after {} s, and was stopped", time_to_start.count());
  } catch (...) {
    entry.erase();
    throw;
  }
}

/// It is kept with the results, so that a command can resume the study.
fs::path save_problem(Json::Object problem, const fs::path& folder, const fs::path& out) {
  if (std::error_code fault; !create_directories(out, fault) && fault)
    throw InputError("cannot make the folder {}: {}", out.string(), fault.message());
  std::erase_if(problem, [](const auto& member) { return member.first == "folder"; });
  problem.emplace_back("folder", folder.string());
  const fs::path file = out / "posted-problem.json";
  replace_privately(file, Json(std::move(problem)).dump(Json::NonFinite::as_words));
  return file;
}

}  // namespace

Json start_study(campaign::Workspace& workspace, const Json& request) {
  const Fields fields(request, {"method", "problem", "folder", "out", "seed", "options"});
  const fs::path out = absolute_path(fields, "out");
  Words words{std::string(methods.at(campaign::place_among("method", fields.required("method"), methods))),
              "--out", out};
  if (const Json* seed = fields.find("seed")) add_flags(words, {{"seed", *seed}});
  add_flags(words, fields.members("options"));
  const Json* posted = fields.find("problem");
  const bool is_posted = posted && posted->is_object();
  const fs::path folder =
      existing_folder(is_posted || fields.has("folder") ? absolute_path(fields, "folder")
                                                        : absolute_path(fields, "problem").parent_path());
  words.push_back(is_posted ? save_problem(posted->object(), folder, out) : absolute_path(fields, "problem"));
  return start(workspace.folder(), std::move(words), folder);
}

Json start_pool(campaign::Workspace& workspace, const Json& request) {
  const Fields fields(request, {"command", "folder", "options"});
  Words words{"balance"};
  const Json::Object& options = fields.members("options");
  if (!Json(options).find("port")) words.emplace_back("--port=0");
  add_flags(words, options);
  if (const Words command = fields.texts("command"); !command.empty()) {
    words.emplace_back("--");
    words.insert(words.end(), command.begin(), command.end());
  }
  return start(workspace.folder(), std::move(words),
               fields.has("folder") ? existing_folder(absolute_path(fields, "folder")) : workspace.folder());
}

}  // namespace shoal::api
