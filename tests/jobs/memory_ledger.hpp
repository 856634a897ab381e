#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <random>

#include "core/error.hpp"
#include "jobs/ledger.hpp"

namespace shoal::jobs {

/// A ledger that lives as long as a test, and fails it if a runner breaks the ledger's rules.
class MemoryLedger final : public Ledger {
 public:
  struct Record {
    std::optional<Ending> ending;
    bool started = false;
    bool withdrawn = false;
    int losses = 0;
    std::string scheduler_job;
  };

  void add(const Program& program, const Resources& resources, std::vector<Job> jobs, int rank = 0) {
    const std::lock_guard lock(mutex_);
    for (const Job& job : jobs) records_[job.id];
    kinds_.push_back({program, resources, rank, {jobs.begin(), jobs.end()}});
  }

  void withdraw(const std::string& job) {
    const std::lock_guard lock(mutex_);
    records_.at(job).withdrawn = true;
  }

  Record record(const std::string& job) {
    const std::lock_guard lock(mutex_);
    return records_.at(job);
  }
  std::string trouble() {
    const std::lock_guard lock(mutex_);
    return trouble_;
  }
  bool is_idle() {
    const std::lock_guard lock(mutex_);
    return batches_.empty() &&
           std::ranges::all_of(kinds_, [](const Kind& kind) { return kind.waiting.empty(); });
  }
  /// The next calls that would change something throw instead.
  void fail_next(int calls) {
    const std::lock_guard lock(mutex_);
    failures_ = calls;
  }

  std::vector<Demand> demand() override {
    const std::lock_guard lock(mutex_);
    std::vector<Demand> all;
    for (std::int64_t number = 0; const Kind& kind : kinds_) {
      if (!kind.waiting.empty())
        all.push_back({number, kind.resources, kind.waiting.size(), kind.usual_seconds, kind.rank});
      ++number;
    }
    std::ranges::stable_sort(all, {}, &Demand::rank);
    return all;
  }

  std::vector<Batch> claim(std::int64_t number, std::span<const std::size_t> sizes) override {
    const auto lock = begin_change();
    Kind& kind = kinds_.at(number);
    std::vector<Batch> claimed;
    for (const std::size_t size : sizes) {
      Batch batch{fmt::format("b{:08x}", std::random_device()()), number, kind.program, kind.resources};
      for (; batch.jobs.size() < size && !kind.waiting.empty(); kind.waiting.pop_front())
        batch.jobs.push_back(kind.waiting.front());
      if (!batch.jobs.empty()) claimed.push_back(batches_.emplace_back(batch));
    }
    return claimed;
  }

  std::vector<Batch> open_batches() override {
    const std::lock_guard lock(mutex_);
    std::vector<Batch> open = batches_;
    for (Batch& batch : open) {
      for (const Job& job : batch.jobs) {
        if (records_.at(job.id).withdrawn) batch.withdrawn.push_back(job.id);
      }
    }
    return open;
  }

  void report(std::span<const Report> reports) override {
    const auto lock = begin_change();
    for (const Report& report : reports) {
      for (Batch& batch : batches_) apply(report, batch);
    }
  }

  void close(std::span<const std::string> ids) override {
    const auto lock = begin_change();
    std::erase_if(batches_, [&](const Batch& batch) {
      const bool closed = std::ranges::count(ids, batch.id) > 0;
      EXPECT_TRUE(!closed || batch.jobs.empty());
      return closed;
    });
  }

  void set_trouble(const std::string& message) override {
    const std::lock_guard lock(mutex_);
    trouble_ = message;
  }

 private:
  struct Kind {
    Program program;
    Resources resources;
    int rank;
    std::deque<Job> waiting;
    std::optional<double> usual_seconds;
  };

  std::unique_lock<std::mutex> begin_change() {
    std::unique_lock lock(mutex_);
    if (failures_ == 0) return lock;
    --failures_;
    throw Error("the ledger's disk is full");
  }

  void apply(const Report& report, Batch& batch) {
    using enum Report::Event;
    const auto job = std::ranges::find(batch.jobs, report.job, &Job::id);
    if (job == batch.jobs.end()) return;
    Record& record = records_.at(report.job);
    Kind& kind = kinds_.at(batch.kind);
    if (!report.scheduler_job.empty()) record.scheduler_job = report.scheduler_job;
    record.started |= report.event == started;
    if (report.event == queued || report.event == started) return;
    if (report.event == ended || (report.event == lost && ++record.losses == 3)) {
      record.ending = report.ending;
      if (report.ending.real_seconds) kind.usual_seconds = report.ending.real_seconds;
    } else if (!record.withdrawn) {
      kind.waiting.push_front(*job);
    }
    batch.jobs.erase(job);
  }

  std::mutex mutex_;
  std::vector<Kind> kinds_;
  std::vector<Batch> batches_;
  std::map<std::string, Record> records_;
  std::string trouble_;
  int failures_ = 0;
};

}  // namespace shoal::jobs
