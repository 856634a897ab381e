#include "pool/relay.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/process.hpp"
#include "umbridge/batch.hpp"
#include "umbridge/codec.hpp"

namespace shoal::pool {

namespace {

using dispatch::SlotId;
using umbridge::Call;

constexpr std::chrono::microseconds brief_solve{200};

/// The answer's response, with any failure in the protocol's form.
http::Response& readable_response(http::Answer& answer, Supervisor& server) {
  http::Response& response = answer.response;
  if (answer.fault != http::Fault::none) {
    response = umbridge::encode_error(ModelError{"InvalidOutput", answer.cause});
  } else if (response.status != 200 && !umbridge::is_protocol_error(response)) {
    response = umbridge::as_protocol_error(response, server.last_words(10));
  }
  return response;
}

bool is_error(std::string_view entry) {
  return entry.substr(0, 16).find("\"error\"") != std::string_view::npos;
}

}  // namespace

Relay::Relay(http::Loop& loop, PoolOptions options, Trace* trace)
    : loop_(loop),
      options_(std::move(options)),
      trace_(trace),
      fleet_(loop, options_, *this),
      capacity_(*options_.max_servers + options_.urls.size()) {
  raise_open_file_limit();
}

void Relay::on_up(Server& server) {
  const Supervisor& supervisor = *server.supervisor;
  for (std::size_t number = 0; number < supervisor.offer().slots; ++number) {
    if (number == server.slots.size()) {
      const SlotId id = server.slots.emplace_back(dispatcher_.add_slot());
      if (id == slots_.size()) slots_.emplace_back();
      slots_[id] = {.server = &server, .number = number};
      if (options_.timeout) slots_[id].deadline = std::make_unique<http::Timer>(loop_);
      if (number > 0 || server.origin == Server::Origin::joined) ++capacity_;
    }
    Slot& slot = slots_[server.slots[number]];
    if (!slot.client) slot.client = std::make_unique<http::Client>(loop_, supervisor.url());
    dispatcher_.on_slot_up(server.slots[number], std::max<std::size_t>(supervisor.offer().largest_batch, 1));
  }
  for (const auto& watcher : watchers_) watcher();
  advance();
}

void Relay::on_down(Server& server) {
  for (const SlotId id : server.slots) lose(id, true, server.supervisor->failure());
  advance();
}

void Relay::on_draining(Server& server) {
  for (const SlotId id : server.slots) dispatcher_.drain(id);
}

void Relay::on_dismissed(Server& server) {
  for (const SlotId id : server.slots) {
    dispatcher_.drain(id);
    dispatcher_.remove_slot(id);
    slots_[id] = {};
  }
  const std::size_t uncounted = server.origin == Server::Origin::started ? 1 : 0;
  if (!server.slots.empty()) capacity_ -= server.slots.size() - uncounted;
  advance();
}

void Relay::on_resting(Server& server) {
  for (const SlotId id : server.slots) {
    if (slots_[id].client) slots_[id].client->close();
  }
}

void Relay::on_usage(const Server& server) {
  if (trace_) trace_->add_usage(options_.name, server.supervisor->name(), *server.supervisor->usage());
}

std::optional<http::Response> Relay::refusal(std::size_t bytes) {
  // Questions are never refused, and many are the pool's own, so they take no solve's place.
  const std::size_t solves =
      waiting() - std::ranges::count_if(questions_, [this](Ticket ticket) { return is_waiting(ticket); });
  const bool too_long = solves >= options_.max_queue;
  if (!too_long && (solves == 0 || waiting_bytes() + bytes <= options_.max_queue_mib << 20)) return {};
  ++tally_.refused;
  // To a sampler, any other type of error would say that the model fails at this point.
  return umbridge::encode_error(WorkerLost{
      too_long ? fmt::format("the queue is full: {} requests wait", solves)
               : fmt::format("the queue is full: it holds at most {} MiB", options_.max_queue_mib)});
}

void Relay::enqueue(Ticket ticket, Job job) {
  dispatcher_.enqueue(ticket, {job.priority, job.body.size(), std::move(job.pace)});
  if (!operation_of(job.call)) questions_.insert(ticket);
  jobs_.emplace(ticket, std::move(job));
}

Job Relay::take(Ticket ticket) {
  questions_.erase(ticket);
  return std::move(jobs_.extract(ticket).mapped());
}

void Relay::submit(Ticket ticket, Job job) {
  enqueue(ticket, std::move(job));
  advance();
}

bool Relay::cancel(Ticket ticket) {
  if (!dispatcher_.cancel(ticket)) return false;
  if (operation_of(take(ticket).call)) ++tally_.dropped;
  return true;
}

bool Relay::withdraw(Ticket ticket) {
  if (!is_waiting(ticket)) return false;
  dispatcher_.cancel(ticket);
  take(ticket);
  return true;
}

void Relay::advance() {
  while (const auto slot = dispatcher_.assign_next()) send(*slot);
  if (!fleet_.hopeless()) return;
  for (const Ticket ticket : dispatcher_.take_waiting()) {
    fail(ticket, 0, Clock::now(),
         "no server is left: " + fleet_.servers().begin()->second.supervisor->failure());
  }
}

void Relay::send(SlotId id) {
  Slot& slot = slots_[id];
  const std::span tickets = dispatcher_.running_on(id);
  const auto done = [this, id](http::Answer& answer) { on_answer(id, answer); };
  if (tickets.size() == 1) {
    const Job& job = jobs_.at(tickets.front());
    slot.client->send(method_of(job.call), path_of(job.call), job.body, done);
  } else {
    std::vector<std::string_view> bodies(tickets.size());
    std::ranges::transform(tickets, bodies.begin(), [this](Ticket ticket) { return jobs_.at(ticket).body; });
    slot.bundle = umbridge::join_batch(bodies);
    http::Headers headers;
    headers.add(umbridge::budget_header, std::to_string(dispatch::Pace::budget.count()));
    slot.client->send("POST", path_of(Call::evaluate_batch), slot.bundle, done, headers);
  }
  slot.started = Clock::now();  // After the write, so that an idle gap includes it.
  ++busy_slots_;
  ++slot.server->busy_slots;
  if (slot.deadline) {
    slot.deadline->after(*options_.timeout + (tickets.size() > 1 ? 1 : 0) * dispatch::Pace::budget,
                         [this, id] { on_timeout(id); });
  }
}

void Relay::on_answer(SlotId id, http::Answer& answer) {
  const TimePoint now = Clock::now();
  Server& server = *slots_[id].server;
  Supervisor& supervisor = *server.supervisor;
  if (answer.fault == http::Fault::unreachable || answer.fault == http::Fault::dropped) {
    return on_silence(
        id, answer.fault == http::Fault::dropped,
        fmt::format("{} gave no answer: {}{}", supervisor.name(), answer.cause, supervisor.last_words(10)));
  }
  const std::size_t answered = end_jobs(id, readable_response(answer, supervisor), now);
  for (const Ticket cancelled : dispatcher_.on_answer(id, answered, now - slots_[id].started)) {
    take(cancelled);
  }
  // With solves this short and work waiting, the balancer is the bottleneck, and must not fall asleep.
  if (now - slots_[id].started < brief_solve && waiting() > 0) loop_.expect_event_by(now + brief_solve);
  release(slots_[id], now);
  advance();
  fleet_.dismiss_if_drained(server);
}

/// Gives each job on the slot its part of the response, and returns how many it covers.
std::size_t Relay::end_jobs(SlotId id, http::Response& response, TimePoint now) {
  Slot& slot = slots_[id];
  const std::span tickets = dispatcher_.running_on(id);
  if (!operation_of(jobs_.at(tickets.front()).call)) {
    std::swap(end(tickets.front(), id, slot.started, now), response);
    return 1;
  }
  std::vector<std::string> entries;
  if (tickets.size() > 1) entries = umbridge::entries_from(response, tickets.size());
  const std::size_t count = std::max<std::size_t>(entries.size(), 1);
  const std::size_t errors =
      entries.empty() ? std::size_t{response.status != 200} : std::ranges::count_if(entries, is_error);
  record(id, count, now, errors > 0 ? "error" : "ok");

  const Clock::duration each = (now - slot.started) / count;
  for (std::size_t i = 0; i < count; ++i) {
    const TimePoint started = slot.started + i * each;
    tally_.waits.add(started - jobs_.at(tickets[i]).arrived);
    tally_.solves.add(each);
    http::Response& kept = end(tickets[i], id, started, started + each);
    if (entries.empty()) {
      std::swap(kept, response);
    } else {
      kept = {.body = std::move(entries[i])};
    }
  }
  tally_.answered += count - errors;
  tally_.errors += errors;
  longest_solve_ = std::max(longest_solve_, now - slot.started);
  slot.server->answered += count;
  slot.server->supervisor->on_work_done();
  return count;
}

void Relay::on_timeout(SlotId id) {
  Supervisor& supervisor = *slots_[id].server->supervisor;
  const std::string what =
      fmt::format("did not answer within the timeout of {} s", seconds(*options_.timeout));
  if (!supervisor.runs_already()) return supervisor.fail(what);
  on_silence(id, true, fmt::format("{} {}", supervisor.name(), what));
}

void Relay::on_silence(SlotId id, bool delivered, const std::string& why) {
  Server& server = *slots_[id].server;
  lose(id, delivered, why);
  server.supervisor->recheck();
  advance();
  fleet_.dismiss_if_drained(server);
}

void Relay::lose(SlotId id, bool delivered, const std::string& why) {
  Slot& slot = slots_[id];
  slot.client.reset();
  const std::size_t running = dispatcher_.running_on(id).size();
  if (running == 0) return dispatcher_.drain(id);
  const TimePoint now = Clock::now();
  const bool solving = operation_of(jobs_.at(dispatcher_.running_on(id).front()).call).has_value();
  if (solving && delivered) record(id, running, now, "lost");
  release(slot, now);
  const std::vector<Ticket> failed = dispatcher_.on_slot_down(id, delivered);
  if (solving) tally_.retries += running - failed.size();
  for (const Ticket ticket : failed) {
    fail(ticket, id, slot.started,
         fmt::format("the request lost its server {} times, and may be the cause. The last time, {}",
                     dispatch::Dispatcher::max_attempts, why));
  }
}

void Relay::release(Slot& slot, TimePoint now) {
  if (slot.deadline) slot.deadline->cancel();
  --busy_slots_;
  --slot.server->busy_slots;
  slot.server->idle_since = now;
  slot.server->busy_time += now - slot.started;
}

std::vector<Served> Relay::recent(TimePoint now) const {
  std::vector<Served> all(served_.begin(), served_.begin() + std::min(served_count_, remembered));
  for (const auto& [id, server] : fleet_.servers()) {
    for (const SlotId slot : server.slots) {
      if (dispatcher_.running_on(slot).empty()) continue;
      all.push_back({id, slots_[slot].number, slots_[slot].started, now, Served::running});
    }
  }
  return all;
}

void Relay::record(SlotId id, std::size_t points, TimePoint now, std::string_view outcome) {
  const Slot& slot = slots_[id];
  served_[served_count_++ % remembered] = {slot.server->id, slot.number, slot.started, now,
                                           outcome == "ok" ? Served::answered : Served::failed};
  if (!trace_) return;
  const Job& job = jobs_.at(dispatcher_.running_on(id).front());
  trace_->add({.arrival = job.arrived,
               .start = slot.started,
               .end = now,
               .pool = options_.name,
               .server = slot.server->supervisor->name(),
               .slot = slot.number,
               .call = job.call,
               .body = job.body,
               .client = job.client,
               .points = points,
               .outcome = outcome});
}

/// Every server that has answered gets its next job before any client gets its reply. That shortens the
/// idle gaps, and the peers, who get their messages in bursts, must be woken less often.
http::Response& Relay::end(Ticket ticket, SlotId slot, TimePoint started, TimePoint finished) {
  if (ended_count_ == 0) loop_.post([this] { deliver(); });
  if (ended_count_ == ended_.size()) ended_.emplace_back();
  Ended& ended = ended_[ended_count_++];
  ended.done = take(ticket).done;
  ended.slot = slot;
  ended.started = started;
  ended.finished = finished;
  return ended.response;
}

void Relay::fail(Ticket ticket, SlotId slot, TimePoint started, const std::string& why) {
  if (operation_of(jobs_.at(ticket).call)) ++tally_.lost;
  end(ticket, slot, started, Clock::now()) = umbridge::encode_error(WorkerLost{why});
}

void Relay::deliver() {
  for (std::size_t i = 0; i < ended_count_; ++i) {
    auto& [done, slot, started, finished, response] = ended_[i];
    Reply reply{response, slot, started, finished};
    std::exchange(done, nullptr)(reply);
    http::recycle(response.body);
  }
  ended_count_ = 0;
  constexpr std::size_t most_kept = 4096;
  if (ended_.size() > most_kept) ended_.resize(most_kept);
  advance();
}

}  // namespace shoal::pool
