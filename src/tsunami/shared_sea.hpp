#pragma once

#include "tsunami/solution.hpp"

namespace shoal::tsunami {

/// Shows the rows of all ranks to an observer on rank 0. The others send theirs only when it reads.
class SharedSea : public Sea {
 public:
  SharedSea(const Solution& own, const Domain& domain, const Level& level, hyperbolic::Ranks& ranks)
      : own_(own), centres_(subcell_centres(domain, level)), level_(level), ranks_(ranks) {}

  /// Every rank calls this at time 0 and after each step. Only rank 0 has an observer.
  void show(Observer* observer) const;

  double time() const override { return own_.time(); }
  void read_excess(std::span<float> cells) const override;
  void read_limited(std::span<std::uint8_t> cells) const override;

 private:
  enum class Request { nothing_more, bed, excess, limited };

  /// Rank 0's request, on every rank.
  Request agree_on(Request request) const;
  std::size_t first_cell(int rank) const;
  template <class Value, class Read>
  void collect(Request request, std::span<Value> cells, Read read) const;
  template <class Value, class Read>
  void send(Read read) const;

  const Solution& own_;
  std::array<Ticks, 2> centres_;
  const Level& level_;
  hyperbolic::Ranks& ranks_;
};

}  // namespace shoal::tsunami
