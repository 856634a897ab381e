#include "tsunami/shared_sea.hpp"

#include <vector>

namespace shoal::tsunami {

using hyperbolic::Ranks;

SharedSea::Request SharedSea::agree_on(Request request) const {
  // The others ask for nothing, which is the least.
  std::array number{static_cast<double>(request)};
  ranks_.take_largest(number);
  return static_cast<Request>(number[0]);
}

std::size_t SharedSea::first_cell(int rank) const {
  const int row = rank == ranks_.size() ? centres_[1].count : subcell_rows(level_, rank, ranks_.size()).begin;
  return static_cast<std::size_t>(row) * centres_[0].count;
}

template <class Value, class Read>
void SharedSea::collect(Request request, std::span<Value> cells, Read read) const {
  agree_on(request);
  (own_.*read)(cells.first(first_cell(1)));
  for (int rank = 1; rank < ranks_.size(); ++rank) {
    const auto part = cells.first(first_cell(rank + 1)).subspan(first_cell(rank));
    ranks_.pass({}, Ranks::nobody, std::as_writable_bytes(part), rank);
  }
}

template <class Value, class Read>
void SharedSea::send(Read read) const {
  std::vector<Value> part(first_cell(ranks_.rank() + 1) - first_cell(ranks_.rank()));
  (own_.*read)(part);
  ranks_.pass(std::as_bytes(std::span(part)), 0, {}, Ranks::nobody);
}

void SharedSea::read_excess(std::span<float> cells) const {
  collect(Request::excess, cells, &Solution::read_excess);
}

void SharedSea::read_limited(std::span<std::uint8_t> cells) const {
  collect(Request::limited, cells, &Solution::read_limited);
}

void SharedSea::show(Observer* observer) const {
  if (ranks_.rank() == 0) {
    if (own_.steps() == 0) {
      Raster heights(centres_[0], centres_[1]);
      collect(Request::bed, std::span(heights.values), &Solution::read_bed);
      observer->begin(heights);
    }
    observer->observe(*this);
  }
  for (Request request; (request = agree_on(Request::nothing_more)) != Request::nothing_more;) {
    if (request == Request::bed) send<double>(&Solution::read_bed);
    if (request == Request::excess) send<float>(&Solution::read_excess);
    if (request == Request::limited) send<std::uint8_t>(&Solution::read_limited);
  }
}

}  // namespace shoal::tsunami
