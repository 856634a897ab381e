#include "sites/sockets.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "core/plain_number.hpp"
#include "core/text.hpp"

namespace shoal::sites {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t digits_per_word = 8;

/// The kernel prints an address as one or four words, each as the CPU reads it from memory.
std::optional<http::Address> read_socket(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon != digits_per_word && colon != 4 * digits_per_word) return std::nullopt;
  http::Address address = *http::Address::parse("0.0.0.0");
  const std::size_t words = colon / digits_per_word;
  for (std::size_t i = 0; i < words; ++i) {
    const auto word = plain_number<std::uint32_t>(text.substr(i * digits_per_word, digits_per_word), 16);
    if (!word) return std::nullopt;
    std::memcpy(&address.ip.s6_addr[(4 - words + i) * sizeof *word], &*word, sizeof *word);
  }
  const auto port = plain_number<std::uint16_t>(text.substr(colon + 1), 16);
  if (!port) return std::nullopt;
  address.port = *port;
  return address;
}

/// Processes may end meanwhile, so every error just ends a listing.
std::set<std::string> files_open_in(pid_t session) {
  std::set<std::string> files;
  std::error_code error;
  const fs::directory_iterator end;
  for (fs::directory_iterator process("/proc", error); process != end; process.increment(error)) {
    const pid_t id = std::atoi(process->path().filename().c_str());
    if (id <= 0 || getsid(id) != session) continue;
    for (fs::directory_iterator file(process->path() / "fd", error); file != end; file.increment(error))
      files.insert(fs::read_symlink(*file, error));
  }
  return files;
}

}  // namespace

Sockets read_sockets(std::string_view words) {
  Sockets sockets;
  for (const std::string_view word : split(words, ' ')) {
    if (const auto socket = read_socket(word)) sockets.push_back(*socket);
  }
  return sockets;
}

Sockets sockets_of(pid_t session) {
  const std::set<std::string> files = files_open_in(session);
  std::string words;
  for (const char* name : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    std::ifstream table(name);
    for (std::string line; std::getline(table, line);) {
      std::istringstream row(line);
      std::array<std::string, 10> cells;
      for (std::string& cell : cells) row >> cell;
      const auto& [number, local, remote, state, queues, timer, repeats, user, timeout, inode] = cells;
      if (state == "0A" && files.contains("socket:[" + inode + "]")) words += local + ' ';
    }
  }
  return read_sockets(words);
}

std::string why_unheard(const Sockets& sockets, const http::Url& url) {
  // Over SSH, the URL's addresses are those of a tunnel.
  const std::optional<http::Address> wanted = http::Address::parse(http::host_of(url.authority));
  if (!wanted || sockets.empty()) return "";
  const std::uint16_t port = http::parse_port(url.authority.substr(url.authority.rfind(':') + 1), url.text());
  std::set<std::uint16_t> ports;
  std::set<std::string> addresses;
  for (const http::Address& socket : sockets) {
    ports.insert(socket.port);
    if (socket.port != port) continue;
    addresses.insert(socket.host());
    if (!socket.is_wildcard() && socket.host() != wanted->host()) continue;
    return wanted->is_loopback() ? "It listens there, but says nothing"
                                 : "It listens there, so a firewall may be in the way; --node-address "
                                   "chooses another of the node's networks";
  }
  if (addresses.empty())
    return fmt::format("It listens on port{} {} instead", ports.size() == 1 ? "" : "s",
                       fmt::join(ports, ", "));
  return fmt::format("It has that port, but only on {}; make it listen on {}", fmt::join(addresses, " and "),
                     wanted->is_loopback() ? wanted->host() : "0.0.0.0");
}

}  // namespace shoal::sites
