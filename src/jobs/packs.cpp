#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "hosts/queue.hpp"
#include "hosts/script.hpp"
#include "jobs/placement.hpp"

namespace shoal::jobs {
namespace {

using hosts::word;
using Phase = hosts::JobState::Phase;
using Stage = Holding::Stage;
using State = Tracked::State;

constexpr std::chrono::hours hook_patience{24 * 7};
constexpr std::chrono::minutes ceiling_lasts{5};
// A node may take a minute to see a new file.
constexpr std::chrono::seconds stop_patience{90};

/// A refusal that says nothing against the job itself.
bool is_passing(std::string_view refusal) {
  return std::ranges::any_of(std::array{"No space left", "quota exceeded", "MaxSubmit", "would exceed"},
                             [&](const char* sign) { return refusal.find(sign) != refusal.npos; });
}

/// Whether a job that waits for this reason only has to wait its turn.
bool is_ordinary(std::string_view reason) {
  return reason.empty() || reason == "Priority" || reason == "Resources" || reason == "Prolog" ||
         reason == "CONFIGURING" || reason.starts_with("Not Running: Insufficient");
}

/// A host with a scheduler. Each batch is one of its jobs, and bears the batch's name.
class Packs final : public Placement {
 public:
  Packs(Depot& depot, Holdings& holdings, Ledger& ledger)
      : depot_(depot),
        holdings_(holdings),
        ledger_(ledger),
        scheduler_(hosts::make_scheduler(depot.spec().scheduler)) {}

  Plan plan(std::span<const Load> loads) override {
    std::size_t max_jobs = depot_.spec().max_jobs.value_or(default_max_jobs);
    if (Clock::now() < ceiling_until_) max_jobs = std::min(max_jobs, ceiling_);
    const std::size_t room = max_jobs - std::min(max_jobs, holdings_.size());
    Plan plan;
    is_short_of_room_ = false;
    for (const Load& load : loads) {
      const Demand& demand = load.demand;
      if (demand.waiting == 0) continue;
      if (room == 0) {
        is_short_of_room_ = true;
        make_way(demand.rank, plan);
        break;
      }
      plan.kind = demand.kind;
      plan.sizes = pack_sizes(load, allocation_for(demand.kind, demand.resources), room, max_jobs);
      if (!plan.sizes.empty()) break;
      is_short_of_room_ = true;
    }
    if (room > 0) relieve_stuck_packs(plan);
    return plan;
  }

  Launch launch(Holding& holding, const Demand& demand) override {
    const Batch& batch = *holding.batch;
    const Resources& resources = batch.resources;
    const Allocation allocation = allocation_for(batch.kind, resources);
    const std::size_t width = std::min(pack_width(resources, allocation), batch.jobs.size());
    const bool has_peer = std::ranges::any_of(holdings_, [&](const auto& other) {
      return !other.second.scheduler_job.empty() && other.second.batch->kind == batch.kind;
    });
    packs_[batch.id] = {.rank = demand.rank, .expected_seconds = demand.usual_seconds};

    const auto outcome = std::make_shared<Submitted>();
    const auto work = [this, batch = holding.batch, width, has_peer, outcome] {
      try {
        submit(*batch, width, *outcome);
      } catch (const Error& refusal) {
        // What it accepted before, it now refuses for their number.
        outcome->is_passing = !outcome->refusal.empty() && (has_peer || is_passing(outcome->refusal));
        if (outcome->refusal.empty() || outcome->is_passing) throw;
      }
    };
    const auto then = [this, &holding, outcome] {
      holding.scheduler_job = outcome->job;
      if (outcome->is_passing) return lower_ceiling();
      if (outcome->refusal.empty()) return;
      holding.stage = Stage::over;
      for (auto& [id, job] : holding.jobs)
        job.fail(fmt::format("refused by {}: {}", scheduler_->name(), outcome->refusal));
    };
    return {fmt::format("_setup={} _wall={:.0f} _usual={:.0f} _hook_place=login", word(depot_.spec().setup),
                        allocation.wall_seconds.value_or(0), std::floor(demand.usual_seconds.value_or(0))),
            {work, then}};
  }

  Errand survey() override {
    const auto questions = std::make_shared<std::vector<Question>>();
    for (const auto& [id, holding] : holdings_) {
      if (holding.stage != Stage::out && holding.stage != Stage::unsure) continue;
      const bool is_wanted = std::ranges::any_of(
          holding.jobs, [](const auto& entry) { return entry.second.is_out() && !entry.second.withdrawn; });
      // One that runs ends by itself when it has nothing left, and stops a job more gently.
      TimePoint& wanted_at = wanted_at_.try_emplace(id, Clock::now()).first->second;
      if (is_wanted) wanted_at = Clock::now();
      const bool is_idle = !holding.has_started || Clock::now() - wanted_at > stop_patience;
      questions->push_back({.batch = id,
                            .job = holding.scheduler_job,
                            .cancel = !is_wanted && is_idle,
                            .has_jobs = !holding.jobs.empty()});
    }
    return {[this, questions] { ask(*questions); },
            [this, questions] {
              for (const Question& question : *questions) learn(question);
            }};
  }

  double survey_pause(double busy_seconds) const override {
    if (const std::optional<double> given = depot_.spec().polling_seconds) return *given;
    const std::size_t drained =
        std::ranges::count_if(holdings_, [](const auto& entry) { return entry.second.jobs.empty(); });
    const bool is_awaited = drained == holdings_.size() || (drained > 0 && is_short_of_room_);
    return std::clamp(busy_seconds / 10, 1.0, is_awaited ? 3.0 : 30.0);
  }

  std::optional<std::string> farewell(const Holding& holding) override {
    if (holding.stage != Stage::over) return std::nullopt;
    return queue().forget_script(holding.batch->id);
  }
  void forget(const std::string& batch) override {
    packs_.erase(batch);
    wanted_at_.erase(batch);
    reasons_.erase(batch);
  }

  /// While others of its kind run, a job waits for no more than its user's share.
  std::string trouble() const override {
    for (const auto& [id, reason] : reasons_) {
      const Holding& held = holdings_.at(id);
      const bool others_run = std::ranges::any_of(holdings_, [&](const auto& other) {
        return other.second.batch->kind == held.batch->kind && other.second.has_started;
      });
      if (!others_run && !held.jobs.empty())
        return fmt::format("{} waits: {}", scheduler_->describe(held.scheduler_job), reason);
    }
    return "";
  }

 private:
  /// One from before a restart has none, and is left as it is.
  struct Pack {
    int rank = 0;
    std::optional<double> expected_seconds;
    bool is_giving_way = false;
  };
  struct Submitted {
    hosts::JobId job;
    std::string refusal;
    bool is_passing = false;
  };
  struct Question {
    std::string batch;
    hosts::JobId job;
    bool cancel = false;
    bool has_jobs = false;
    std::optional<hosts::JobState> state;
    std::optional<Seal> seal;
    std::string last_words;
  };

  hosts::Queue queue() const { return {depot_.host(), *scheduler_, depot_.greet().home + "/queue"}; }

  Allocation allocation_for(std::int64_t kind, const Resources& resources) const {
    Allocation allocation{.cores = scheduler_->pack_cores(resources.host_parameters).value_or(1)};
    if (const auto seen = longest_time_left_.find(kind); seen != longest_time_left_.end())
      allocation.wall_seconds = seen->second;
    if (const auto wall = scheduler_->wall_time(resources.host_parameters))
      allocation.wall_seconds = seconds(*wall);
    return allocation;
  }

  void lower_ceiling() {
    const auto accepted = std::ranges::count_if(
        holdings_, [](const auto& entry) { return !entry.second.scheduler_job.empty(); });
    ceiling_ = std::max<std::size_t>(1, accepted);
    ceiling_until_ = Clock::now() + ceiling_lasts;
  }

  /// Lets the least urgent pack end with the jobs that it has begun.
  void make_way(int rank, Plan& plan) {
    if (std::ranges::any_of(packs_, [](const auto& entry) { return entry.second.is_giving_way; })) return;
    std::string chosen;
    for (const auto& [id, pack] : packs_) {
      const Holding& holding = holdings_.at(id);
      if (pack.rank > rank && holding.stage == Stage::out && holding.count(State::unstarted) > 0)
        chosen = id, rank = pack.rank;
    }
    if (chosen.empty()) return;
    packs_.at(chosen).is_giving_way = true;
    plan.recalls[chosen] = holdings_.at(chosen).last_unstarted(SIZE_MAX);
  }

  void relieve_stuck_packs(Plan& plan) const {
    for (const auto& [id, pack] : packs_) {
      const Holding& holding = holdings_.at(id);
      const Resources& resources = holding.batch->resources;
      if (holding.stage != Stage::out || holding.count(State::unstarted) == 0 || resources.pack ||
          resources.at_once)
        continue;
      std::optional<TimePoint> youngest;
      for (const auto& [job, tracked] : holding.jobs) {
        if (tracked.state == State::running)
          youngest = std::max(tracked.seen_at, youngest.value_or(tracked.seen_at));
      }
      if (youngest && is_stuck(seconds(Clock::now() - *youngest), pack.expected_seconds))
        plan.recalls[id] = holding.last_unstarted(SIZE_MAX);
    }
  }

  void submit(const Batch& batch, std::size_t width, Submitted& outcome) const {
    const std::string folder = depot_.greet().home + "/batches/" + batch.id;
    if (!batch.program.pre_process.empty()) depot_.ask("_prepare_pack " + word(batch.id), hook_patience);
    const bool has_hooks = !batch.program.pre_process.empty() || !batch.program.local_pre_process.empty();
    if (has_hooks && depot_.ask("_count_unclaimed " + word(batch.id)) == "0\n") return;

    // A profile may reset the PATH that the job was submitted with.
    const std::string serve =
        fmt::format("_path={}\n[[ $PATH == \"$_path\" ]] || PATH=$_path:$PATH\n{}_serve_pack {} {}",
                    word(depot_.greet().path), depot_.preamble(), word(batch.id), width);
    const hosts::Submission submission{.script = fmt::format("exec bash -l -c {} shoal-pack\n", word(serve)),
                                       .directory = folder,
                                       .log_folder = "log",
                                       .cpus = batch.resources.omp_threads * width,
                                       .name = batch.id,
                                       .mpi_procs = batch.resources.mpi_procs,
                                       .parameters = batch.resources.host_parameters};
    hosts::Queue waiting_line = queue();
    try {
      outcome.job = waiting_line.submit(submission).at(0);
    } catch (const hosts::Unreachable&) {
      throw;
    } catch (const Error& refusal) {
      outcome.refusal = fmt::to_string(fmt::join(split(refusal.what(), '\n'), "; "));
      throw;
    }
    announce(batch, outcome.job);
  }

  void announce(const Batch& batch, const hosts::JobId& scheduler_job) const {
    std::vector<Report> reports;
    reports.reserve(batch.jobs.size());
    for (const Job& job : batch.jobs) reports.push_back({job.id, Report::Event::queued, {}, scheduler_job});
    ledger_.report(reports);
  }

  void ask(std::vector<Question>& questions) const {
    hosts::Queue waiting_line = queue();
    std::vector<hosts::JobId> jobs;
    for (Question& question : questions) {
      if (question.job.empty()) {
        for (hosts::JobId& job : waiting_line.find(question.batch, 1)) question.job = std::move(job);
      }
      if (!question.job.empty()) jobs.push_back(question.job);
    }
    hosts::JobStates states = waiting_line.poll(jobs);
    jobs.clear();
    std::string script;
    for (Question& question : questions) {
      question.state = states[question.job];
      const bool has_ended = question.state->phase == Phase::ended;
      if (!has_ended && question.cancel) jobs.push_back(question.job);
      if (has_ended && question.has_jobs) script += "_settle_pack " + word(question.batch) + '\n';
      if (has_ended && !question.has_jobs) question.seal = Seal{.is_over = true};
    }
    const std::string answer = script.empty() ? "" : depot_.ask(script);
    for (const std::string_view line : split(answer, '\n')) {
      const std::vector<std::string_view> words = split(line, ' ');
      const auto question = std::ranges::find(questions, words.at(1), &Question::batch);
      if (question == questions.end()) continue;
      if (words[0] != "log") question->seal = seal_in(words);
      if (words[0] == "log") question->last_words = trimmed(line.substr(4 + words[1].size()));
    }
    if (!jobs.empty()) waiting_line.cancel(jobs);
  }

  void learn(const Question& question) {
    Holding& holding = holdings_.at(question.batch);
    holding.scheduler_job = question.job;
    if (!question.state) return;
    const auto& [phase, detail, time_left] = *question.state;
    reasons_.erase(question.batch);
    if (phase == Phase::waiting && !is_ordinary(detail)) reasons_[question.batch] = detail;
    if (time_left) {
      double& longest = longest_time_left_[holding.batch->kind];
      longest = std::max(longest, seconds(*time_left));
    }
    if (phase == Phase::ended && !question.seal) return;
    holding.stage = Stage::out;
    if (!question.seal) return;

    // One that ends before it begins anything would do so again and again.
    const bool in_vain = !question.job.empty() && question.seal->claimed.empty() && !holding.has_started;
    std::string fault =
        (question.job.empty() ? "its allocation" : scheduler_->describe(question.job)) + " ended";
    if (!detail.empty()) fault += " (" + detail + ")";
    fault += in_vain ? " before it began" : " while it ran";
    if (!question.last_words.empty()) fault += ": " + question.last_words;
    for (auto& [id, job] : holding.jobs) {
      if (job.state == State::running && job.opened_lane && detail == "TIMEOUT") job.is_final = true;
      if (in_vain && job.is_out() && !job.withdrawn) job.state = State::stopped, job.fault = fault;
    }
    holding.apply(*question.seal, fault);
  }

  Depot& depot_;
  Holdings& holdings_;
  Ledger& ledger_;
  const std::unique_ptr<hosts::Scheduler> scheduler_;
  std::map<std::string, Pack> packs_;
  std::map<std::int64_t, double>
      longest_time_left_;                       // By kind: the site's own wall time, as far as it shows.
  std::map<std::string, TimePoint> wanted_at_;  // By batch, when it last had a job to do.
  std::map<std::string, std::string> reasons_;  // By batch, why the scheduler holds it back.
  std::size_t ceiling_ = 0;                     // How many jobs the scheduler had when it would take no more.
  TimePoint ceiling_until_;
  bool is_short_of_room_ = false;
};

}  // namespace

std::unique_ptr<Placement> make_packs(Depot& depot, Holdings& holdings, Ledger& ledger) {
  return std::make_unique<Packs>(depot, holdings, ledger);
}

}  // namespace shoal::jobs
