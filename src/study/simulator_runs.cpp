#include "study/simulator_runs.hpp"

#include <algorithm>

#include "campaign/operations.hpp"
#include "core/terminal.hpp"

namespace shoal::study {
namespace {

constexpr std::size_t most_at_a_time = 2000;
constexpr std::size_t most_bytes_at_a_time = 4 << 20;
constexpr std::size_t most_ordered = 20'000;
constexpr int patience_milliseconds = 2000;
constexpr int stderr_bytes = 1000;
// Requests come in bursts, and a scheduler would get a job for the first of each.
constexpr std::chrono::microseconds gathering{500};

}  // namespace

SimulatorRuns::SimulatorRuns(const ConnectToOwner& connect, Json::Object order)
    : connect_(connect), order_(std::move(order)) {
  const OwnerCall owner = connect();
  description_ = owner("open_evaluator", order_);
  evaluator_ = description_.at("evaluator").string();
  slots_ = std::max<std::int64_t>(1, description_.at("slots").integer());
  sender_ = std::thread([this, owner] { send(owner); });
  receiver_ = std::thread([this, other = connect()] { receive(other); });
}

SimulatorRuns::~SimulatorRuns() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = std::uncaught_exceptions() > 0 ? "pause" : "stop";
    entries_.clear();
    unsent_.clear();
  }
  changed_.notify_all();
  sender_.join();
  receiver_.join();
}

std::optional<std::string> SimulatorRuns::changed_file() const {
  const OwnerCall owner = connect_();
  const Json now = owner("open_evaluator", order_);
  owner("order_evaluations", {{"evaluator", now.at("evaluator")}, {"close", "pause"}});
  for (const auto& [name, digest] : now.at("identity").at("files").object()) {
    const Json* before = description_.at("identity").at("files").find(name);
    if (before && *before != digest) return name;
  }
  return std::nullopt;
}

Evaluator::Ticket SimulatorRuns::submit(Json::Object run, int priority, Callback done) {
  const std::size_t bytes = Json(run).dump().size();
  const std::scoped_lock lock(mutex_);
  const Ticket ticket = next_ticket_++;
  run.emplace_back("tag", ticket);
  entries_.emplace(ticket, Entry{std::move(run), priority, bytes, std::move(done)});
  unsent_.emplace(-priority, ticket);
  if (unsent_.size() == 1) changed_.notify_all();
  return ticket;
}

void SimulatorRuns::cancel(Ticket ticket) {
  const std::scoped_lock lock(mutex_);
  const auto entry = entries_.extract(ticket);
  if (!entry || unsent_.erase({-entry.mapped().priority, ticket}) > 0) return;
  dropped_.push_back(ticket);
  changed_.notify_all();
}

bool SimulatorRuns::has_room() const {
  return !unsent_.empty() && entries_.size() - unsent_.size() < std::max(most_ordered, 2 * slots_);
}

void SimulatorRuns::send(const OwnerCall& owner) {
  for (bool is_last = false; !is_last;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closing_ || has_room() || !dropped_.empty(); });
    for (Ticket seen = 0;
         !closing_ && unsent_.size() < most_at_a_time && std::exchange(seen, next_ticket_) != next_ticket_;)
      changed_.wait_for(lock, gathering);
    is_last = closing_ != nullptr;
    if (evaluator_.empty()) {
      dropped_.clear();
      if (!has_room()) continue;
      lock.unlock();
      reopen(owner);
      continue;
    }
    Json::Array added;
    for (std::size_t bytes = 0;
         has_room() && added.size() < most_at_a_time && bytes < most_bytes_at_a_time;) {
      const Entry& entry = entries_.at(unsent_.extract(unsent_.begin()).value().second);
      added.push_back(entry.run);
      bytes += entry.bytes;
    }
    const std::string evaluator = evaluator_;
    Json::Object request{
        {"evaluator", evaluator}, {"add", std::move(added)}, {"drop", std::exchange(dropped_, {})}};
    if (is_last) request.emplace_back("close", closing_);
    lock.unlock();
    try {
      deliver(owner, owner("order_evaluations", std::move(request)));
    } catch (const campaign::NotFound&) {
      forget(evaluator);
    } catch (const std::exception& error) {
      fail_all(error.what());
    }
  }
}

void SimulatorRuns::receive(const OwnerCall& owner) {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closing_ || !evaluator_.empty(); });
    if (closing_) return;
    const std::string evaluator = evaluator_;
    lock.unlock();
    try {
      deliver(owner, owner("await_evaluations",
                           {{"evaluator", evaluator}, {"milliseconds", patience_milliseconds}}));
    } catch (const campaign::NotFound&) {
      forget(evaluator);
    } catch (const std::exception& error) {
      fail_all(error.what());
    }
  }
}

void SimulatorRuns::forget(const std::string& evaluator) {
  const std::scoped_lock lock(mutex_);
  if (evaluator_ != evaluator) return;
  evaluator_.clear();
  for (const auto& [ticket, entry] : entries_) unsent_.emplace(-entry.priority, ticket);
  changed_.notify_all();
}

void SimulatorRuns::reopen(const OwnerCall& owner) try {
  const Json reply = owner("open_evaluator", order_);
  if (reply.at("identity") != description_.at("identity")) throw Error("the simulator has changed meanwhile");
  const std::scoped_lock lock(mutex_);
  evaluator_ = reply.at("evaluator").string();
  changed_.notify_all();
} catch (const std::exception& error) {
  fail_all(error.what());
}

void SimulatorRuns::deliver(const OwnerCall& owner, const Json& reply) {
  for (const Json& item : reply.at("items").array()) {
    std::optional<Json> with_log;
    if (item.at("status") == Json("failed")) {
      Json::Object members = item.object();
      try {
        members.emplace_back(
            "stderr", owner("run_log", {{"id", item.at("run")}, {"bytes", stderr_bytes}}).at("stderr"));
      } catch (const InputError&) {
        members.emplace_back("stderr", "");  // It has just been retried or removed.
      }
      with_log = std::move(members);
    }
    for (const Json& tag : item.at("tags").array()) {
      std::unique_lock lock(mutex_);
      const auto entry = entries_.extract(tag.integer());
      if (!entry) continue;
      unsent_.erase({-entry.mapped().priority, entry.key()});
      // Hosts do not number their slots, so the runs are shown on each in turn.
      const std::size_t slot = next_slot_++ % slots_;
      lock.unlock();
      entry.mapped().done({with_log ? *with_log : item, slot});
    }
  }
  const std::scoped_lock lock(mutex_);
  if (has_room()) changed_.notify_all();
  for (const Json& trouble : reply.at("troubles").array()) {
    if (std::ranges::count(troubles_.array(), trouble) == 0) print_note("Held up: " + trouble.dump());
  }
  troubles_ = reply.at("troubles");
}

void SimulatorRuns::fail_all(const std::string& cause) {
  std::unique_lock lock(mutex_);
  const std::map<Ticket, Entry> lost = std::exchange(entries_, {});
  unsent_.clear();
  evaluator_.clear();
  lock.unlock();
  const Json run = Json::Object{{"status", "lost"}, {"error", cause}};
  for (const auto& [ticket, entry] : lost) entry.done({run, 0});
}

}  // namespace shoal::study
