#pragma once

#include <exception>
#include <memory>

#include "api/tree.hpp"

struct archive;

namespace shoal::api {

/// Writes a .tar.gz as it is filled.
class Archive {
 public:
  explicit Archive(Writer write);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive();

  /// With no file, a directory.
  void add(const std::string& path, const OpenFile* file);
  /// Without this, it has no end, and so passes for no whole archive.
  void finish();

 private:
  void check(bool is_fine);

  Writer write_;
  std::exception_ptr failure_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace shoal::api
