// The program of SHOAL_BALANCER_ONLY, which has no workspace for a pool to report to.
#include <filesystem>

#include "cli/activity.hpp"
#include "cli/commands.hpp"
#include "cli/form.hpp"

namespace shoal::cli {

void add_workspace_flag(const Command& /*command*/) {}

void add_activity_flag(const Command& /*command*/) {}

ExitStatus run_as_activity(const std::string& /*kind*/, const std::string& /*name*/,
                           const std::filesystem::path& /*folder*/, const Command::Action& work) {
  return work();
}

}  // namespace shoal::cli

int main(int argc, char** argv) {
  using namespace shoal::cli;
  std::vector<char*> arguments(argv, argv + argc);
  if (std::filesystem::path(argv[0]).filename() == "load-balancer") arguments = as_load_balancer(arguments);
  return Command::run_program(arguments.size(), arguments.data(), [](Command program) {
    program.footer("This build holds only the balancer.");
    add_balance(program);
    add_load_balancer(program);
    add_pool(program);
    add_eval(program);
    add_completion(program);
  });
}
