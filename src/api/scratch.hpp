#pragma once

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "core/error.hpp"

namespace shoal::api {

/// A folder that only this user can enter, and that goes with this object.
struct Scratch {
  explicit Scratch(const std::filesystem::path& within) {
    std::string name = within / "shoal-copy-XXXXXX";
    if (!mkdtemp(name.data())) throw Error("cannot write in {}: {}", within.string(), std::strerror(errno));
    path = name;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    remove_all(path, ignored);
  }

  std::filesystem::path path;
};

}  // namespace shoal::api
