#include "http/socket_owners.hpp"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <sys/socket.h>

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <filesystem>

namespace shoal::http {
namespace {

/// The entries of a folder whose names are numbers, highest first.
std::vector<int> numbered_entries(const std::string& folder) {
  std::vector<int> numbers;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error); entry != end(entry);
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    int number = 0;
    if (std::from_chars(name.data(), name.data() + name.size(), number).ec == std::errc{})
      numbers.push_back(number);
  }
  std::ranges::sort(numbers, std::greater{});
  return numbers;
}

bool links_to(pid_t process, int descriptor, std::string_view link) {
  std::array<char, 32> target{};
  const std::string path = fmt::format("/proc/{}/fd/{}", process, descriptor);
  return readlink(path.c_str(), target.data(), target.size() - 1) > 0 && target.data() == link;
}

}  // namespace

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

std::optional<pid_t> SocketHolders::find(std::uint32_t inode) {
  using namespace std::chrono_literals;
  constexpr int share = 20;
  constexpr std::size_t most_remembered = 256;
  const TimePoint start = std::chrono::steady_clock::now();
  if (paid_until_ > start) return std::nullopt;
  const auto found = search(fmt::format("socket:[{}]", inode), start + 50ms);
  paid_until_ = std::max(paid_until_, start - 5s) + share * (std::chrono::steady_clock::now() - start);
  if (!found) return std::nullopt;
  std::erase_if(recent_, [&](const Place& each) { return each.process == found->process; });
  if (recent_.size() == most_remembered) recent_.pop_back();
  recent_.insert(recent_.begin(), *found);
  return found->process;
}

std::optional<SocketHolders::Place> SocketHolders::search(const std::string& link, TimePoint deadline) const {
  std::vector<pid_t> processes;
  for (const Place& place : recent_) {
    if (links_to(place.process, place.descriptor, link)) return place;
    processes.push_back(place.process);
  }
  std::ranges::copy(numbered_entries("/proc"), std::back_inserter(processes));
  for (const pid_t process : processes) {
    const std::string folder = fmt::format("/proc/{}/fd", process);
    struct stat status{};
    if (stat(folder.c_str(), &status) != 0 || status.st_uid != geteuid()) continue;
    for (const int descriptor : numbered_entries(folder)) {
      if (links_to(process, descriptor, link)) return Place{process, descriptor};
      if (std::chrono::steady_clock::now() > deadline) return std::nullopt;
    }
  }
  return std::nullopt;
}

}  // namespace shoal::http
