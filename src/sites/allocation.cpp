#include "sites/allocation.hpp"

namespace shoal::sites {

using namespace std::chrono_literals;
using Phase = hosts::JobState::Phase;

std::shared_ptr<Allocation::Life> Allocation::begin_life(Launch::Events events) {
  life_ = std::make_shared<Life>(Life{.events = std::move(events), .number = life_ ? life_->number + 1 : 1});
  return life_;
}

void Allocation::on_submitted(hosts::JobId job, std::string description) {
  job_ = std::move(job);
  description_ = std::move(description);
}

void Allocation::on_refusal(const std::string& words) {
  over_ = true;
  if (const auto life = life_; life && !std::exchange(life->over, true)) life->events.on_refusal(words);
}

void Allocation::on_mail(const Mail* mail, Clock::duration since_last_reading) {
  if (over_) return;
  if (mail && mail->report.beat != report_.beat) {
    silence_ = {};
    state_.phase = Phase::running;
  } else if (state_.phase == Phase::running) {
    silence_ += since_last_reading;
  }
  if (!mail) return;
  report_ = mail->report;
  if (!report_.left.empty()) return lose("which " + report_.left);

  // Each event may stop this life and begin another.
  const auto life = life_;
  if (!life || life->over || report_.life != life->number) return;
  if (!report_.ended.empty()) {
    life->over = true;
    life->output = report_.output;
    return life->events.on_end(fmt::format("{} in {}", report_.ended, place()));
  }
  life->sockets = report_.sockets;
  if (mail->url && !std::exchange(life->has_address, true)) life->events.on_address(*mail->url);
  if (report_.cpu_ms && !life->over) life->events.on_usage(*report_.cpu_ms / 1e3, report_.bytes);
  tell_end();
}

void Allocation::on_state(const hosts::JobState& state, TimePoint asked) {
  if (over_) return;
  state_ = state;
  if (state.phase == Phase::waiting) {  // Also while it is suspended.
    silence_ = {};
  } else if (state.phase == Phase::ended) {
    lose(fmt::format(
        "which ended{}{}", state.detail.empty() ? "" : " as " + state.detail,
        has_reported()
            ? ""
            : " before it reported. Can the nodes write to the working directory, and to the job's log?"));
  } else if (silence_ > lease_) {
    lose(fmt::format("which has not reported for {} s", lease_.count()));
  } else if (state.time_left) {
    end_ = asked + *state.time_left;
    tell_end();
  }
}

void Allocation::release() {
  over_ = true;
  if (life_) life_->over = true;
}

std::string Allocation::why_waiting() const {
  return !over_ && state_.phase == Phase::waiting ? state_.detail : "";
}

std::string Allocation::place() const {
  if (job_.empty()) return "";
  if (has_reported()) return fmt::format("{} on {}", description_, report_.node);
  return why_waiting().empty() ? description_ : fmt::format("{}, pending ({})", description_, why_waiting());
}

void Allocation::lose(const std::string& how) {
  over_ = true;
  const auto life = life_;
  if (life && !std::exchange(life->over, true)) life->events.on_end(fmt::format("lost {}, {}", place(), how));
}

void Allocation::tell_end() {
  const auto life = life_;
  if (!end_ || !life || life->over) return;
  // The scheduler counts whole seconds, and takes its time to answer.
  if (life->told_end && std::chrono::abs(*end_ - *life->told_end) < 10s) return;
  life->told_end = end_;
  life->events.on_expiring(*end_);
}

}  // namespace shoal::sites
