#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <vector>

#include "core/descriptor.hpp"
#include "http/address.hpp"

namespace shoal::http {

/// Asks the kernel, through sock_diag, who owns a TCP socket on this machine.
class SocketOwners {
 public:
  struct Owned {
    uid_t user;
    std::uint32_t inode;
  };

  SocketOwners();

  /// The socket at `local` that is connected to `remote`, if a process still holds it.
  /// With an empty `remote`, the one that listens at `local`.
  std::optional<Owned> find(const Address& local, const Address& remote);

 private:
  Descriptor netlink_;
};

/// Finds which of this user's processes holds a socket, by searching /proc.
class SocketHolders {
 public:
  /// Nothing if none does, or if searching has lately taken more than a twentieth of the time.
  std::optional<pid_t> find(std::uint32_t inode);

 private:
  using TimePoint = std::chrono::steady_clock::time_point;
  struct Place {
    pid_t process;
    int descriptor;
  };

  std::optional<Place> search(const std::string& link, TimePoint deadline) const;

  std::vector<Place> recent_;  // A client tends to give each new connection the same descriptor.
  TimePoint paid_until_;
};

}  // namespace shoal::http
