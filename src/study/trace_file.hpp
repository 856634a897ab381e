#pragma once

#include <filesystem>
#include <limits>

#include "core/json.hpp"

namespace shoal::study {

/// The last run in a file that pool::Trace wrote. Times are seconds since it began.
struct TraceFile {
  struct Request {
    double arrival;
    double start;
    double end;
    std::uint32_t server;
    std::uint32_t client;
    std::uint32_t kind;
  };
  /// A slot of a server. Only the first has the server's usage.
  struct Server {
    std::string name;
    std::size_t points = 0;
    std::optional<double> cpu_seconds;
    /// The first and the last time that the trace mentions it.
    double first_seen = std::numeric_limits<double>::infinity();
    double last_seen = 0;
    std::optional<double> peak_resident_bytes;
  };

  /// Throws InputError. It passes over lines that were cut short, as by a kill.
  static TraceFile read(const std::filesystem::path& path);

  std::string name;
  std::string began;
  std::size_t earlier_runs = 0;
  std::size_t unreadable_lines = 0;
  std::size_t lost = 0;           ///< Requests that lost their server.
  std::vector<Request> requests;  ///< In order of start.
  std::vector<Server> servers;
  std::vector<std::string> clients;
  std::vector<std::string> kinds;  ///< The call, if it is no evaluation, the model and the config.
};

}  // namespace shoal::study
