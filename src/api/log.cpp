#include "api/log.hpp"

#include <fcntl.h>

#include "campaign/id.hpp"
#include "core/descriptor.hpp"
#include "core/error.hpp"
#include "core/printable.hpp"
#include "core/terminal.hpp"

namespace shoal::api {

std::filesystem::path log_file(const std::filesystem::path& workspace) {
  return workspace / "owner.log";
}

namespace {

Descriptor second_log;

Descriptor opened_log(const std::filesystem::path& workspace) {
  constexpr std::uintmax_t most_bytes = 1 << 20;
  const std::filesystem::path file = log_file(workspace);
  if (std::error_code missing; file_size(file, missing) > most_bytes && !missing) {
    std::rename(file.c_str(), (file.string() + ".old").c_str());
  }
  Descriptor opened(open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600));
  if (!opened) opened = Descriptor(open("/dev/null", O_WRONLY | O_CLOEXEC));
  return opened;
}

}  // namespace

void open_log(const std::filesystem::path& workspace) {
  dup2(opened_log(workspace).get(), STDERR_FILENO);
}

void also_keep_log(const std::filesystem::path& workspace) {
  second_log = opened_log(workspace);
}

void log(std::string_view event) {
  std::string line = fmt::format("{} {}", campaign::time_text(campaign::time_now()), printable_line(event));
  print_note(line);
  line += '\n';
  if (second_log) std::ignore = write(second_log.get(), line.data(), line.size());
}

}  // namespace shoal::api
