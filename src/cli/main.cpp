#include <filesystem>

#include "cli/commands.hpp"

int main(int argc, char** argv) {
  using namespace shoal::cli;
  std::vector<char*> arguments(argv, argv + argc);
  if (std::filesystem::path(argv[0]).filename() == "load-balancer") arguments = as_load_balancer(arguments);
  return Command::run_program(arguments.size(), arguments.data(), [](Command program) {
    add_infer(program);
    add_check(program);
    add_example(program);
    add_balance(program);
    add_load_balancer(program);
    add_pool(program);
    add_trace(program);
    add_eval(program);
    add_tsunami(program);
  });
}
