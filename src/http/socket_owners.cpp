#include "http/socket_owners.hpp"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <sys/socket.h>

#include <cstring>

namespace shoal::http {

SocketOwners::SocketOwners() : netlink_(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG)) {}

std::optional<SocketOwners::Owned> SocketOwners::find(const Address& local, const Address& remote) {
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } question{};
  question.header.nlmsg_len = sizeof question;
  question.header.nlmsg_type = SOCK_DIAG_BY_FAMILY;
  question.header.nlmsg_flags = NLM_F_REQUEST;
  question.body.sdiag_family = local.family();
  question.body.sdiag_protocol = IPPROTO_TCP;
  question.body.idiag_states = ~0U;
  inet_diag_sockid& id = question.body.id;
  id = {.idiag_sport = htons(local.port),
        .idiag_dport = htons(remote.port),
        .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}};
  const std::size_t skipped = local.is_v4() ? 12 : 0;
  std::memcpy(id.idiag_src, &local.ip.s6_addr[skipped], sizeof local.ip - skipped);
  std::memcpy(id.idiag_dst, &remote.ip.s6_addr[skipped], sizeof remote.ip - skipped);
  struct {
    nlmsghdr header;
    inet_diag_msg body;
  } answer{};
  // The kernel answers within send, and recv discards the attributes that do not fit.
  if (send(netlink_.get(), &question, sizeof question, 0) < 0 ||
      recv(netlink_.get(), &answer, sizeof answer, MSG_DONTWAIT) != sizeof answer ||
      answer.header.nlmsg_type != SOCK_DIAG_BY_FAMILY) {
    return std::nullopt;
  }
  // A closed socket has no inode and passes for root's. Failing a connection, the kernel offers a listener.
  if (answer.body.idiag_inode == 0 || answer.body.id.idiag_dport != id.idiag_dport) return std::nullopt;
  return Owned{answer.body.idiag_uid, answer.body.idiag_inode};
}

}  // namespace shoal::http
