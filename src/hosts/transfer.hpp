#pragma once

#include "hosts/host.hpp"

// A pipe between a script on this machine and one on a host, as from `tar c` to `tar x`. Both functions
// throw Unreachable, or Error with the complaint of the script that failed. The script that reads may
// have seen a part of the data by then, followed by an ordinary end.
namespace shoal::hosts {

/// Returns the output of `there`.
std::string upload(Host& host, std::string_view here, std::string_view there);
/// Returns the output of `here`, which must be short.
std::string download(Host& host, std::string_view there, std::string_view here);

}  // namespace shoal::hosts
