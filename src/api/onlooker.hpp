#pragma once

#include <chrono>
#include <mutex>
#include <semaphore>

#include "api/source.hpp"

namespace shoal::api {

/// Marks a request that is no reason for an idle owner to stay.
constexpr std::string_view onlooker_header = "Shoal-Onlooker";

/// Reads a workspace without locking it or writing to it. While an owner is at work on this machine, it asks
/// that one. Otherwise it reads a private copy of the database, which it renews when the original changes.
class Onlooker final : public Source {
 public:
  /// Throws InputError if the folder is neither a workspace nor a backup.
  explicit Onlooker(const std::filesystem::path& folder);

  Json perform(const Route& route, const Json& request, const Writer& write) override;
  std::string revision() override;

 private:
  struct Copy;

  /// Nothing if no owner answers.
  std::optional<Json> ask_owner(const Route& route, const Json& request, const Writer& write);
  std::shared_ptr<Copy> current_copy();

  std::filesystem::path database_;
  // However many visitors come, they leave the owner its threads, and the machine its memory.
  std::counting_semaphore<> queries_{8};
  std::counting_semaphore<> tables_{4};
  std::mutex mutex_;
  std::shared_ptr<Copy> copy_;
  std::chrono::steady_clock::time_point next_copy_;
};

}  // namespace shoal::api
