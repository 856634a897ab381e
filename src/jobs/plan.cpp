#include "jobs/plan.hpp"

#include <algorithm>
#include <cmath>

#include "hosts/scheduler.hpp"

namespace shoal::jobs {
namespace {

constexpr double least_seconds = 0.002;  // What any job costs, with its directory.
constexpr std::size_t most_in_batch = 1000;
constexpr std::size_t most_ahead = 50'000;
constexpr std::size_t most_in_round = 2000;  // So that the first packs are queued while the next are sent.
constexpr std::size_t most_packs_in_round = 32;

// A pack should be worth a scheduler's trouble, and yet a small campaign should spread over the cluster.
constexpr double short_pack_seconds = 30;
constexpr double long_pack_seconds = 600;
constexpr double assumed_wall_seconds = 12 * 3600;
constexpr std::size_t spread = 16;
constexpr double suspicious_seconds = 60;

std::size_t divide_up(std::size_t count, std::size_t parts) {
  return (count + parts - 1) / parts;
}

std::size_t excess(std::size_t count, std::size_t allowed) {
  return count - std::min(count, allowed);
}

std::size_t fitting(double seconds, double each) {
  return static_cast<std::size_t>(std::min(seconds / std::max(each, least_seconds), 1e9));
}

/// Jobs that are still running can prove the record wrong before any of them ends.
std::optional<double> expected_seconds(const Load& load) {
  const std::optional<double> usual = load.demand.usual_seconds;
  std::vector<double> ages = load.running_for;
  if (ages.empty()) return usual;
  std::ranges::sort(ages);
  const double age = usual ? ages[(ages.size() - 1) / 2] : ages.back();
  return age > suspicious_seconds ? std::max(age, usual.value_or(0)) : usual;
}

Ration ration(const Load& load, const Machine& machine) {
  const Demand& demand = load.demand;
  const std::size_t width = machine.width(demand.resources);
  const std::optional<double> each = expected_seconds(load);
  // A lane must find its next job waiting, or it would turn to a less urgent one.
  std::size_t ahead =
      std::max(width, std::min(most_ahead, each ? width * fitting(machine.horizon, *each) : 0));
  // A host that may be left alone cannot wait to learn how long the jobs take.
  if (!each && machine.horizon > suspicious_seconds) ahead = std::max(ahead, most_in_batch);
  if (demand.hosts > 1) {
    const std::size_t share = each ? (demand.waiting + load.unstarted) / (2 * demand.hosts) : 0;
    // The record is that of all hosts, and this one may be slower.
    const double oldest = load.running_for.empty() ? 0 : std::ranges::max(load.running_for);
    const bool matters = !each || load.unstarted > width * fitting(2, std::max(*each, oldest));
    if (matters && load.unstarted > 2 * share + width) return {.give_back = load.unstarted - share};
    ahead = std::min(ahead, share);
  }
  if (width == 0 || load.held > width + (ahead < 4 * width ? ahead : ahead / 2)) return {};
  // Small batches first, since the lanes idle until the first is ready.
  const std::size_t most = std::clamp(4 * load.held, std::min(16 * width, most_in_batch), most_in_batch);
  return {.take = std::min({excess(width + ahead, load.held), demand.waiting, most})};
}

std::size_t automatic_size(const Load& load, const Allocation& allocation, std::size_t most_packs) {
  const std::size_t total = load.demand.waiting + load.held;
  const std::size_t width = pack_width(load.demand.resources, allocation);
  const std::size_t even = divide_up(total, std::min(spread, most_packs));
  const std::optional<double> each = expected_seconds(load);
  if (!each) return std::max(width, std::min(even, most_in_batch));

  const double usable = allocation.wall_seconds.value_or(assumed_wall_seconds) / 2;
  const auto within = [&](double seconds) {
    return width * std::max<std::size_t>(1, fitting(std::min(seconds, usable), *each));
  };
  const std::size_t wanted = std::clamp(even, within(short_pack_seconds), within(long_pack_seconds));
  // Rather longer packs than jobs that stay behind when this machine sleeps.
  const std::size_t needed = std::min(divide_up(total, most_packs), within(usable));
  return std::max(width, std::min(std::max(wanted, needed), most_in_batch));
}

}  // namespace

std::size_t Machine::width(const Resources& resources) const {
  if (max_jobs) return std::min(*max_jobs, resources.at_once.value_or(*max_jobs));
  return resources.at_once.value_or(
      std::max<std::size_t>(1, cores / (resources.mpi_procs * resources.omp_threads)));
}

std::vector<Ration> rations(std::span<const Load> loads, const Machine& machine) {
  std::vector<Ration> all;
  std::size_t wanted = 0;  // Lanes that more urgent jobs are still waiting for.
  for (const Load& load : loads) {
    Ration& next = all.emplace_back(ration(load, machine));
    if (wanted >= machine.lanes()) next.take = 0;
    if (load.demand.waiting > next.take) wanted += machine.width(load.demand.resources);
  }
  return all;
}

std::size_t pack_width(const Resources& resources, const Allocation& allocation) {
  // Launchers side by side would each take the same cores.
  if (resources.mpi_procs > 1) return 1;
  const std::size_t fit = std::max<std::size_t>(1, allocation.cores / resources.omp_threads);
  return std::min({fit, resources.at_once.value_or(fit), resources.pack.value_or(fit)});
}

std::size_t slots_on(const hosts::HostSpec& host, std::size_t cores, const Resources& resources,
                     bool packed) {
  if (host.scheduler == "none") return Machine{cores, host.max_jobs}.width(resources);
  const auto pack_cores = hosts::make_scheduler(host.scheduler)->pack_cores(resources.host_parameters);
  const std::size_t width = packed ? pack_width(resources, {.cores = pack_cores.value_or(1)}) : 1;
  return std::min(resources.at_once.value_or(spread * width),
                  host.max_jobs.value_or(default_max_jobs) * width);
}

std::vector<std::size_t> pack_sizes(const Load& load, const Allocation& allocation, std::size_t room,
                                    std::size_t max_jobs) {
  const Demand& demand = load.demand;
  const Resources& resources = demand.resources;
  std::size_t most_packs = max_jobs;
  if (resources.at_once)
    most_packs = std::min(most_packs, *resources.at_once / pack_width(resources, allocation));
  if (!resources.pack && !expected_seconds(load)) most_packs = std::min(most_packs, spread);
  room = std::min({room, excess(most_packs, load.batches), most_packs_in_round});

  std::size_t wanted = demand.waiting;
  if (demand.hosts > 1) {
    wanted = load.queued_batches == 0 ? divide_up(wanted, demand.hosts)
                                      : excess(divide_up(wanted + load.held, demand.hosts), load.held);
  }
  if (room == 0 || wanted == 0) return {};

  std::size_t size = resources.pack ? *resources.pack : automatic_size(load, allocation, most_packs);
  if (!resources.pack) {
    // Jobs that trickle in, as automatic analyses do, gather while enough packs are out.
    if (wanted < size / 2 && load.batches >= spread) return {};
    size = divide_up(wanted, divide_up(wanted, size));
  }
  std::vector<std::size_t> sizes;
  for (std::size_t taken = 0; taken < std::min(wanted, most_in_round) && sizes.size() < room; taken += size)
    sizes.push_back(std::min(size, wanted - taken));
  return sizes;
}

bool is_stuck(double youngest_seconds, std::optional<double> expected_seconds) {
  return youngest_seconds > std::max(suspicious_seconds, 4 * expected_seconds.value_or(0));
}

}  // namespace shoal::jobs
