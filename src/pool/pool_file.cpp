#include "pool/pool_file.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace shoal::pool {
namespace {

constexpr std::size_t max_pools = 64;

Clock::duration read_seconds(const Settings& table, std::string_view key) {
  if (table.positive(key) > max_seconds) table.fail(key, fmt::format("must be at most {}", max_seconds));
  return duration_of(table.positive(key));
}

void read_numbers_of_servers(const Settings& table, PoolOptions& pool) {
  const auto count = [&](std::string_view key, std::size_t least) {
    return table.has(key) ? std::optional(table.count(key, least, max_servers)) : std::nullopt;
  };
  if (!table.has("servers") && !table.has("min_servers") && !table.has("max_servers")) return;
  pool.servers = count("servers", 1);
  pool.min_servers = count("min_servers", 0);
  pool.max_servers = count("max_servers", 1);
}

PoolOptions read_balancers_pool(const Settings& table, PoolOptions defaults) {
  if (table.has("serve")) defaults.site.command = shell_command(table.text("serve"));
  PoolOptions pool = read_pool(
      table, {"name", "serve", "url", "models", "config", "max_queue", "max_queue_mib"}, std::move(defaults));
  for (const char* key : {"servers", "min_servers", "max_servers", "threads", "scheduler", "host"}) {
    if (table.has(key) && !table.has("serve")) table.fail(key, "it needs serve = \"command\"");
  }
  pool.urls = read_urls(table);
  if (table.has("name")) pool.name = table.text("name");
  if (table.has("models")) pool.models = table.texts("models");
  if (table.has("config")) {
    table.table("config");
    pool.config = table.value("config");
  }
  if (table.has("max_queue")) pool.max_queue = table.count("max_queue", 1, 1'000'000'000);
  if (table.has("max_queue_mib")) pool.max_queue_mib = table.count("max_queue_mib", 1, 1'000'000'000);
  return pool;
}

}  // namespace

PoolOptions read_pool(const Settings& table, Settings::Names other_keys, PoolOptions defaults) {
  std::vector<std::string_view> keys{"servers", "min_servers", "max_servers", "idle_timeout", "timeout"};
  keys.insert(keys.end(), other_keys);
  PoolOptions pool = std::move(defaults);
  pool.site = sites::read_site(table, keys, std::move(pool.site));
  read_numbers_of_servers(table, pool);
  if (table.has("idle_timeout")) pool.idle_timeout = read_seconds(table, "idle_timeout");
  if (table.has("timeout")) pool.timeout = read_seconds(table, "timeout");
  try {
    pool.check();
  } catch (const InputError& error) {
    table.fail({}, error.what());
  }
  return pool;
}

std::vector<std::string> read_urls(const Settings& table) {
  if (!table.has("url")) return {};
  return table.value("url").is_array() ? table.texts("url") : std::vector{table.text("url")};
}

std::vector<std::string> shell_command(const std::string& line) {
  return {"/bin/sh", "-c", line};
}

std::vector<PoolOptions> read_pool_file(const std::filesystem::path& path) {
  const Settings root = Settings::load(path);
  root.allow_only({"pool"});
  const std::vector<Settings> tables = root.tables("pool");
  if (tables.empty() || tables.size() > max_pools) {
    root.fail({}, fmt::format("it needs from 1 to {} tables [[pool]]", max_pools));
  }
  std::vector<PoolOptions> pools;
  for (const Settings& table : tables) {
    PoolOptions pool = read_balancers_pool(
        table, {.site = {.directory = absolute(path).parent_path()}, .name = std::to_string(pools.size())});
    if (std::ranges::find(pools, pool.name, &PoolOptions::name) != pools.end()) {
      table.fail("name", fmt::format("another pool is named \"{}\"", pool.name));
    }
    pools.push_back(std::move(pool));
  }
  return pools;
}

}  // namespace shoal::pool
