#pragma once

#include "cli/command.hpp"

// Each function adds one command to the program, and lives in the file of that name.
namespace shoal::cli {

void add_balance(Command program);
void add_check(Command program);
void add_example(Command program);
void add_infer(Command program);
void add_eval(Command program);
void add_pool(Command program);
void add_trace(Command program);
void add_tsunami(Command program);

}  // namespace shoal::cli
