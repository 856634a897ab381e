#pragma once

#include "hosts/parameters.hpp"

namespace shoal::hosts {

/// The parameters in what `xsub -t` printed, less the two counts that each job gives. Throws Error.
std::vector<HostParameter> xsub_parameters_in(std::string_view answer);

/// A script that fails, and says why, if xsub would misread the path in "$1".
extern const char* const xsub_path_check;

}  // namespace shoal::hosts
