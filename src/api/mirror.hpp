#pragma once

#include <vector>

#include "api/tree.hpp"

namespace shoal::api {

/// A folder that is brought up to date: what is not put into its own folders again is removed.
class Mirror {
 public:
  /// `to` must be missing, empty, or this kind of mirror of this workspace.
  Mirror(campaign::Workspace& workspace, const std::filesystem::path& to, std::string_view kind);

  const std::filesystem::path& folder() const { return folder_; }
  /// Leaves alone a file that has the same size and time already.
  void copy(const std::filesystem::path& path, const OpenFile& file);
  void write(const std::filesystem::path& path, std::string_view content);
  /// `fill` makes the file at the path that it is given. Readers see the old one until it has.
  void put(const std::filesystem::path& path, const std::function<void(const std::filesystem::path&)>& fill);
  /// Removes the rest, and returns the route's reply.
  Json finish(std::size_t jobs);

 private:
  /// Returns whether anything is left in it.
  bool prune(const std::filesystem::path& directory);

  std::filesystem::path folder_;
  Descriptor lock_;
  std::vector<std::size_t> kept_;  // Hashes, since there may be ten million paths.
  std::size_t copied_ = 0;
  std::size_t removed_ = 0;
};

}  // namespace shoal::api
