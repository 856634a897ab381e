#pragma once

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <queue>
#include <stdexcept>
#include <thread>
#include <vector>

#include "hyperbolic/ranks.hpp"

namespace shoal::hyperbolic {

/// Ranks that are threads, for the tests that cannot count on MPI.
class ThreadRanks : public Ranks {
 public:
  /// Calls `work(ranks)` on each.
  template <class Work>
  static void run(int size, Work work) {
    Post post;
    std::vector<std::jthread> threads;
    threads.reserve(size);
    for (int rank = 0; rank < size; ++rank) {
      threads.emplace_back([&, rank] {
        ThreadRanks ranks(post, rank, size);
        work(ranks);
      });
    }
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  void pass(std::span<const std::byte> sent, int to, std::span<std::byte> received, int from) override {
    std::unique_lock lock(post_.mutex);
    if (to != nobody) {
      post_.boxes[{rank_, to}].emplace(sent.begin(), sent.end());
      post_.delivery.notify_all();
    }
    if (from == nobody) return;
    auto& box = post_.boxes[{from, rank_}];
    post_.delivery.wait(lock, [&] { return !box.empty(); });
    if (box.front().size() != received.size()) throw std::logic_error("ranks disagree on a message's size");
    std::ranges::copy(box.front(), received.begin());
    box.pop();
  }

  void take_largest(std::span<double> values) override {
    if (rank_ > 0) pass(std::as_bytes(values), 0, {}, nobody);
    std::vector<double> others(values.size());
    for (int other = 1; rank_ == 0 && other < size_; ++other) {
      pass({}, nobody, std::as_writable_bytes(std::span(others)), other);
      for (std::size_t k = 0; k < values.size(); ++k) values[k] = std::max(values[k], others[k]);
    }
    hear_first(values);
  }

  void hear_first(std::span<double> values) override {
    if (rank_ > 0) return pass({}, nobody, std::as_writable_bytes(values), 0);
    for (int other = 1; other < size_; ++other) pass(std::as_bytes(values), other, {}, nobody);
  }

 private:
  struct Post {
    std::mutex mutex;
    std::condition_variable delivery;
    std::map<std::pair<int, int>, std::queue<std::vector<std::byte>>> boxes;  ///< By sender and receiver.
  };

  ThreadRanks(Post& post, int rank, int size) : post_(post), rank_(rank), size_(size) {}

  Post& post_;
  int rank_, size_;
};

}  // namespace shoal::hyperbolic
