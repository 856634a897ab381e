#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "http/message.hpp"

// shoal's extension, Call::evaluate_batch. The request is a JSON list of /Evaluate bodies. The reply, with
// status 200, lists what /Evaluate would have answered to each: {"output": ...} or {"error": ...}.
// Nothing here parses a number.
namespace shoal::umbridge {

/// A server that takes batches says so in its reply to /Info. The value is the most points in one.
constexpr std::string_view batch_header = "Shoal-Batch";
constexpr std::size_t max_batch_points = 100'000;
/// A request may state here, in milliseconds, after how long the server is to start no further point. The
/// reply then lists only the points done by then, and at least one.
constexpr std::string_view budget_header = "Shoal-Budget";

std::chrono::milliseconds batch_budget(const http::Request& request);  ///< Years, if it states none.

/// From a reply to /Info: the most points that the server takes at once, or 0 if it takes no batches.
std::size_t batch_limit(const http::Response& info);

/// The entries of a batch or of its reply, as views into it. An entry of a request is a body for /Evaluate.
/// It checks the list's frame and limits, and not each entry's syntax. Throws InputError.
std::vector<std::string_view> split_batch(std::string_view body);
std::string join_batch(std::span<const std::string_view> entries);
std::string join_batch(std::span<const std::string> entries);

/// A reply to /Evaluate as an entry that is safe to join and to read: a failure of any kind is an error in
/// the protocol's form, and non-finite numbers are spelled NaN and Infinity.
std::string entry_from(const http::Response& reply);
/// The entries of a reply to a batch of `count` points: fewer only if its budget ran out. If the batch failed
/// as a whole, each of them is that error.
std::vector<std::string> entries_from(const http::Response& reply, std::size_t count);

}  // namespace shoal::umbridge
