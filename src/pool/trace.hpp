#pragma once

#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <thread>

#include "core/descriptor.hpp"
#include "pool/supervisor.hpp"
#include "umbridge/calls.hpp"

namespace shoal::pool {

/// Appends a line of JSON to a file for each request and each measure of a server. A run begins with a
/// line that has the key "began". A thread does the writing, so that a slow disk delays no request.
/// All members are thread-safe.
class Trace {
 public:
  /// Lines are dropped, and counted, while this much waits for the disk.
  static constexpr std::size_t max_unwritten_bytes = 64 << 20;
  static constexpr std::size_t max_config_bytes = 4096;

  /// One message to a server: a request, or some points of a batch.
  struct Entry {
    TimePoint arrival;
    TimePoint start;
    TimePoint end;
    std::string_view pool;
    std::string_view server;
    std::size_t slot;
    umbridge::Call call;
    std::string_view body;  ///< Of the first point.
    std::string_view client;
    std::size_t points;
    std::string_view outcome;  ///< ok, error or lost
  };

  /// Throws InputError if the file cannot be written, or holds something other than a trace.
  explicit Trace(const std::filesystem::path& file);

  void add(const Entry& entry);
  void add_usage(std::string_view pool, std::string_view server, const Usage& usage);

 private:
  double time_of(TimePoint time) const;
  void append(Json::Object line);
  void write_until(const std::stop_token& stop);

  std::filesystem::path path_;
  Descriptor file_;
  TimePoint began_ = Clock::now();
  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::string unwritten_;
  std::size_t dropped_ = 0;
  std::jthread writer_;  // Last, so that it ends first.
};

}  // namespace shoal::pool
