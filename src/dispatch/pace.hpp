#pragma once

#include "core/evaluator.hpp"

namespace shoal::dispatch {

/// For requests that are alike: how many are worth sending to a server in one message.
class Pace {
 public:
  /// Long enough to hide the cost of a message, short enough that nobody minds waiting for it.
  static constexpr std::chrono::milliseconds aim{5};
  /// A server that has spent this long on a bundle hands the rest of it back.
  static constexpr std::chrono::milliseconds budget{20};
  static constexpr std::size_t most = 1024;
  static constexpr std::size_t most_growth = 16;

  /// It is 1 until requests have proved quick.
  std::size_t bundle() const { return bundle_; }
  void on_done(std::size_t requests, Clock::duration took);

 private:
  std::size_t bundle_ = 1;
};

}  // namespace shoal::dispatch
