#include "api/mirror.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>

#include "campaign/workspace.hpp"
#include "core/files.hpp"

namespace shoal::api {
namespace {

namespace fs = std::filesystem;

constexpr const char* label_name = ".shoal-copy";
constexpr const char* draft_name = ".unfinished";
constexpr std::array own_folders{"results", "files", "tables", "activities"};

void fill_file(const fs::path& path, const std::function<void(const Writer&)>& produce) {
  std::ofstream file(path, std::ios::binary);
  produce([&](std::string_view piece) { file << piece; });
  if (!file.flush()) throw Error("cannot write in {}: {}", path.parent_path().string(), std::strerror(errno));
}

}  // namespace

Mirror::Mirror(campaign::Workspace& workspace, const fs::path& to, std::string_view kind)
    : folder_(fs::weakly_canonical(to)) {
  if (!to.is_absolute()) throw InputError("to: \"{}\" is not an absolute path", to.string());
  if (std::ranges::mismatch(workspace.folder(), folder_).in1 == workspace.folder().end())
    throw InputError("{} cannot lie within the workspace", kind);
  const campaign::Snapshot view(workspace);
  auto& row = view.database().query("SELECT id FROM workspace");
  const std::string label = fmt::format("{} of {}\n", kind, row.step() ? row.text(0) : "");
  if (!exists(folder_) || (is_directory(folder_) && fs::is_empty(folder_))) {
    create_directories(folder_);
    write_file(folder_ / label_name, label);
  }
  if (!exists(folder_ / label_name) || read_file(folder_ / label_name, 1000) != label)
    throw InputError("{} is neither an empty folder nor {} of this workspace", folder_.string(), kind);
  lock_ = Descriptor(open((folder_ / label_name).c_str(), O_RDWR | O_CLOEXEC));
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw Error("{} is being brought up to date already", folder_.string());
}

void Mirror::copy(const fs::path& path, const OpenFile& file) {
  struct stat known{};
  const timespec changed = file.facts.st_mtim;
  if (lstat((folder_ / path).c_str(), &known) == 0 && known.st_size == file.facts.st_size &&
      known.st_mtime == changed.tv_sec &&
      (known.st_mtim.tv_nsec == changed.tv_nsec || known.st_mtim.tv_nsec == 0)) {
    return kept_.push_back(hash_value(folder_ / path));
  }
  put(path, [&](const fs::path& draft) {
    fill_file(draft, [&](const Writer& write) { file.copy(0, file.size(), write); });
    const std::array times{changed, changed};
    utimensat(AT_FDCWD, draft.c_str(), times.data(), 0);
  });
  ++copied_;
}

void Mirror::write(const fs::path& path, std::string_view content) {
  const fs::path target = folder_ / path;
  if (std::error_code missing;
      file_size(target, missing) == content.size() && read_file(target, content.size()) == content)
    return kept_.push_back(hash_value(target));
  put(path, [&](const fs::path& draft) { fill_file(draft, [&](const Writer& write) { write(content); }); });
}

void Mirror::put(const fs::path& path, const std::function<void(const fs::path&)>& fill) {
  const fs::path target = folder_ / path, draft = folder_ / draft_name;
  fs::remove(draft);
  fill(draft);
  if (std::rename(draft.c_str(), target.c_str()) != 0) {
    // Its directory is new, or a job has since made a file of a directory or the reverse.
    for (fs::path above = target.parent_path(); above != folder_; above = above.parent_path()) {
      if (std::error_code missing; is_regular_file(above, missing)) fs::remove(above);
    }
    create_directories(target.parent_path());
    remove_all(target);
    fs::rename(draft, target);
  }
  kept_.push_back(hash_value(target));
}

Json Mirror::finish(std::size_t jobs) {
  std::ranges::sort(kept_);
  prune(folder_);
  return Json::Object{
      {"directory", folder_.string()}, {"jobs", jobs}, {"copied", copied_}, {"removed", removed_}};
}

bool Mirror::prune(const fs::path& directory) {
  bool has_any = false;
  for (const fs::directory_entry& entry :
       std::vector<fs::directory_entry>(fs::directory_iterator(directory), {})) {
    const bool is_folder = !entry.is_symlink() && entry.is_directory();
    // What the user has put beside ours stays, such as .git or a CNAME.
    const bool is_foreign =
        directory == folder_ && std::ranges::count(own_folders, entry.path().filename()) == 0;
    if (is_foreign ||
        (is_folder ? prune(entry) : std::ranges::binary_search(kept_, hash_value(entry.path())))) {
      has_any = true;
    } else {
      removed_ += fs::remove(entry) && !is_folder ? 1 : 0;
    }
  }
  return has_any;
}

}  // namespace shoal::api
