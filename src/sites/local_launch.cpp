#include "sites/local_launch.hpp"

#include <array>
#include <cerrno>
#include <set>

#include "core/error.hpp"
#include "core/process.hpp"
#include "hosts/script.hpp"
#include "http/listener.hpp"
#include "sites/usage_meter.hpp"

namespace shoal::sites {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t tail_bytes = 4096;

/// What the local servers of a pool share.
struct LocalSite {
  http::Loop& loop;
  SiteOptions options;
  /// A server may be slow to bind its port, and the stock C++ one would share it without a word.
  std::set<std::uint16_t> promised_ports;
  UsageMeter meter{loop};
};

std::uint16_t unpromised_port(const LocalSite& site) {
  for (int tries = 0; tries < 1000; ++tries) {
    if (const std::uint16_t port = http::free_port(); !site.promised_ports.contains(port)) return port;
  }
  throw Error("no port is free");
}

ProcessOptions server_process(const SiteOptions& options, std::uint16_t port) {
  const std::vector<std::string> with_setup{"bash", "--norc", "-c",
                                            hosts::command_after(options.setup, options.command), "shoal"};
  return {.command = options.setup.empty() ? options.command : with_setup,
          .directory = options.directory,
          .environment = {{"PORT", std::to_string(port)},
                          {"OMP_NUM_THREADS", std::to_string(options.threads.value_or(1))},
                          {"PATH", path_with_own_folder()}}};
}

class LocalLaunch final : public Launch {
 public:
  LocalLaunch(std::shared_ptr<LocalSite> site, Events events)
      : site_(std::move(site)),
        on_end_(std::move(events.on_end)),
        port_(unpromised_port(*site_)),
        process_(server_process(site_->options, port_)),
        output_(site_->loop, process_.output(), [this] { return on_output(); }),
        pulse_(site_->loop) {
    site_->promised_ports.insert(port_);
    site_->meter.watch(process_.id(), std::move(events.on_usage));
    check_pulse_in(50ms);
    events.on_address(http::Url::loopback(port_));
  }
  ~LocalLaunch() override {
    site_->promised_ports.erase(port_);
    site_->meter.forget(process_.id());
  }

  void stop() override {
    stopped_ = true;
    site_->meter.forget(process_.id());
    process_.stop();
  }
  bool gone() const override { return process_.gone(); }

  std::string last_output(std::size_t lines) override {
    read_output();
    return last_lines(tail_, lines);
  }

  Sockets sockets() const override { return sockets_of(process_.id()); }

 private:
  /// Reads as much as the pipe holds. False at its end.
  bool read_output() {
    std::array<char, 1 << 16> block;
    const ssize_t size = read(process_.output(), block.data(), block.size());
    if (size <= 0) return size < 0 && errno == EAGAIN;
    tail_.append(block.data(), size);
    if (tail_.size() > tail_bytes) tail_.erase(0, tail_.size() - tail_bytes);
    return true;
  }

  bool on_output() {
    if (read_output()) return true;
    check_pulse_in(2ms);
    return false;
  }

  /// It polls, because the kernels of many clusters lack pidfd, and SIGCHLD belongs to the whole program.
  void check_pulse_in(Clock::duration delay) {
    pulse_.after(delay, [this] {
      if (stopped_) return;
      if (const auto ending = process_.ending()) return on_end_(*ending);
      check_pulse_in(250ms);
    });
  }

  std::shared_ptr<LocalSite> site_;
  std::function<void(const std::string&)> on_end_;
  std::uint16_t port_;
  Process process_;
  std::string tail_;
  http::ReadWatch output_;
  http::Timer pulse_;
  bool stopped_ = false;
};

class Children final : public Site {
 public:
  Children(http::Loop& loop, const SiteOptions& options)
      : site_(std::make_shared<LocalSite>(loop, options)) {}

  Launcher add_launcher() override {
    return {fmt::format("server {}", launchers_++), site_->options.start_timeout,
            [site = site_](Launch::Events events) {
              return std::make_unique<LocalLaunch>(site, std::move(events));
            }};
  }

 private:
  std::shared_ptr<LocalSite> site_;
  std::size_t launchers_ = 0;
};

}  // namespace

std::unique_ptr<Site> make_local_site(http::Loop& loop, const SiteOptions& options) {
  return std::make_unique<Children>(loop, options);
}

}  // namespace shoal::sites
