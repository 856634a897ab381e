#include "cli/commands.hpp"

int main(int argc, char** argv) {
  using namespace shoal::cli;
  return Command::run_program(argc, argv, [](Command program) {
    add_infer(program);
    add_check(program);
    add_example(program);
    add_balance(program);
    add_pool(program);
    add_trace(program);
    add_eval(program);
    add_tsunami(program);
  });
}
