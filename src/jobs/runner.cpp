#include "jobs/runner.hpp"

#include <algorithm>
#include <condition_variable>

#include "core/text.hpp"
#include "hosts/script.hpp"
#include "jobs/chore.hpp"
#include "jobs/collection.hpp"
#include "jobs/shipment.hpp"

namespace shoal::jobs {
namespace {

using hosts::word;
using Stage = Holding::Stage;
using State = Tracked::State;

// A job that ends sooner is not worth a commit for its start.
constexpr std::chrono::milliseconds announced_after{100};
constexpr std::chrono::seconds replanned_after{1};

TimePoint after(TimePoint start, double seconds) {
  return start + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

/// One thread keeps the holdings and reads the journals. Sending, surveying and collecting may each take
/// long, and go on beside it. The host's files are the only record besides the ledger, so a restart, and a
/// failure at any step, are met in the same way: by asking the host.
class HostRunner final : public Runner {
 public:
  HostRunner(hosts::HostSpec host, Ledger& ledger, const std::filesystem::path& scratch)
      : ledger_(ledger),
        depot_(std::move(host), scratch),
        placement_(depot_.spec().scheduler == "none" ? make_lanes(depot_, holdings_)
                                                     : make_packs(depot_, holdings_, ledger)),
        thread_([this] { loop(); }) {}

  ~HostRunner() override {
    post([this] { inbox_.stopping = true; });
    depot_.hang_up();
    thread_.join();
  }

  void wake() override {
    post([this] { inbox_.has_demand = true; });
  }

  void withdraw(std::vector<std::string> jobs) override {
    post([&] { inbox_.withdrawn.insert(jobs.begin(), jobs.end()); });
  }

  std::string peek(const std::string& job, const std::string& file, std::size_t most_bytes) override {
    if (!depot_.is_in_place()) return depot_.tail(depot_.greet().base + '/' + job, file, most_bytes);
    for (const Batch& batch : ledger_.open_batches()) {
      const auto found = std::ranges::find(batch.jobs, job, &Job::id);
      if (found != batch.jobs.end()) return depot_.tail(found->directory, file, most_bytes);
    }
    return "";
  }

  Edition inspect(const Program& program) override {
    return jobs::inspect(depot_.host(), depot_.spec(), program);
  }

 private:
  struct Inbox {
    bool has_news = true;
    bool has_demand = true;
    bool stopping = false;
    std::set<std::string> withdrawn;  ///< Kept while a batch is being sent.
  };

  void post(const std::function<void()>& change) {
    const std::lock_guard lock(mutex_);
    change();
    inbox_.has_news = true;
    changed_.notify_one();
  }

  void start(Chore& chore, Placement::Errand errand) {
    chore.start(std::move(errand.work), std::move(errand.then), [this] { post([] {}); });
  }

  void loop() {
    for (std::unique_lock lock(mutex_); !inbox_.stopping;) {
      inbox_.has_news = false;
      must_plan_ |= std::exchange(inbox_.has_demand, false);
      lock.unlock();
      const std::optional<TimePoint> next = step();
      lock.lock();
      const auto has_news = [this] { return inbox_.has_news; };
      next ? static_cast<void>(changed_.wait_until(lock, *next, has_news)) : changed_.wait(lock, has_news);
    }
  }

  /// Returns when to take the next step, if nothing happens before.
  std::optional<TimePoint> step() {
    for (Chore* chore : {&sending_, &surveying_, &collecting_}) must_plan_ |= chore->finish();
    if (!has_resumed_) has_resumed_ = reading_.run([this] { resume(); });
    if (has_resumed_) {
      if (Clock::now() >= next_reading()) reading_.run([this] { read_journals(); });
      stopping_.run([this] { stop_withdrawn(); });
      if (collecting_.is_ready()) start_collecting();
      if (surveying_.is_ready() && Clock::now() >= next_survey()) start_surveying();
      if (must_plan_ && sending_.is_ready()) planning_.run([this] { plan(); });
      announcing_.run([this] { announce(); });
      if (!surveying_.is_busy()) closing_.run([this] { close_drained(); });
    }
    return publish_trouble_and_wait();
  }

  std::optional<TimePoint> publish_trouble_and_wait() {
    std::optional<TimePoint> next;
    const auto at_latest = [&](TimePoint time) { next = std::min(time, next.value_or(time)); };
    const TimePoint now = Clock::now();
    std::string trouble;
    for (Chore* chore :
         {&reading_, &planning_, &sending_, &surveying_, &collecting_, &stopping_, &announcing_, &closing_}) {
      if (holdings_.empty() && has_resumed_ && !must_plan_ && !has_waiting_) chore->forget_trouble();
      if (trouble.empty()) trouble = chore->trouble();
      if (!chore->trouble().empty() && !chore->is_busy())
        at_latest(std::max(chore->not_before(), after(now, 0.05)));
    }
    if (trouble.empty() && std::ranges::any_of(holdings_, [](const auto& entry) {
          return entry.second.met_full_disk && !entry.second.jobs.empty();
        }))
      trouble = "the disk where its jobs work is full";
    if (trouble.empty()) trouble = placement_->trouble();
    if (trouble != trouble_) ledger_.set_trouble(trouble_ = trouble);

    if (!holdings_.empty()) at_latest(std::max(next_reading(), reading_.not_before()));
    if (!holdings_.empty() && !surveying_.is_busy())
      at_latest(std::max(next_survey(), surveying_.not_before()));
    return next;
  }

  void resume() {
    for (Batch& batch : ledger_.open_batches()) hold(std::move(batch), Stage::unsure);
  }

  Holding& hold(Batch&& batch, Stage stage) {
    if (holdings_.empty()) busy_since_ = surveyed_at_ = Clock::now();
    const std::string id = batch.id;
    return holdings_.try_emplace(id, std::move(batch), stage).first->second;
  }

  bool is_unsure() const {
    return std::ranges::any_of(holdings_,
                               [](const auto& entry) { return entry.second.stage == Stage::unsure; });
  }

  /// Often while jobs come and go, and ever more rarely while nothing happens.
  TimePoint next_reading() const {
    const hosts::HostSpec& spec = depot_.spec();
    const double quiet = seconds(read_at_ - news_at_) / 8;
    if (spec.ssh.empty() && spec.scheduler == "none")
      return after(read_at_, std::clamp(quiet, has_many_ ? 0.04 : 0.001, 0.25));
    const double least = std::clamp(seconds(read_at_ - busy_since_) / 60, 0.05, 1.0);
    return after(read_at_, std::min(std::max(quiet, least), spec.polling_seconds.value_or(5)));
  }

  TimePoint next_survey() const {
    return must_survey_ ? surveyed_at_
                        : after(surveyed_at_, placement_->survey_pause(seconds(surveyed_at_ - busy_since_)));
  }

  void read_journals() {
    std::vector<Holding*> open;
    std::size_t jobs = 0;
    for (auto& [id, holding] : holdings_) {
      if (holding.stage != Stage::sending && holding.stage != Stage::over && !holding.jobs.empty())
        open.push_back(&holding);
      jobs += holding.count(State::unstarted);
    }
    has_many_ = jobs > 100;
    read_at_ = Clock::now();
    if (open.empty()) return;
    const std::vector<std::string> texts = depot_.journals(open);
    read_at_ = Clock::now();
    for (std::size_t i = 0; i < open.size(); ++i) {
      if (open[i]->read_journal(texts[i], read_at_)) news_at_ = read_at_;
    }
    must_plan_ |= read_at_ - planned_at_ > replanned_after;
  }

  void recall(Holding& holding, const std::vector<std::string>& jobs, const std::string& more = "") {
    if (jobs.empty()) return;
    const std::string answer = depot_.ask(
        fmt::format("set -- {} {}\n(_recall \"$@\"){}", word(holding.batch->id), hosts::words(jobs), more));
    for (const std::string_view id : split(answer, '\n')) {
      if (const auto found = holding.jobs.find(id); found != holding.jobs.end())
        found->second.state = State::recalled;
    }
  }

  void stop_withdrawn() {
    std::set<std::string> withdrawn;
    {
      const std::lock_guard lock(mutex_);
      withdrawn = sending_.is_busy() ? inbox_.withdrawn : std::exchange(inbox_.withdrawn, {});
    }
    for (auto& [batch, holding] : holdings_) {
      for (auto& [id, job] : holding.jobs) job.withdrawn |= withdrawn.contains(id);
    }
    for (auto& [batch, holding] : holdings_) {
      const bool is_sending = holding.stage == Stage::sending;
      std::vector<std::string> ids;
      for (const auto& [id, job] : holding.jobs) {
        if (job.withdrawn && !job.told_to_stop && job.is_out()) ids.push_back(id);
      }
      if (ids.empty()) continue;
      if (is_sending) {  // A pre-process script may be holding it up.
        depot_.ask(fmt::format("_stop {} {}", word(batch), hosts::words(ids)));
        continue;
      }
      recall(holding, ids, "\n_stop \"$@\"");
      for (const std::string& id : ids) holding.jobs.at(id).told_to_stop = true;
      news_at_ = Clock::now();
      must_survey_ = true;
    }
  }

  void announce() {
    std::vector<Report> reports;
    std::vector<Tracked*> jobs;
    for (auto& [batch, holding] : holdings_) {
      for (auto& [id, job] : holding.jobs) {
        if (job.state != State::running || job.announced || read_at_ - job.seen_at < announced_after)
          continue;
        reports.push_back(
            {id, Report::Event::started, {.started_at = job.started_at}, holding.scheduler_job});
        jobs.push_back(&job);
      }
    }
    if (!reports.empty()) ledger_.report(reports);
    for (Tracked* job : jobs) job->announced = true;
  }

  void start_collecting() {
    const auto parcels = std::make_shared<const std::vector<Parcel>>(next_parcels(holdings_));
    if (parcels->empty()) return;
    const auto work = [this, parcels] { ledger_.report(collect(depot_, *parcels)); };
    const auto then = [this, parcels] {
      for (const auto& [batch, tracked, scheduler_job] : *parcels) {
        auto& jobs = holdings_.at(batch->id).jobs;
        if (collecting_.trouble().empty())
          jobs.erase(tracked.job->id);
        else
          ++jobs.at(tracked.job->id).failed_collections;
      }
    };
    start(collecting_, {work, then});
  }

  void start_surveying() {
    surveyed_at_ = Clock::now();
    must_survey_ = false;
    if (holdings_.empty()) return;
    Placement::Errand errand = placement_->survey();
    errand.then = [this, learn = std::move(errand.then)] {
      // The journals say how far each job came, which a batch that is over would no longer be asked.
      reading_.run([this] { read_journals(); });
      learn();
      surveyed_at_ = Clock::now();
    };
    start(surveying_, std::move(errand));
  }

  void close_drained() {
    std::vector<std::string> ids;
    std::string script;
    for (auto& [id, holding] : holdings_) {
      if (holding.stage == Stage::sending || !holding.jobs.empty()) continue;
      const std::optional<std::string> farewell = placement_->farewell(holding);
      if (!farewell) continue;
      script += *farewell;
      ids.push_back(id);
    }
    if (ids.empty()) return;
    depot_.forget(ids, script);
    ledger_.close(ids);
    for (const std::string& id : ids) {
      placement_->forget(id);
      holdings_.erase(id);
    }
    wake();
  }

  std::vector<Load> loads() {
    std::vector<Load> all;
    for (Demand& demand : ledger_.demand()) all.push_back({known_[demand.kind] = std::move(demand)});
    has_waiting_ = !all.empty();
    for (const auto& [id, holding] : holdings_) {
      const Batch& batch = *holding.batch;
      auto load = std::ranges::find(all, batch.kind, [](const Load& each) { return each.demand.kind; });
      if (load == all.end()) {
        load = all.insert(
            all.end(), {known_.try_emplace(batch.kind, Demand{batch.kind, batch.resources}).first->second});
        load->demand.waiting = 0;
      }
      holding.add_to(*load, Clock::now());
    }
    return all;
  }

  void plan() {
    // Until the host has answered, jobs are better left to the others of a group.
    if (is_unsure() || (!holdings_.empty() && !(reading_.trouble().empty() && surveying_.trouble().empty())))
      return;
    const std::vector<Load> all = loads();
    planned_at_ = Clock::now();
    if (!all.empty()) {
      if (!sending_.trouble().empty()) depot_.ask(":");
      depot_.greet();
      const Placement::Plan plan = placement_->plan(all);
      for (const auto& [batch, jobs] : plan.recalls) recall(holdings_.at(batch), jobs);
      if (!plan.sizes.empty()) start_sending(ledger_.claim(plan.kind, plan.sizes));
      if (plan.sizes.empty()) sending_.forget_trouble();
      if (!plan.recalls.empty()) post([] {});
    }
    must_plan_ = false;
  }

  void start_sending(std::vector<Batch> claimed) {
    if (claimed.empty()) return wake();  // Another host was quicker.
    const auto shipment = std::make_shared<Shipment>();
    for (Batch& batch : claimed) {
      Holding& holding = hold(std::move(batch), Stage::sending);
      shipment->add(holding, placement_->launch(holding, known_.at(holding.batch->kind)));
    }
    const auto is_unwanted = [this](const std::string& job) {
      const std::lock_guard lock(mutex_);
      return inbox_.stopping || inbox_.withdrawn.contains(job);
    };
    start(sending_, {[this, shipment, is_unwanted] { shipment->send(depot_, is_unwanted); },
                     [this, shipment] {
                       shipment->conclude();
                       must_survey_ |= is_unsure();
                       news_at_ = Clock::now();
                     }});
  }

  Ledger& ledger_;
  Depot depot_;
  Holdings holdings_;
  const std::unique_ptr<Placement> placement_;
  std::map<std::int64_t, Demand> known_;  // The latest of each kind.

  std::mutex mutex_;
  std::condition_variable changed_;
  Inbox inbox_;

  bool has_resumed_ = false;
  bool has_waiting_ = false;
  bool has_many_ = false;
  bool must_plan_ = false;
  bool must_survey_ = true;
  TimePoint busy_since_, news_at_, read_at_, surveyed_at_, planned_at_;
  std::string trouble_;
  Chore reading_, planning_, stopping_, announcing_, closing_, sending_, surveying_, collecting_;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<Runner> make_runner(hosts::HostSpec host, Ledger& ledger,
                                    const std::filesystem::path& scratch) {
  return std::make_unique<HostRunner>(std::move(host), ledger, scratch);
}

}  // namespace shoal::jobs
