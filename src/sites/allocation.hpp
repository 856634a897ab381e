#pragma once

#include "sites/cluster.hpp"

namespace shoal::sites {

/// What a pool knows of one job, and the events that follow for the server in it. It does no I/O.
class Allocation {
 public:
  /// One launch's share. It stays readable after the allocation has gone on without it.
  struct Life {
    Launch::Events events;
    std::size_t number = 0;
    bool over = false;  ///< No event follows.
    bool has_address = false;
    std::optional<TimePoint> told_end;
    std::string output;
    Sockets sockets;
  };

  /// Three missed reports.
  static constexpr std::chrono::seconds suspicious_silence{9};

  explicit Allocation(std::chrono::seconds lease) : lease_(lease) {}

  std::shared_ptr<Life> begin_life(Launch::Events events);
  /// The life that the agent should be told to run; 0 for none.
  std::size_t wanted_life() const { return life_ && !life_->over ? life_->number : 0; }

  void on_submitted(hosts::JobId job, std::string description);
  void on_refusal(const std::string& words);
  /// After each reading of the reports. `mail` is null if this job's was not whole.
  void on_mail(const Mail* mail, Clock::duration since_last_reading);
  /// The scheduler's answer to a question put at `asked`.
  void on_state(const hosts::JobState& state, TimePoint asked);
  void release();

  /// Released, refused or lost. A new launch needs another allocation.
  bool over() const { return over_; }
  const hosts::JobId& job() const { return job_; }  ///< Empty until it is submitted.
  bool has_reported() const { return report_.beat != 0; }
  bool suspicious() const { return silence_ >= suspicious_silence; }
  /// The scheduler's reason, if the job still waits and there is one.
  std::string why_waiting() const;
  std::string place() const;
  const std::string& log() const { return report_.log; }

 private:
  void lose(const std::string& how);
  void tell_end();

  std::chrono::seconds lease_;
  bool over_ = false;
  hosts::JobId job_;
  std::string description_;
  hosts::JobState state_{hosts::JobState::Phase::waiting};
  std::optional<TimePoint> end_;
  Report report_;
  Clock::duration silence_{};  // Only time in which its report could be read, and should have changed.
  std::shared_ptr<Life> life_;
};

}  // namespace shoal::sites
