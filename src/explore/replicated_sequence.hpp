#pragma once

#include "surrogate/sobol.hpp"

namespace shoal::explore {

/// Independent scramblings of Sobol's sequence that take turns. Their scatter gives an estimate's error,
/// and more points leave the earlier ones as they were.
class ReplicatedSequence {
 public:
  ReplicatedSequence(std::size_t dimensions, std::size_t replicates, Purpose purpose, std::uint64_t seed) {
    for (std::size_t replicate = 0; replicate < replicates; ++replicate)
      sequences_.emplace_back(dimensions, RandomStream(purpose, {.seed = seed, .chain = replicate}));
  }

  /// It belongs to replicate `index` modulo their number.
  Vector point(std::size_t index) const {
    return sequences_[index % sequences_.size()].point(index / sequences_.size());
  }

 private:
  std::vector<surrogate::SobolSequence> sequences_;
};

}  // namespace shoal::explore
