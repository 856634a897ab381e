#include <filesystem>

#include "cli/commands.hpp"
#include "cli/form.hpp"

int main(int argc, char** argv) {
  using namespace shoal::cli;
  std::vector<char*> arguments(argv, argv + argc);
  if (std::filesystem::path(argv[0]).filename() == "oacis_cli") return run_as_oacis_cli(arguments);
  if (std::filesystem::path(argv[0]).filename() == "load-balancer") arguments = as_load_balancer(arguments);
  return Command::run_program(arguments.size(), arguments.data(), [](Command program) {
    program.footer(
        "Each command has its own --help. To begin:\n"
        "  shoal example                            # list the examples\n"
        "  shoal example traffic                    # sweep a simulator\n"
        "  shoal example tohoku                     # infer a model's parameters from data");
    add_example(program.under("Get started"));
    add_completion(program.under("Get started"));

    add_definitions(program.under("Define a campaign"));

    const Command running = program.under("Run it");
    add_sweep(running);
    add_status(running);
    add_wait(running);
    add_logs(running);
    add_job_actions(running);

    const Command results = program.under("Read its results");
    add_results(results);
    add_set(results);
    add_job_records(results);
    add_filter(results);

    const Command workspace = program.under("Look after its workspace");
    add_workspace_flag(program);
    add_serve(workspace);
    add_backup(workspace);
    add_share(workspace);
    add_pipe(program.hidden());
    add_import(workspace);

    const Command inference = program.under("Study a model");
    add_infer(inference);
    add_sensitivity(inference);
    add_propagate(inference);
    add_optimize(inference);
    add_check(inference);
    add_surrogate(inference);

    const Command models = program.under("Serve UM-Bridge models");
    add_balance(models);
    add_load_balancer(models);
    add_pool(models);
    add_trace(models);
    add_eval(models);
    add_tsunami(models);
  });
}
