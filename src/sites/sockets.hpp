#pragma once

#include <sys/types.h>

#include "http/url.hpp"

// Where a server listens, to tell its author why it is not heard.
namespace shoal::sites {

using Sockets = std::vector<http::Address>;

/// Reads words in the notation of /proc/net/tcp, such as 0100007F:1092, and skips any other.
Sockets read_sockets(std::string_view words);

/// The TCP sockets on which the processes of a session listen.
Sockets sockets_of(pid_t session);

/// What they show about a server that does not answer at `url`, as a sentence without a stop; or nothing.
std::string why_unheard(const Sockets& sockets, const http::Url& url);

}  // namespace shoal::sites
