#pragma once

#include "cli/command.hpp"
#include "study/frame.hpp"

namespace shoal::cli {

/// Runs the study, and prints its results. It may adjust the file to its flags first.
using StudyAction = std::function<ExitStatus(study::ProblemFile&, const study::Setup&)>;

/// Adds the command of one method, with the arguments that all studies take.
Command add_study(Command program, const std::string& method, const std::string& help, study::DataIs data,
                  StudyAction action);

}  // namespace shoal::cli
