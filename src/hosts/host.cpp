#include "hosts/host.hpp"

#include "hosts/ssh.hpp"

namespace shoal::hosts {
namespace {

class LocalHost final : public Host {
 public:
  Outcome run(std::string_view script, std::chrono::seconds patience) override {
    return shell_.run(script, patience);
  }
  void leave_will(std::string script) override { shell_.leave_will(script); }
  std::optional<Outcome> close(std::chrono::seconds patience) override { return shell_.close(patience); }

 private:
  Shell shell_{{.command = {"bash", "--norc", "-s"}, .environment = {{"PATH", path_with_own_folder()}}},
               Terminal::none};
};

}  // namespace

std::string Host::output_of(std::string_view script) {
  Outcome outcome = run(script, usual_patience);
  if (outcome.status != 0) throw Error("{}", outcome.complaint());
  return std::move(outcome.output);
}

std::unique_ptr<Host> make_host(const std::string& name) {
  if (name.empty()) return std::make_unique<LocalHost>();
  return make_ssh_host(name);
}

}  // namespace shoal::hosts
