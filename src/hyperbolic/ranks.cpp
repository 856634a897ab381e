#include "hyperbolic/ranks.hpp"

#include <algorithm>

namespace shoal::hyperbolic {
namespace {

class SingleRank : public Ranks {
 public:
  int rank() const override { return 0; }
  int size() const override { return 1; }
  void pass(std::span<const std::byte> sent, int to, std::span<std::byte> received, int /*from*/) override {
    if (to != nobody) std::ranges::copy(sent, received.begin());
  }
  void take_largest(std::span<double> /*values*/) override {}
  void hear_first(std::span<double> /*values*/) override {}
};

}  // namespace

Ranks& single_rank() {
  static SingleRank alone;
  return alone;
}

}  // namespace shoal::hyperbolic
