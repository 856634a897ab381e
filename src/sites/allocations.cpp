#include "sites/allocations.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/terminal.hpp"

namespace shoal::sites {
namespace {

using namespace std::chrono_literals;

constexpr Clock::duration gathering_time = 20ms;
// A scheduler serves a whole cluster. These are the pauses between our questions to it.
constexpr Clock::duration least_pause = 2s;
constexpr Clock::duration pause_amid_many = 100ms;
constexpr Clock::duration longest_poll_pause = 30s;
constexpr Clock::duration longest_submit_pause = 60s;
// Reading logs may hold up the loop for this long at once, and for a fiftieth of its time in all.
constexpr Clock::duration log_patience = 500ms;
constexpr int pause_per_log_time = 50;

}  // namespace

Allocations::Allocations(http::Loop& loop, const SiteOptions& options, Notify notify)
    : cluster_(options),
      notify_(std::move(notify)),
      submit_pause_(least_pause),
      poll_pause_(least_pause),
      timer_(loop),
      scheduler_errand_(loop),
      files_errand_(loop) {}

Allocations::~Allocations() {  // NOLINT(bugprone-exception-escape): only if memory has run out.
  const std::optional<std::string> fault = cluster_.close();
  if (!fault || !has_submitted_) return;
  // Whoever heard our news may have gone.
  print_note(fmt::format(
      "shoal: the jobs may not have been cancelled ({}). Each ends by itself after at most {} s of running",
      *fault, cluster_.options().lease.count()));
}

std::shared_ptr<Allocation> Allocations::request() {
  if (requested_.empty()) submit_at_ = std::max(submit_at_, Clock::now() + gathering_time);
  return requested_.emplace_back(std::make_shared<Allocation>(cluster_.options().lease));
}

void Allocations::on_change() {
  changed_at_ = Clock::now();
  step_by(changed_at_);
}

std::string Allocations::end_of_log(const std::string& path) {
  const TimePoint began = Clock::now();
  const bool stalled = log_reading_.valid() && log_reading_.wait_for(0s) != std::future_status::ready;
  if (stalled || files_troubled_ || began < read_log_at_) return "";
  log_reading_ = std::async(std::launch::async, [this, path] {
    try {
      return cluster_.end_of_log(path);
    } catch (const std::exception&) {
      return std::string();
    }
  });
  const bool read = log_reading_.wait_for(log_patience) == std::future_status::ready;
  // What was not used of the last seconds is credit, so that a few errors in a row all get their cause.
  read_log_at_ = std::max(read_log_at_, began - 5s) + pause_per_log_time * (Clock::now() - began);
  return read ? log_reading_.get() : "";
}

void Allocations::step_by(TimePoint time) {
  if (step_at_ && *step_at_ <= time) return;
  step_at_ = time;
  timer_.after(time - Clock::now(), [this] { step(); });
}

/// Starts whatever is due, and sets the timer for the rest.
void Allocations::step() {
  step_at_.reset();
  sweep();
  const auto due = [this, now = Clock::now()](const Errand& errand, TimePoint time) {
    if (!errand.busy() && time > now) step_by(time);
    return !errand.busy() && time <= now;
  };
  if (!unwanted_.empty() && due(scheduler_errand_, cancel_at_)) cancel();
  if (!requested_.empty() && due(scheduler_errand_, submit_at_)) submit();
  if (!has_submitted_ || (seated_.empty() && unwanted_.empty())) return;
  if (!seated_.empty() && due(scheduler_errand_, polled_at_ + poll_pause_)) poll();
  if (due(files_errand_, exchanged_at_ + exchange_interval())) exchange();
}

Errand::Sequel Allocations::then(std::function<void()> sequel) {
  return [this, sequel = std::move(sequel)] {
    const auto self = shared_from_this();  // An event may destroy the last launcher.
    sequel();
    step();
  };
}

void Allocations::sweep() {
  std::erase_if(requested_, [](const auto& allocation) { return allocation->over(); });
  std::erase_if(seated_, [this](const auto& seat) {
    const Allocation& allocation = *seat.second;
    if (!allocation.over() || allocation.job().empty()) return false;
    unwanted_.push_back(allocation.job());
    return true;
  });
}

/// Once when trouble begins, and once when all of it has passed.
void Allocations::tell_trouble(bool& troubled, const std::string& trouble) {
  const bool before = scheduler_troubled_ || files_troubled_;
  troubled = !trouble.empty();
  if (before == (scheduler_troubled_ || files_troubled_)) return;
  notify_(troubled ? "out of touch with the jobs, which are left as they are: " + trouble
                   : "in touch with the jobs again");
}

void Allocations::submit() {
  const auto end = requested_.begin() + std::min(requested_.size(), cluster_.scheduler().most_tasks());
  const Batch batch(requested_.begin(), end);
  requested_.erase(requested_.begin(), end);
  const std::size_t first_seat = seats_ + 1;
  for (const auto& allocation : batch) seated_[++seats_] = allocation;
  scheduler_errand_.start([this, first_seat, batch] {
    try {
      return then(
          [this, batch, jobs = cluster_.submit(first_seat, batch.size())] { on_submitted(batch, jobs); });
    } catch (const std::exception& error) {
      const bool unknown = dynamic_cast<const hosts::Unreachable*>(&error) != nullptr;
      return then([=, this, words = std::string(error.what())] {
        on_not_submitted(first_seat, batch, words, unknown);
      });
    }
  });
}

void Allocations::on_submitted(const Batch& batch, const std::vector<hosts::JobId>& jobs) {
  has_submitted_ = true;
  tell_trouble(scheduler_troubled_, "");
  for (std::size_t i = 0; i < batch.size(); ++i)
    batch[i]->on_submitted(jobs[i], cluster_.scheduler().describe(jobs[i]));
  changed_at_ = Clock::now();
  // Without arrays, jobs that were asked for together follow each other closely.
  const bool amid_many = cluster_.scheduler().most_tasks() == 1 && !requested_.empty();
  submit_at_ = changed_at_ + (amid_many ? pause_amid_many : submit_pause_);
  polled_at_ = changed_at_;  // Before a pause, the answer would only be that they wait.
  poll_soon();
}

/// The seats are given up, so a job that was submitted after all ends as soon as it starts.
void Allocations::on_not_submitted(std::size_t first_seat, const Batch& batch, const std::string& words,
                                   bool unknown) {
  for (std::size_t i = 0; i < batch.size(); ++i) seated_.erase(first_seat + i);
  slow_submissions();
  if (unknown && has_submitted_) {
    requested_.insert(requested_.end(), batch.begin(), batch.end());
    return tell_trouble(scheduler_troubled_, words);
  }
  const std::string refusal =
      fmt::format("could not be submitted to {}: {}", cluster_.scheduler().name(), words);
  for (const auto& allocation : batch) allocation->on_refusal(refusal);
}

void Allocations::slow_submissions() {
  submit_at_ = Clock::now() + submit_pause_;
  submit_pause_ = std::min(2 * submit_pause_, longest_submit_pause);
}

void Allocations::poll_soon() {
  poll_pause_ = least_pause;
}

void Allocations::poll() {
  std::vector<hosts::JobId> jobs;
  jobs.reserve(seated_.size());
  for (const auto& seat : seated_) jobs.push_back(seat.second->job());
  poll_pause_ = std::min(2 * poll_pause_, longest_poll_pause);
  scheduler_errand_.start([this, jobs, asked = Clock::now()] {
    try {
      return then([this, asked, states = cluster_.poll(jobs)] { on_states(states, asked); });
    } catch (const std::exception& error) {
      return then([this, words = std::string(error.what())] {
        polled_at_ = Clock::now();
        tell_trouble(scheduler_troubled_, words);
      });
    }
  });
}

void Allocations::on_states(const hosts::JobStates& states, TimePoint asked) {
  polled_at_ = Clock::now();
  tell_trouble(scheduler_troubled_, "");
  std::set<std::string> reasons;
  std::size_t waiting = 0;
  bool stillborn = false;
  for (const auto& [seat, allocation] : seated_) {
    const auto state = states.find(allocation->job());
    if (state == states.end() || allocation->over()) continue;
    allocation->on_state(state->second, asked);
    stillborn |= allocation->over() && !allocation->has_reported();
    if (const std::string reason = allocation->why_waiting(); !reason.empty()) {
      reasons.insert(reason);
      ++waiting;
    }
  }
  if (stillborn) slow_submissions();
  if (!std::ranges::includes(told_reasons_, reasons)) {
    notify_(fmt::format("{} job{} in the queue of {} ({})", waiting, waiting == 1 ? " waits" : "s wait",
                        cluster_.scheduler().name(), fmt::join(reasons, "; ")));
  }
  told_reasons_ = reasons;
}

void Allocations::cancel() {
  scheduler_errand_.start([this, jobs = unwanted_] {
    try {
      cluster_.cancel(jobs);
      return then([this, count = jobs.size()] {
        unwanted_.erase(unwanted_.begin(), unwanted_.begin() + count);
        cancel_at_ = Clock::now() + least_pause;
      });
    } catch (const std::exception& error) {
      return then([this, words = std::string(error.what())] {
        cancel_at_ = Clock::now() + longest_poll_pause;
        tell_trouble(scheduler_troubled_, words);
      });
    }
  });
}

/// Brisk while something is under way, and slower for many files.
Clock::duration Allocations::exchange_interval() const {
  const Clock::duration interval = (Clock::now() - changed_at_ < 10s ? 200ms : 1s) + seated_.size() * 2ms;
  return std::min<Clock::duration>(interval, Clock::duration(cluster_.options().lease) / 4);
}

void Allocations::exchange() {
  Orders orders;
  for (const auto& [seat, allocation] : seated_) orders[seat] = allocation->wanted_life();
  files_errand_.start([this, seats = seats_, orders] {
    try {
      return then([this, mail = cluster_.exchange(seats, orders)] { on_mail(mail); });
    } catch (const std::exception& error) {
      return then([this, words = std::string(error.what())] {
        exchanged_at_ = Clock::now();
        tell_trouble(files_troubled_, words);
      });
    }
  });
}

void Allocations::on_mail(const std::map<std::size_t, Mail>& mail) {
  // A stall on our side is not the jobs' silence.
  const Clock::duration passed = std::min(Clock::now() - exchanged_at_, 2 * exchange_interval());
  exchanged_at_ = Clock::now();
  tell_trouble(files_troubled_, "");
  for (const auto& [seat, allocation] : seated_) {
    if (allocation->job().empty()) continue;
    const bool had_reported = allocation->has_reported();
    const bool was_suspicious = allocation->suspicious();
    const auto found = mail.find(seat);
    allocation->on_mail(found == mail.end() ? nullptr : &found->second, passed);
    if (allocation->has_reported() && !had_reported) {
      submit_pause_ = least_pause;
      poll_soon();  // For its time limit.
    }
    if (allocation->suspicious() && !was_suspicious) poll_soon();
  }
}

}  // namespace shoal::sites
