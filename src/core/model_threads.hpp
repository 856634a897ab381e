#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "core/evaluator.hpp"

namespace shoal {

/// An Evaluator that runs in-process models on a fixed number of threads. It checks the sizes of
/// inputs and outputs, and turns exceptions into model errors. Its destructor waits for the solves
/// that have started.
class ModelThreads final : public Evaluator {
 public:
  ModelThreads(std::vector<std::shared_ptr<const Model>> models, std::size_t threads);

  ModelShape shape(const std::string& model, const Json& config) override;
  std::size_t slots() const override { return threads_.size(); }
  Ticket submit(Request request, Callback done) override;
  void cancel(Ticket ticket) override;

 private:
  struct Job {
    Request request;
    Callback done;
  };

  const Model* find(const std::string& name) const;
  void work(const std::stop_token& stop, std::size_t worker);

  std::vector<std::shared_ptr<const Model>> models_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::map<std::pair<int, Ticket>, Job> waiting_;  // Keyed by negated priority, then arrival.
  Ticket next_ticket_ = 0;
  std::vector<std::jthread> threads_;  // Last, so that the threads end before the rest is destroyed.
};

}  // namespace shoal
