#pragma once

// Private to this folder: it brings in Asio.
#include <utility>

#include <boost/asio/io_context.hpp>

#include "http/loop.hpp"

namespace shoal::http {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;
/// Naming the executor spares each operation the type erasure of Asio's default.
using Executor = asio::io_context::executor_type;

struct Loop::Context {
  asio::io_context io{1};
};

}  // namespace shoal::http
