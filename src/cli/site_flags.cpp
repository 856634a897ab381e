#include "cli/site_flags.hpp"

#include "core/error.hpp"
#include "core/text.hpp"

namespace shoal::cli {

std::function<sites::SiteOptions()> add_site_flags(const Command& command) {
  struct Arguments {
    sites::SiteOptions site;
    std::optional<std::int64_t> threads;
    std::optional<std::int64_t> start_timeout;
    std::optional<std::int64_t> lease;
  };
  const auto given = std::make_shared<Arguments>();
  command.optional("command -- COMMAND", given->site.command, "Starts one server, which listens on $PORT");
  command.optional("--threads", given->threads,
                   "Each server's OMP_NUM_THREADS (default: its share of the cores, or of its job)");
  command.optional("--start-timeout SECONDS", given->start_timeout,
                   "How long a server may take to start (default: 300)");
  command.optional("--scheduler KIND", given->site.scheduler,
                   "What starts the servers: local (default), slurm, pbs, torque or gridengine");
  command.optional("--option ARG", given->site.options,
                   "For sbatch or qsub, as in --option=--time=2:00:00; may be repeated");
  command.optional("--setup BASH", given->site.setup, "Commands for bash that run before each server");
  command.optional("--host NAME", given->site.host,
                   "Start the servers from that machine, through ssh (default: this one)");
  command.optional("--remote-directory DIR", given->site.remote_directory,
                   "Where servers run on that host (default: the home folder)");
  command.optional("--node-address BASH", given->site.node_address,
                   "A command that prints a node's address (default: its name is used)");
  command.optional("--lease SECONDS", given->lease,
                   "How long jobs outlast a balancer that is cut off (default: 120)");
  return [given] {
    sites::SiteOptions site = given->site;
    site.scheduler = lower_case(site.scheduler);
    site.threads = count("--threads", given->threads, 65'536);
    if (const auto limit = count("--start-timeout", given->start_timeout, 1'000'000)) {
      site.start_timeout = std::chrono::seconds(*limit);
    }
    if (const auto lease = count("--lease", given->lease, 1'000'000, sites::shortest_lease_seconds)) {
      site.lease = std::chrono::seconds(*lease);
    }
    site.check();
    return site;
  };
}

std::optional<std::size_t> count(std::string_view option, std::optional<std::int64_t> value, std::size_t most,
                                 std::size_t least) {
  if (value && (std::cmp_less(*value, least) || std::cmp_greater(*value, most))) {
    throw InputError("{} must be from {} to {}, not {}", option, least, most, *value);
  }
  return value;
}

}  // namespace shoal::cli
