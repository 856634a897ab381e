#include "jobs/inputs.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <set>
#include <span>

#include "core/error.hpp"
#include "core/text.hpp"

namespace shoal::jobs {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_alternatives = 10'000;
constexpr std::size_t most_glob_bytes = 1000;

void expand_braces(const std::string& glob, std::vector<std::string>& into) {
  std::vector<std::size_t> cuts;  // The first outer brace, its commas, and its partner.
  int depth = 0;
  for (std::size_t i = 0; i < glob.size() && (depth > 0 || cuts.empty()); ++i) {
    if (glob[i] == '\\') {
      ++i;
      continue;
    }
    if (glob[i] == '{') ++depth;
    if (depth == 1 && (glob[i] == '{' || glob[i] == ',' || glob[i] == '}')) cuts.push_back(i);
    if (glob[i] == '}' && depth > 0) --depth;
  }
  if (into.size() >= most_alternatives)
    throw InputError("files_to_copy has over {} patterns", most_alternatives);
  if (cuts.empty() || depth > 0) return into.push_back(glob);
  for (std::size_t i = 1; i < cuts.size(); ++i) {
    expand_braces(glob.substr(0, cuts.front()) + glob.substr(cuts[i - 1] + 1, cuts[i] - cuts[i - 1] - 1) +
                      glob.substr(cuts.back() + 1),
                  into);
  }
}

/// It goes only by what folders list, and through no link, so that no glob leads out of the run.
void pick(const InputRun& run, const fs::path& folder, std::span<const std::string_view> parts,
          std::set<fs::path>& picked) {
  if (parts.empty()) return;
  if (parts[0].empty() || parts[0] == ".") return pick(run, folder, parts.subspan(1), picked);
  const bool any_depth = parts[0] == "**" && parts.size() > 1;
  if (any_depth && parts.size() > 2 && parts[1] == "**") return pick(run, folder, parts.subspan(1), picked);
  if (any_depth) pick(run, folder, parts.subspan(1), picked);
  for (const fs::directory_entry& entry : fs::directory_iterator(run.directory / folder)) {
    const std::string name = entry.path().filename();
    if (folder.empty() && std::ranges::count(run.left_out, name) > 0) continue;
    if (fnmatch(std::string(parts[0]).c_str(), name.c_str(), FNM_PERIOD) != 0) continue;
    if (parts.size() == 1) {
      picked.insert(folder / name);
    } else if (is_directory(entry.symlink_status())) {
      pick(run, folder / name, parts.subspan(any_depth ? 0 : 1), picked);
    }
  }
}

/// Pipes and sockets are left out.
void copy_entry(const fs::path& from, const fs::path& to) {
  const fs::file_status status = fs::symlink_status(from);
  if (is_directory(status)) {
    fs::create_directory(to);
    for (const fs::directory_entry& entry : fs::directory_iterator(from))
      copy_entry(entry.path(), to / entry.path().filename());
  } else if (!exists(fs::symlink_status(to))) {
    if (is_symlink(status)) fs::copy_symlink(from, to);
    if (is_regular_file(status)) fs::copy_file(from, to);
  }
}

}  // namespace

std::vector<std::string> without_braces(const std::vector<std::string>& globs) {
  std::vector<std::string> patterns;
  for (const std::string& glob : globs) {
    if (glob.size() > most_glob_bytes)
      throw InputError("a pattern of files_to_copy may have at most {} bytes", most_glob_bytes);
    expand_braces(glob, patterns);
  }
  return patterns;
}

bool copy_inputs(const InputRun& run, const std::vector<std::string>& globs, const fs::path& to) {
  std::vector<std::string> patterns = without_braces(globs);
  if (globs.empty()) patterns = {"*"};
  fs::create_directories(to);
  try {
    std::set<fs::path> picked;
    for (const std::string& pattern : patterns) pick(run, {}, split(pattern, '/'), picked);
    for (const fs::path& path : picked) {
      fs::create_directories((to / path).parent_path());
      copy_entry(run.directory / path, to / path);
    }
    return !picked.empty();
  } catch (const fs::filesystem_error& fault) {
    if (fault.code() != std::errc::no_such_file_or_directory && fault.code() != std::errc::permission_denied)
      throw;
    throw InputError("cannot read its input {}: {}", fault.path1().string(), fault.code().message());
  }
}

}  // namespace shoal::jobs
