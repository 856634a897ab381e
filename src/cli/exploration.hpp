#pragma once

#include "cli/study_command.hpp"
#include "study/method_table.hpp"

// What the commands sensitivity and propagate share.
namespace shoal::cli {

void add_method_flags(Command command, study::MethodFlags& flags, const std::string& method_help,
                      const std::string& samples_help);

/// Such as "0.31 (0.29 to 0.33)", rounded at the second digit of the interval's width.
std::string with_interval(const Json& value, const Json& interval);

/// The outputs that the terminal shows. It says so if there are more.
std::span<const Json> first_outputs(const Json& outputs);

/// Prints the notes and the verdict.
ExitStatus conclude(const Json& summary, const study::Setup& setup);

}  // namespace shoal::cli
