#pragma once

#include <map>

#include "sites/site.hpp"

// The pool's side of agent.sh. Each job has a seat, a number that names its report in the pool's folder.
namespace shoal::sites {

/// The life that each seat's server should be in. A new number restarts it, 0 stops it, and a seat that is
/// left out ends its job.
using Orders = std::map<std::size_t, std::size_t>;

/// The content of the file "orders". Agents leave when the pulse stops changing. Those whose seat is past
/// `seats` wait for later orders.
std::string orders_text(std::size_t pulse, std::size_t seats, const Orders& orders);

struct Report {
  std::size_t beat = 0;  ///< Changes every few seconds.
  std::string node;
  std::string own_address;  ///< The node's first, for when its name cannot be looked up.
  std::string log;          ///< Where the server's errors go.
  std::string left;         ///< Why the agent has ended, if it has.

  std::size_t life = 0;  ///< That which the rest is about.
  std::string address;   ///< May be empty, and then the node's name serves.
  std::uint16_t port = 0;
  std::string token;
  std::optional<std::size_t> cpu_ms;
  std::size_t bytes = 0;
  Sockets sockets;
  std::string ended;  ///< As in "exited with status 1".
  std::string output;
};

/// Nothing if the text does not begin with a whole report, as when it was read while being written.
std::optional<Report> read_report(std::string_view text);

/// A job script in UM-Bridge's style, which the agent runs in place of a server.
struct JobScript {
  /// Throws InputError.
  static JobScript read(const std::filesystem::path& file);

  std::vector<std::string> command;
  std::string directives;
};

/// What the jobs of one array run.
struct AgentSettings {
  std::vector<std::string> command;
  std::string folder;
  std::size_t first_seat;
  std::size_t first_port;  ///< Any number; the same for all arrays of a pool.
  bool on_node;            ///< Whether the server must listen beyond loopback.
};
std::string agent_script(const SiteOptions& site, const AgentSettings& settings);

}  // namespace shoal::sites
