#include "campaign/result_tree.hpp"

namespace shoal::campaign {
namespace {

namespace fs = std::filesystem;

void allow_erasing(const fs::path& directory) {
  std::error_code ignored;
  if (!fs::is_directory(fs::symlink_status(directory, ignored))) return;
  fs::permissions(directory, fs::perms::owner_all, fs::perm_options::add, ignored);
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, ignored)) allow_erasing(entry);
}

}  // namespace

std::string set_directory(const Executable& simulator, const Id& set) {
  return simulator.folder + '/' + set.text();
}

std::string job_directory(const Executable& simulator, const Id& set, const Id& run, const Id& job) {
  return set_directory(simulator, set) + '/' + (run ? run.text() + '/' : "") + job.text();
}

std::error_code erase_directory(const fs::path& results, const std::string& directory) {
  if (directory.empty()) return {};
  std::error_code error;
  fs::remove_all(results / directory, error);
  if (error) {
    allow_erasing(results / directory);
    fs::remove_all(results / directory, error);
  }
  return error;
}

}  // namespace shoal::campaign
