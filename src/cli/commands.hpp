#pragma once

#include <span>

#include "cli/command.hpp"

// Each function adds one command to the program, and lives in the file of that name.
namespace shoal::cli {

void add_share(Command program);   ///< sync and export.
void add_backup(Command program);  ///< Also restore.
void add_balance(Command program);
void add_check(Command program);
void add_completion(Command program);
void add_definitions(Command program);  ///< simulator, analyzer, host and group.
void add_example(Command program);
void add_filter(Command program);
void add_import(Command program);
void add_infer(Command program);
void add_load_balancer(Command program);
void add_eval(Command program);
void add_job_actions(Command program);  ///< cancel, retry and redo.
void add_job_records(Command program);  ///< run and analysis.
void add_logs(Command program);
void add_pipe(Command program);
void add_pool(Command program);
void add_propagate(Command program);
void add_optimize(Command program);
void add_results(Command program);
void add_sensitivity(Command program);
void add_serve(Command program);  ///< Also stop.
void add_set(Command program);
void add_status(Command program);
void add_sweep(Command program);  ///< Also analyze.
void add_surrogate(Command program);
void add_trace(Command program);
void add_tsunami(Command program);
void add_wait(Command program);

/// The program when it is called by the name oacis_cli. Returns the exit status.
int run_as_oacis_cli(std::span<char*> arguments);

/// The program's arguments when it is called by the name load-balancer, which ignores those it does not know.
std::vector<char*> as_load_balancer(std::span<char*> arguments);

}  // namespace shoal::cli
