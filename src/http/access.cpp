#include "http/access.hpp"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <sys/socket.h>

#include "core/text.hpp"

namespace shoal::http {

SocketOwners::SocketOwners() : netlink_(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG)) {}

std::optional<uid_t> SocketOwners::find(const sockaddr_in& local, const sockaddr_in& remote) {
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } question{};
  question.header.nlmsg_len = sizeof question;
  question.header.nlmsg_type = SOCK_DIAG_BY_FAMILY;
  question.header.nlmsg_flags = NLM_F_REQUEST;
  question.body.sdiag_family = AF_INET;
  question.body.sdiag_protocol = IPPROTO_TCP;
  question.body.idiag_states = ~0U;
  question.body.id = {.idiag_sport = local.sin_port,
                      .idiag_dport = remote.sin_port,
                      .idiag_src = {local.sin_addr.s_addr},
                      .idiag_dst = {remote.sin_addr.s_addr},
                      .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}};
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
  if (answer.body.idiag_inode == 0 || answer.body.id.idiag_dport != remote.sin_port) return std::nullopt;
  return answer.body.idiag_uid;
}

bool from_foreign_page(const Headers& headers) {
  const std::string_view host = headers.find("Host").value_or("localhost");
  const std::string name = lower_case(host.substr(0, host.find(':', host.rfind(']') + 1)));
  if (name != "localhost" && name != "127.0.0.1" && name != "[::1]" && name != "0.0.0.0") return true;
  const auto origin = headers.find("Origin");
  return origin && *origin != std::string("http://").append(host);
}

}  // namespace shoal::http
