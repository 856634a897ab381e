#pragma once

#include "pool/options.hpp"

namespace shoal::pool {

/// Reads the keys that every table of a pool has, on top of `defaults`. It refuses all others but
/// `other_keys`. A table that gives any number of servers inherits none of them.
PoolOptions read_pool(const Settings& table, Settings::Names other_keys, PoolOptions defaults = {});

/// The key url: one URL, a list of them, or none.
std::vector<std::string> read_urls(const Settings& table);

/// The arguments that run the value of the key serve.
std::vector<std::string> shell_command(const std::string& line);

/// A balancer's pools: each [[pool]] of the file. Throws InputError.
std::vector<PoolOptions> read_pool_file(const std::filesystem::path& path);

}  // namespace shoal::pool
