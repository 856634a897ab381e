#include "pool/relay.hpp"

#include <algorithm>
#include <cstdio>
#include <limits>
#include <set>
#include <span>

#include "core/error.hpp"
#include "core/process.hpp"
#include "umbridge/codec.hpp"

namespace shoal::pool {
namespace {

using dispatch::SlotId;

void print_news(const std::string& news) {
  // Not fmt::print, which throws if stderr has gone.
  std::fputs(fmt::format("shoal: {}\n", news).c_str(), stderr);
}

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

}  // namespace

Relay::Relay(http::Loop& loop, const PoolOptions& options)
    : loop_(loop), notify_(options.notify ? options.notify : print_news) {
  raise_open_file_limit();
  const std::size_t started = options.site.starts_servers() ? options.servers : 0;
  if (const std::size_t total = started + options.urls.size(); total == 0 || total > max_servers) {
    throw InputError("a pool needs from 1 to {} servers, not {}", max_servers, total);
  }
  const auto site = make_site(loop, options.site, notify_);
  for (std::size_t i = 0; i < started; ++i) add_server(site->add_launcher());
  std::set<std::string> seen;
  for (const std::string& text : options.urls) {
    const http::Url url = http::Url::resolve(text);
    if (!seen.insert(url.text()).second) throw InputError("{} is given twice", url.text());
    add_server(launcher_at(url));
  }
}

Relay::~Relay() {
  for (const Server& server : servers_) server.supervisor->stop();  // So that they end side by side.
}

void Relay::start() {
  starting_ = true;
  for (const Server& server : servers_) server.supervisor->start();
  loop_.run_interruptibly();
  if (start_failure_) throw InputError("{}", *start_failure_);
}

void Relay::check_start() {
  if (!starting_) return;
  const Supervisor* failed = nullptr;
  const Supervisor* launched = nullptr;  // The one that has fared best.
  bool awaited = false;
  for (const Server& each : servers_) {
    const Supervisor& server = *each.supervisor;
    if (server.runs_already()) {
      awaited |= !server.up();
      if (!server.up() && !server.failure().empty()) failed = &server;
    } else if (!launched || server.up() || (!launched->up() && server.failure().empty())) {
      launched = &server;
    }
  }
  if (launched && !launched->up()) {
    awaited = true;
    if (!launched->failure().empty()) failed = launched;
  }
  if (awaited && !failed) return;
  if (failed) start_failure_ = failed->failure();
  starting_ = false;
  loop_.stop();
}

void Relay::add_server(Launcher launcher) {
  const std::size_t server = servers_.size();
  Supervisor::Events events{.on_up = [this, server](std::size_t slots) { on_server_up(server, slots); },
                            .on_down = [this, server] { on_server_down(server); },
                            .notify = notify_};
  servers_.push_back({std::make_unique<Supervisor>(loop_, std::move(launcher), std::move(events))});
  add_slot(server);
}

void Relay::add_slot(std::size_t server) {
  servers_[server].slots.push_back(dispatcher_.add_slot());
  slots_.push_back({server});
  ++slot_count_;
}

void Relay::on_server_up(std::size_t server, std::size_t slots) {
  hopeless_ = false;
  for (std::size_t i = 0; i < slots; ++i) {
    if (i == servers_[server].slots.size()) add_slot(server);
    const SlotId slot = servers_[server].slots[i];
    auto& client = slots_[slot].client;
    if (!client) client = std::make_unique<http::Client>(loop_, servers_[server].supervisor->url());
    dispatcher_.on_slot_up(slot);
  }
  advance(Clock::now());
  check_start();
}

void Relay::on_server_down(std::size_t server) {
  for (const SlotId slot : servers_[server].slots) lose(slot, true, servers_[server].supervisor->failure());
  hopeless_ = std::ranges::all_of(servers_, [](const Server& each) { return each.supervisor->given_up(); });
  advance(Clock::now());
  check_start();
}

void Relay::submit(Ticket ticket, Job job) {
  const TimePoint now = Clock::now();
  const bool question = !operation_of(job.call);
  dispatcher_.enqueue(ticket, question ? std::numeric_limits<int>::max() : job.priority, now);
  if (question) questions_.push_back(ticket);
  jobs_.emplace(ticket, std::move(job));
  advance(now);
}

void Relay::cancel(Ticket ticket) {
  if (!dispatcher_.cancel(ticket)) return;
  ask_aside();
  jobs_.erase(ticket);
}

void Relay::advance(TimePoint now) {
  while (const auto next = dispatcher_.assign_next(now)) {
    send(*slots_[next->slot].client, next->request,
         [this, slot = next->slot](http::Answer& answer) { on_answer(slot, answer); });
  }
  if (hopeless_) {
    for (const Ticket ticket : dispatcher_.take_waiting()) {
      fail(ticket, 0, now, "no server is left: " + servers_.front().supervisor->failure());
    }
  }
  ask_aside();
}

void Relay::send(http::Client& client, Ticket ticket, http::Client::Callback done) {
  const Job& job = jobs_.at(ticket);
  client.send(method_of(job.call), path_of(job.call), job.body, std::move(done));
}

void Relay::on_answer(SlotId slot, http::Answer& answer) {
  const TimePoint now = Clock::now();
  Supervisor& server = *servers_[slots_[slot].server].supervisor;
  if (answer.fault == http::Fault::unreachable || answer.fault == http::Fault::dropped) {
    lose(slot, answer.fault == http::Fault::dropped,
         fmt::format("{} gave no answer: {}{}", server.name(), answer.cause, server.last_words(10)));
    server.recheck();
    return advance(now);
  }
  server.on_work_done();
  if (answered_count_ == 0) loop_.post([this] { deliver_answers(); });
  if (answered_count_ == answered_.size()) answered_.emplace_back();
  Answered& answered = answered_[answered_count_++];
  answered.assignment = dispatcher_.on_answer(slot);
  answered.finished = now;
  std::swap(answered.response, readable_response(answer, server));
  advance(now);
}

/// Every server that has answered gets its next job before any client gets its reply. That shortens the
/// idle gaps, and the peers, who get their messages in bursts, must be woken less often.
void Relay::deliver_answers() {
  for (auto& [assignment, finished, response] :
       std::span(answered_).first(std::exchange(answered_count_, 0))) {
    finish(assignment.request, {response, assignment.slot, assignment.started, finished});
    http::recycle(response.body);
  }
}

void Relay::lose(SlotId slot, bool delivered, const std::string& why) {
  slots_[slot].client.reset();
  const auto failed = dispatcher_.on_slot_down(slot, delivered);
  if (!failed) return;
  fail(failed->request, slot, failed->started,
       fmt::format("the request lost its server {} times, and may be the cause. The last time, {}",
                   dispatch::Dispatcher::max_attempts, why));
}

/// Most servers answer questions while they compute, on a second connection. One with a single thread
/// does not, so the question also keeps its place at the head of the queue, and the first answer counts.
void Relay::ask_aside() {
  if (aside_ && dispatcher_.is_waiting(aside_ticket_)) return;
  aside_.reset();
  while (!questions_.empty() && !dispatcher_.is_waiting(questions_.front())) questions_.pop_front();
  for (std::size_t tried = 0; tried < servers_.size() && !questions_.empty(); ++tried) {
    aside_server_ = (aside_server_ + 1) % servers_.size();
    Supervisor* server = servers_[aside_server_].supervisor.get();
    if (!server->up()) continue;
    aside_ticket_ = questions_.front();
    questions_.pop_front();
    return send(aside_.emplace(loop_, server->url()), aside_ticket_, [this, server](http::Answer& answer) {
      aside_.reset();
      if (answer.fault == http::Fault::none && dispatcher_.cancel(aside_ticket_)) {
        finish(aside_ticket_, {readable_response(answer, *server), 0, Clock::now(), Clock::now()});
      }
      ask_aside();
    });
  }
}

void Relay::finish(Ticket ticket, Reply reply) {
  jobs_.extract(ticket).mapped().done(reply);
}

void Relay::fail(Ticket ticket, SlotId slot, TimePoint started, const std::string& why) {
  http::Response response = umbridge::encode_error(WorkerLost{why});
  finish(ticket, {response, slot, started, Clock::now()});
}

}  // namespace shoal::pool
