#include "jobs/model_runner.hpp"

#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <list>
#include <set>

#include "jobs/depot.hpp"
#include "jobs/directory.hpp"
#include "jobs/model_run.hpp"
#include "jobs/plan.hpp"

namespace shoal::jobs {
namespace {

using namespace std::chrono_literals;
using Event = Report::Event;

constexpr auto tick = 100ms;  // A solve that ends sooner is not worth a commit for its start.
constexpr auto lingering = 5s;
constexpr double horizon_seconds = 0.5;
constexpr double most_per_slot = 250;

struct Task {
  std::shared_ptr<const Batch> batch;
  const Job* job;
  int rank;
  std::optional<Evaluator::Ticket> ticket;
  std::optional<TimePoint> began;  ///< The pool does not say. It takes them in order, so we count.
  bool is_announced = false;
  std::optional<Outcome> outcome;
  Event event = Event::ended;  ///< Once it has an outcome.

  void end(std::string fault, Event how = Event::ended) {
    outcome = {.result = WorkerLost{std::move(fault)},
               .started = began.value_or(Clock::now()),
               .finished = Clock::now()};
    event = how;
  }
};

/// The servers of one program with the same resources, and their tasks by id, oldest first.
struct Shop {
  std::size_t number;
  std::shared_ptr<const Batch> pattern;
  Edition edition;
  std::unique_ptr<Evaluator> pool;
  bool is_up = false;
  bool is_spent = false;  ///< It takes no more, and closes when its tasks have ended.
  std::map<std::string, Task> tasks;
  TimePoint busy_at = Clock::now();
};

/// A kind of job whose servers cannot be had.
struct Setback {
  std::string cause;
  Clock::duration pause = 500ms;
  TimePoint until;
};

class ModelRunner final : public Runner {
 public:
  ModelRunner(hosts::HostSpec host, Ledger& ledger, PoolStarter start_pool)
      : ledger_(ledger), depot_(std::move(host), "/"), start_pool_(std::move(start_pool)) {
    std::array<char, 256> name{};
    if (is_here()) gethostname(name.data(), name.size() - 1);
    hostname_ = name.data();
    thread_ = std::thread([this] { loop(); });
  }

  ~ModelRunner() override {
    post([this] { inbox_.stopping = true; });
    depot_.hang_up();
    thread_.join();
    shops_.clear();
  }

  void wake() override {
    post([this] { inbox_.has_demand = true; });
  }
  void withdraw(std::vector<std::string> jobs) override {
    post([&] { inbox_.withdrawn.insert(jobs.begin(), jobs.end()); });
  }
  std::string peek(const std::string& /*job*/, const std::string& /*file*/, std::size_t /*most*/) override {
    return "";
  }

 private:
  struct Inbox {
    bool has_news = true;
    bool has_demand = true;
    bool stopping = false;
    std::set<std::string> withdrawn;
    std::map<std::size_t, std::optional<std::string>> verdicts;  ///< By shop.
    std::map<std::pair<std::size_t, std::string>, Outcome> outcomes;
  };

  bool is_here() const { return depot_.spec().ssh.empty() && depot_.spec().scheduler == "none"; }

  void post(const std::function<void()>& change) {
    const std::lock_guard lock(mutex_);
    change();
    inbox_.has_news = true;
    changed_.notify_one();
  }

  void loop() {
    for (std::unique_lock lock(mutex_); !inbox_.stopping;) {
      Inbox news = std::exchange(inbox_, {.has_news = false, .has_demand = false});
      lock.unlock();
      take_in(std::move(news));
      std::string trouble;
      try {
        step();
      } catch (const std::exception& error) {
        trouble = error.what();
        must_claim_ = true;
      }
      const bool is_idle = shops_.empty() && setbacks_.empty() && trouble.empty();
      ledger_.set_trouble(trouble.empty() && !setbacks_.empty() ? setbacks_.begin()->second.cause : trouble);
      lock.lock();
      const auto has_news = [&] { return trouble.empty() ? inbox_.has_news : inbox_.stopping; };
      is_idle ? changed_.wait(lock, has_news)
              : static_cast<void>(changed_.wait_for(lock, trouble.empty() ? tick : 10 * tick, has_news));
    }
  }

  void take_in(Inbox news) {
    must_claim_ |= news.has_demand;
    for (Shop& shop : shops_) {
      if (const auto verdict = news.verdicts.find(shop.number); verdict != news.verdicts.end()) {
        shop.is_up = !verdict->second;
        verdict->second ? give_up(shop, *verdict->second)
                        : static_cast<void>(setbacks_.erase(shop.pattern->kind));
      }
      const bool has_urls = !shop.pattern->program.call->urls.empty();
      for (auto& [id, task] : shop.tasks) {
        if (task.outcome) continue;
        if (const auto found = news.outcomes.find({shop.number, id}); found != news.outcomes.end()) {
          task.outcome = std::move(found->second);
          // Our own servers are replaced until they have tried it often enough. Others may just be away.
          if (has_urls && std::holds_alternative<WorkerLost>(task.outcome->result)) {
            task.event = Event::lost;
            shop.is_spent = true;
          }
        } else if (news.withdrawn.contains(id)) {
          if (task.ticket) shop.pool->cancel(*task.ticket);
          task.end("it was cancelled", task.began ? Event::ended : Event::returned);
          shop.is_spent |= task.began && !has_urls;  // Only the end of its server stops a solve.
        }
      }
    }
  }

  /// A command that fails here is wrong. Elsewhere the host may be away, and the jobs wait for it.
  void give_up(Shop& shop, const std::string& cause, bool is_final = false) {
    is_final |= is_here() && shop.pattern->program.call->urls.empty();
    shop.is_spent = true;
    for (auto& [id, task] : shop.tasks) {
      if (!task.outcome) task.end(cause, is_final ? Event::ended : Event::returned);
      if (is_final) continue;
      Setback& setback = setbacks_[task.batch->kind];
      if (setback.until > Clock::now()) continue;
      setback.cause = cause;
      setback.pause = std::min<Clock::duration>(2 * setback.pause,
                                                shop.pattern->program.call->urls.empty() ? 15min : 15s);
      setback.until = Clock::now() + setback.pause;
    }
  }

  void step() {
    if (!has_resumed_) resume();
    for (Shop& shop : shops_) {
      submit(shop);
      report(shop);
    }
    std::erase_if(shops_, [](const Shop& shop) {
      return shop.tasks.empty() && (shop.is_spent || !shop.is_up || Clock::now() - shop.busy_at > lingering);
    });
    for (auto& [kind, setback] : setbacks_) must_claim_ |= Clock::now() >= setback.until;
    if (std::exchange(must_claim_, false)) claim();
    close_batches();
  }

  void resume() {
    std::vector<Report> reports;
    for (const Batch& batch : ledger_.open_batches()) {
      open_[batch.id] = {};
      for (const Job& job : batch.jobs) {
        const std::optional<Ending> ending = ending_in(job.directory, job.id);
        ending ? make_durable({&job.directory, 1}) : erase_tree(job.directory);
        reports.push_back({job.id, ending ? Event::ended : Event::returned, ending.value_or(Ending{})});
      }
    }
    if (!reports.empty()) ledger_.report(reports);
    has_resumed_ = true;
  }

  void claim() {
    const std::vector<Demand> demands = ledger_.demand();
    std::erase_if(setbacks_, [&](const auto& entry) {
      return std::ranges::count(demands, entry.first, &Demand::kind) == 0 && held(entry.first).first == 0;
    });
    for (const Demand& demand : demands) {
      const auto setback = setbacks_.find(demand.kind);
      if (setback != setbacks_.end() && Clock::now() < setback->second.until) continue;
      const auto [count, slots] = held(demand.kind);
      const double per_slot =
          demand.hosts > 1 || !demand.usual_seconds ? 1 : horizon_seconds / *demand.usual_seconds;
      const std::size_t ahead = slots * static_cast<std::size_t>(std::clamp(per_slot, 1.0, most_per_slot));
      if (count > slots + ahead / 2) continue;
      for (Batch& batch : ledger_.claim(demand.kind, std::array{slots + ahead - count}))
        hold(std::make_shared<const Batch>(std::move(batch)), demand);
    }
  }

  /// How many jobs of a kind are held, and how many can run at once.
  std::pair<std::size_t, std::size_t> held(std::int64_t kind) const {
    std::pair<std::size_t, std::size_t> found{0, 1};
    for (const Shop& shop : shops_) {
      const auto is_alike = [&](const auto& entry) { return entry.second.batch->kind == kind; };
      const std::size_t count = std::ranges::count_if(shop.tasks, is_alike);
      found.first += count;
      if (shop.pool && (count > 0 || shop.pattern->kind == kind))
        found.second = std::max(found.second, shop.pool->slots());
    }
    return found;
  }

  void hold(const std::shared_ptr<const Batch>& batch, const Demand& demand) {
    open_[batch->id] = batch;
    auto shop = std::ranges::find_if(shops_, [&](const Shop& each) {
      return !each.is_spent && each.pattern->program == batch->program &&
             each.pattern->resources == batch->resources;
    });
    if (shop == shops_.end()) shop = shops_.insert(shop, Shop{.number = ++last_shop_});
    const bool was_idle = shop->tasks.empty();
    if (was_idle) shop->pattern = batch;
    for (const Job& job : batch->jobs) shop->tasks.emplace(job.id, Task{batch, &job, demand.rank});
    try {
      if (was_idle) open(*shop, demand.waiting);
    } catch (const InputError& error) {
      give_up(*shop, error.what(), true);
    } catch (const Error& error) {
      give_up(*shop, error.what());
    }
    wake();
  }

  /// Servers that have stood idle are kept only if their program is unchanged.
  void open(Shop& shop, std::size_t waiting) {
    const Batch& batch = *shop.pattern;
    const bool is_visible = batch.program.call->urls.empty() || !batch.program.version_command.empty();
    const Edition edition =
        is_visible ? jobs::inspect(depot_.host(), depot_.spec(), batch.program) : Edition{};
    if (shop.pool && edition.is_same_as(shop.edition)) return;
    shop.edition = edition;
    shop.pool.reset();
    shop.is_up = false;
    shop.number = ++last_shop_;
    const std::size_t most = slots_on(depot_.spec(), edition.cores, batch.resources, false);
    shop.pool = start_pool_({depot_.spec(), batch.program, batch.resources, std::min(most, waiting), most},
                            [this, number = shop.number](const std::optional<std::string>& failure) {
                              post([&] { inbox_.verdicts[number] = failure; });
                            });
  }

  void submit(Shop& shop) {
    if (!shop.is_up) return;
    std::size_t ahead = 0;
    for (auto& [id, task] : shop.tasks) {
      if (task.outcome) continue;
      if (ahead++ < shop.pool->slots() && !task.began) task.began = Clock::now();
      if (task.ticket) continue;
      try {
        Request request = request_for(*task.batch->program.call, *task.job);
        request.priority = -task.rank;
        task.ticket =
            shop.pool->submit(std::move(request), [this, key = std::pair(shop.number, id)](Outcome outcome) {
              post([&] { inbox_.outcomes[key] = std::move(outcome); });
            });
      } catch (const InputError& error) {
        task.end(error.what());
      }
    }
  }

  void report(Shop& shop) {
    std::vector<Report> reports;
    std::vector<std::filesystem::path> directories;
    const TimePoint now = Clock::now();
    for (auto& [id, task] : shop.tasks) {
      if (task.outcome && task.event == Event::ended) {
        directories.push_back(task.job->directory);
        reports.push_back({id, task.event,
                           record_run(*task.batch->program.call, *task.job, *task.outcome,
                                      shop.edition.version, hostname_)});
      } else if (task.outcome) {
        reports.push_back({id, task.event, {.fault = std::get<WorkerLost>(task.outcome->result).message}});
      } else if (task.began && now - *task.began >= tick && !std::exchange(task.is_announced, true)) {
        const auto since_1970 = std::chrono::system_clock::now().time_since_epoch() - (now - *task.began);
        reports.push_back({id, Event::started, {.hostname = hostname_, .started_at = seconds(since_1970)}});
      }
    }
    if (!shop.tasks.empty()) shop.busy_at = now;
    if (reports.empty()) return;
    make_durable(directories);
    ledger_.report(reports);
    must_claim_ |=
        std::erase_if(shop.tasks, [](const auto& entry) { return entry.second.outcome.has_value(); }) > 0;
  }

  void close_batches() {
    std::vector<std::string> ids;
    for (const auto& [id, batch] : open_) {
      const auto holds_it = [&, &own = batch](const Shop& shop) {
        return std::ranges::any_of(own->jobs, [&](const Job& job) { return shop.tasks.contains(job.id); });
      };
      if (!batch || std::ranges::none_of(shops_, holds_it)) ids.push_back(id);
    }
    if (!ids.empty()) ledger_.close(ids);
    for (const std::string& id : ids) open_.erase(id);
  }

  Ledger& ledger_;
  Depot depot_;  // Only for its host.
  const PoolStarter start_pool_;
  std::string hostname_;

  std::mutex mutex_;
  std::condition_variable changed_;
  Inbox inbox_;

  std::list<Shop> shops_;
  std::size_t last_shop_ = 0;
  std::map<std::string, std::shared_ptr<const Batch>> open_;
  std::map<std::int64_t, Setback> setbacks_;
  bool has_resumed_ = false;
  bool must_claim_ = true;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<Runner> make_model_runner(hosts::HostSpec host, Ledger& ledger, PoolStarter start_pool) {
  return std::make_unique<ModelRunner>(std::move(host), ledger, std::move(start_pool));
}

}  // namespace shoal::jobs
