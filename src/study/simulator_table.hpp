#pragma once

#include <functional>

#include "core/settings.hpp"

// What a problem file says of a workspace's simulator.
namespace shoal::study {

/// Performs an operation of the workspace's owner, for one thread at a time. A signal does not end it.
using OwnerCall = std::function<Json(std::string_view route, Json::Object request)>;
using ConnectToOwner = std::function<OwnerCall()>;

/// A [pool] as the keys of a sweep that say where and how, on top of `order`.
Json::Object read_order(const Settings& pool, Json::Object order = {});

/// The results that `outputs` names, each list with its length. A single one may leave that to the number
/// of values that the data have.
std::vector<std::string> read_result_keys(const Settings& model, std::optional<std::size_t> values);
/// A name for each number that they hold.
std::vector<std::string> names_of_numbers(const std::vector<std::string>& result_keys);

}  // namespace shoal::study
