#include "pool/site.hpp"

#include "core/error.hpp"
#include "pool/local_launch.hpp"

namespace shoal::pool {

void SiteOptions::check() const {
  if (scheduler != "local")
    throw InputError("the scheduler {} is unknown; the choices are: local", scheduler);
  if (scheduler == "local" && !options.empty())
    throw InputError("options for sbatch need the scheduler slurm");
  if (host.empty() && !remote_directory.empty()) throw InputError("a remote directory needs a host");
}

SiteOptions read_site(const Settings& table, const std::vector<std::string_view>& other_keys,
                      SiteOptions defaults) {
  std::vector<std::string_view> keys{"threads",          "start_timeout", "scheduler", "host",
                                     "remote_directory", "options",       "setup"};
  keys.insert(keys.end(), other_keys.begin(), other_keys.end());
  table.allow_only(keys);

  SiteOptions site = std::move(defaults);
  if (table.has("threads")) site.threads = table.count("threads", 1, 65'536);
  if (table.has("start_timeout")) {
    site.start_timeout = std::chrono::seconds(table.count("start_timeout", 1, 1'000'000));
  }
  if (table.has("scheduler")) site.scheduler = table.choice("scheduler", {"local", "slurm"});
  if (table.has("host")) site.host = table.text("host");
  if (table.has("remote_directory")) site.remote_directory = table.text("remote_directory");
  if (table.has("options")) site.options = table.texts("options");
  if (table.has("setup")) site.setup = table.text("setup");
  try {
    site.check();
  } catch (const InputError& error) {
    throw InputError("{}: {}", table.where(), error.what());
  }
  return site;
}

std::unique_ptr<Site> make_site(http::Loop& loop, const SiteOptions& options, const Notify& /*notify*/) {
  options.check();
  return make_local_site(loop, options);
}

}  // namespace shoal::pool
