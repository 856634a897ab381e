#pragma once

#include <cstddef>
#include <span>

namespace shoal::hyperbolic {

/// The processes that share a grid. All of them make the same calls, in the same order.
class Ranks {
 public:
  static constexpr int nobody = -1;

  virtual ~Ranks() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// Sends to one rank while it receives from another. Either may be `nobody`.
  virtual void pass(std::span<const std::byte> sent, int to, std::span<std::byte> received, int from) = 0;
  /// Replaces each value by the largest that any rank has in its place.
  virtual void take_largest(std::span<double> values) = 0;
  /// Replaces the values by those of rank 0. It may wait for hours, so it leaves the core idle.
  virtual void hear_first(std::span<double> values) = 0;
};

/// One process on its own.
Ranks& single_rank();

}  // namespace shoal::hyperbolic
