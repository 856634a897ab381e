#pragma once

#include <sys/types.h>

#include <optional>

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

}  // namespace shoal::http
