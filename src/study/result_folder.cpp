#include "study/result_folder.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "core/descriptor.hpp"
#include "core/error.hpp"

namespace shoal::study {
namespace {

namespace fs = std::filesystem;

// The summary comes first here and is written last, so where it stands the others are whole.
constexpr std::array<std::string_view, 5> results{"summary.json", "report.html", "draws.csv", "posterior.nc",
                                                  "solves.csv"};
constexpr std::string_view previous = "previous";

}  // namespace

bool is_result(std::string_view name) {
  return name == previous ||
         std::ranges::any_of(results, [&](std::string_view result) { return name.starts_with(result); });
}

void set_results_aside(const fs::path& folder) {
  for (const std::string_view name : results) {
    if (!fs::exists(folder / name)) continue;
    fs::create_directory(folder / previous);
    fs::rename(folder / name, folder / previous / name);
  }
}

void keep_from_children(const fs::path& file) {
  std::error_code ignored;
  for (const fs::path& descriptor : fs::directory_iterator("/proc/self/fd", ignored)) {
    if (fs::equivalent(descriptor, file, ignored))
      fcntl(std::stoi(descriptor.filename()), F_SETFD, FD_CLOEXEC);
  }
}

void publish(const fs::path& draft) {
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CLOEXEC));
  if (!file || fsync(file.get()) != 0)
    throw Error("cannot write {}: {}", draft.string(), std::strerror(errno));
  fs::rename(draft, fs::path(draft).replace_extension());
}

}  // namespace shoal::study
