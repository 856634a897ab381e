#include "hosts/host.hpp"

#include "hosts/ssh.hpp"

namespace shoal::hosts {
namespace {

// A profile may reset the PATH, and the one that this program was given comes first.
constexpr const char* after_profile = R"sh(PATH=$1:$PATH exec bash --norc -s <&3 3<&-)sh";

ProcessOptions local_bash(Prompts prompts) {
  const std::string path = path_with_own_folder();
  if (prompts == Prompts::at_terminal) return {{"bash", "--norc", "-s"}, {}, {{"PATH", path}}};
  return {{"bash", "--norc", "-c", "exec bash -l -c \"$@\" 3<&0 </dev/null", "shoal", after_profile, "shoal",
           path}};
}

class LocalHost final : public Host {
 public:
  explicit LocalHost(Prompts prompts) : shell_(local_bash(prompts), Terminal::none, login_patience) {}

  Outcome stream(std::string_view script, const Streams& streams, std::chrono::seconds patience) override {
    return shell_.run(script, patience, streams);
  }
  void leave_will(std::string script) override { shell_.leave_will(script); }
  std::optional<Outcome> close(std::chrono::seconds patience) override { return shell_.close(patience); }

 private:
  Shell shell_;
};

}  // namespace

std::string Host::output_of(std::string_view script) {
  Outcome outcome = run(script, usual_patience);
  if (outcome.status != 0) throw Error("{}", outcome.complaint());
  return std::move(outcome.output);
}

std::unique_ptr<Host> make_host(const std::string& name, Prompts prompts) {
  if (name.empty()) return std::make_unique<LocalHost>(prompts);
  return make_ssh_host(name, prompts);
}

}  // namespace shoal::hosts
