#pragma once

#include "cli/command.hpp"
#include "study/problem_file.hpp"

// Simulators as models.
namespace shoal::cli {

/// That of the chosen workspace.
study::OwnerCall connect_to_owner();
/// A problem file whose simulators are those of the chosen workspace.
study::ProblemFile read_problem(const std::string& path, study::DataIs data);
/// --workspace and --keep-environment, for a command that reads one.
void add_simulator_flags(const Command& command);

/// Adds `serve` to the command `simulator`.
void add_simulator_serve(const Command& simulator);

}  // namespace shoal::cli
