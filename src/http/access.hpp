#pragma once

#include <netinet/in.h>
#include <sys/types.h>

#include <optional>

#include "core/descriptor.hpp"
#include "http/message.hpp"

namespace shoal::http {

/// Asks the kernel, through sock_diag, who owns a TCP socket on this machine.
class SocketOwners {
 public:
  SocketOwners();

  /// The user who holds the socket at `local` that is connected to `remote`, if a process still does.
  /// With an empty `remote`, the user who listens at `local`.
  std::optional<uid_t> find(const sockaddr_in& local, const sockaddr_in& remote);

 private:
  Descriptor netlink_;
};

/// Whether a web page from elsewhere may have made the user's browser send this request. Such a page
/// gives itself away by its Origin or, if it has pointed its own name at loopback, by the Host.
bool from_foreign_page(const Headers& headers);

}  // namespace shoal::http
