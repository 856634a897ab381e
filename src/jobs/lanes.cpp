#include <algorithm>
#include <random>

#include "core/text.hpp"
#include "hosts/script.hpp"
#include "jobs/placement.hpp"

namespace shoal::jobs {
namespace {

using hosts::word;
using Stage = Holding::Stage;
using State = Tracked::State;

// This machine only has to bridge a slow commit. Another goes on while this one sleeps.
constexpr double horizon_here = 1;
constexpr double horizon_there = 3 * 86'400;
// A lane lingers for a second after its last job, so one that was busy a moment ago needs only a ticket.
constexpr std::chrono::milliseconds staffing_lasts{400};

/// A host without a scheduler. Its numbered lanes take the most urgent batch whose range includes them.
class Lanes final : public Placement {
 public:
  Lanes(Depot& depot, Holdings& holdings)
      : depot_(depot),
        holdings_(holdings),
        variables_(fmt::format("_era={:08x} _setup={}\n", std::random_device()(), word(depot.spec().setup))) {
  }

  Plan plan(std::span<const Load> loads) override {
    const hosts::HostSpec& spec = depot_.spec();
    machine_ = {depot_.greet().cores, spec.max_jobs, spec.ssh.empty() ? horizon_here : horizon_there};
    const std::vector<Ration> all = rations(loads, machine_);
    Plan plan;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const std::int64_t kind = loads[i].demand.kind;
      if (all[i].take > 0 && plan.sizes.empty()) plan.kind = kind, plan.sizes = {all[i].take};
      std::size_t surplus = all[i].give_back;
      for (const auto& [id, holding] : holdings_) {
        if (surplus > 0 && holding.batch->kind == kind && holding.stage == Stage::out)
          surplus -= (plan.recalls[id] = holding.last_unstarted(surplus)).size();
      }
    }
    // The host's limit has changed since these were handed over.
    for (const auto& [id, range] : ranges_) {
      const Holding& holding = holdings_.at(id);
      if (range.last - range.first + 1 != machine_.width(holding.batch->resources) &&
          holding.count(State::unstarted) > 0)
        plan.recalls[id] = holding.last_unstarted(SIZE_MAX);
    }
    return plan;
  }

  Launch launch(Holding& holding, const Demand& demand) override {
    const Batch& batch = *holding.batch;
    const Range range = range_for(batch);
    ranges_[batch.id] = range;
    const auto order = std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
    const std::string ticket =
        fmt::format("{:02}.{:018}.{}.{}.{}", demand.rank, order, range.first, range.last, batch.id);
    const std::string script =
        fmt::format("{}_publish {} {} {}", variables_, word(ticket), range.first, range.last);
    std::string settings =
        fmt::format("_wall=0 _hook_place={}", batch.program.pre_process.empty() ? "none" : "lane");
    const TimePoint now = Clock::now();
    if (depot_.spec().ssh.empty() && range == staffed_.range && now - staffed_.at < staffing_lasts)
      return {std::move(settings), {[this, ticket] { depot_.enqueue(ticket); }, [] {}}};
    const auto succeeded = std::make_shared<bool>();
    return {std::move(settings),
            {[this, script, succeeded] {
               depot_.ask(script);
               *succeeded = true;
             },
             [this, range, now, succeeded] {
               if (*succeeded) staffed_ = {range, now};
             }}};
  }

  Errand survey() override {
    std::string script = variables_ + "_survey_lanes";
    std::vector<std::pair<std::string, std::string>>
        running;  // Only their lanes are sure to be older than the answer.
    for (const auto& [id, holding] : holdings_) {
      if (holding.stage != Stage::out && holding.stage != Stage::unsure) continue;
      script += fmt::format(" {} {}", word(id), holding.count(State::unstarted) > 0);
      for (const auto& [job, tracked] : holding.jobs) {
        if (tracked.state == State::running) running.emplace_back(id, job);
      }
    }
    const auto answer = std::make_shared<std::string>();
    return {[this, script, answer] { *answer = depot_.ask(script); },
            [this, running, answer] {
              for (const std::string_view line : split(*answer, '\n')) learn(split(line, ' '), running);
            }};
  }

  double survey_pause(double busy_seconds) const override {
    return depot_.spec().polling_seconds.value_or(std::clamp(busy_seconds / 10, 1.0, 5.0));
  }

  std::optional<std::string> farewell(const Holding& /*holding*/) override { return ""; }
  void forget(const std::string& batch) override {
    if (holdings_.at(batch).has_started) idle_batches_ = 0;
    ranges_.erase(batch);
  }

  std::string trouble() const override {
    if (idle_batches_ < 3 || holdings_.empty()) return "";
    return "its workers end before they begin a job: is its disk full, or does its setup kill the shell?";
  }

 private:
  struct Range {
    std::size_t first = 0;
    std::size_t last = 0;

    bool operator==(const Range&) const = default;
  };
  /// Lanes that were seen to live, or were started.
  struct Staffing {
    Range range;
    TimePoint at;
  };

  /// The lanes that its kind has already, or else those that are least in use.
  Range range_for(const Batch& batch) const {
    const std::size_t width = machine_.width(batch.resources);
    std::vector<std::size_t> use(std::max(machine_.lanes(), width));
    for (const auto& [id, range] : ranges_) {
      const Holding& other = holdings_.at(id);
      if (other.jobs.empty()) continue;
      if (other.batch->kind == batch.kind && range.first + width <= use.size())
        return {range.first, range.first + width - 1};
      for (std::size_t lane = range.first; lane <= range.last && lane < use.size(); ++lane) use[lane] = 1;
    }
    const auto taken = [&](std::size_t first) { return std::count(&use[first], &use[first] + width, 1); };
    std::size_t best = 0;
    for (std::size_t first = 1; first + width <= use.size(); ++first)
      best = taken(first) < taken(best) ? first : best;
    return {best, best + width - 1};
  }

  void learn(const std::vector<std::string_view>& words,
             std::span<const std::pair<std::string, std::string>> running) {
    static const std::string fault = "the process that ran it was killed, or its machine went down";
    if (words.size() < 2) return;
    if (words[0] == "lanes") {
      for (const auto& [batch, id] : running) {
        const auto holding = holdings_.find(batch);
        if (holding == holdings_.end()) continue;
        const auto job = holding->second.jobs.find(id);
        if (job == holding->second.jobs.end() || job->second.state != State::running) continue;
        if (std::ranges::count(words, job->second.lane) > 0) continue;
        job->second.state = State::stopped;
        job->second.fault = fault;
      }
    } else if (const auto found = holdings_.find(words[1]); found != holdings_.end()) {
      found->second.stage = Stage::out;
      if (words[0] != "ticket") {
        const Seal seal = seal_in(words);
        if (found->second.count(State::unstarted) > 0)
          idle_batches_ = seal.claimed.empty() ? idle_batches_ + 1 : 0;
        return found->second.apply(seal, fault);
      }
      if (found->second.has_started) idle_batches_ = 0;
      ranges_[found->first] = {std::stoul(std::string(words.at(2))), std::stoul(std::string(words.at(3)))};
    }
  }

  Depot& depot_;
  Holdings& holdings_;
  const std::string variables_;  // The era tells the lanes of this runner from those of earlier ones.
  Machine machine_;
  std::map<std::string, Range> ranges_;
  Staffing staffed_;
  int idle_batches_ = 0;  // In a row, those whose lanes went before they began anything.
};

}  // namespace

std::unique_ptr<Placement> make_lanes(Depot& depot, Holdings& holdings) {
  return std::make_unique<Lanes>(depot, holdings);
}

}  // namespace shoal::jobs
