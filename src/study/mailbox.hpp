#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>
#include <vector>

namespace shoal::study {

/// Brings answers from an evaluator's threads to the study's. Share it with the callbacks, which may come
/// after an exception has ended the study.
template <class Letter>
class Mailbox {
 public:
  void post(Letter letter) {
    const std::scoped_lock lock(mutex_);
    letters_.push_back(std::move(letter));
    arrived_.notify_one();
  }

  /// Waits only briefly, so that the caller can heed a signal.
  std::vector<Letter> collect() {
    std::unique_lock lock(mutex_);
    arrived_.wait_for(lock, std::chrono::milliseconds(100), [this] { return !letters_.empty(); });
    return std::exchange(letters_, {});
  }

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::vector<Letter> letters_;
};

}  // namespace shoal::study
