#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>

#include "core/error.hpp"
#include "core/files.hpp"

namespace shoal::testing {

/// A fresh folder that is removed with this object.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "shoal-test-XXXXXX";
    if (!mkdtemp(pattern.data())) throw Error("cannot make {}", pattern);
    path_ = pattern;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::string& name, std::string_view content) const {
    write_file(path_ / name, content);
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

/// A file of outside reference data, or nothing if SHOAL_REFERENCE_DIR is unset.
inline std::optional<std::filesystem::path> reference_file(const std::string& name) {
  const char* folder = std::getenv("SHOAL_REFERENCE_DIR");
  if (!folder || !*folder) return std::nullopt;
  return std::filesystem::path(folder) / name;
}

/// Matches a callable that throws InputError with this text in its message.
inline auto refuses_with(const std::string& text) {
  return ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(text));
}

}  // namespace shoal::testing
