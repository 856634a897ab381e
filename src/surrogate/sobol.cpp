#include "surrogate/sobol.hpp"

#include <bit>
#include <boost/random/sobol.hpp>

#include "core/error.hpp"

namespace shoal::surrogate {
namespace {

using Table = boost::random::default_sobol_table;
static_assert(SobolSequence::max_dimensions <= Table::max_dimension);

/// By the recurrence of the axis's primitive polynomial (Bratley and Fox, 1988).
std::array<std::uint32_t, 32> direction_numbers(std::size_t axis) {
  std::array<std::uint32_t, 32> directions{};
  const unsigned polynomial = axis == 0 ? 0 : Table::polynomial(axis - 1);
  const unsigned degree = axis == 0 ? 32 : std::bit_width(polynomial) - 1;
  for (unsigned k = 0; k < degree; ++k)
    directions[k] = std::uint32_t{axis == 0 ? 1U : Table::minit(axis - 1, k)} << (31 - k);
  for (unsigned k = degree; k < directions.size(); ++k) {
    directions[k] = directions[k - degree] >> degree;
    for (unsigned back = 1; back <= degree; ++back) {
      if ((polynomial >> (degree - back) & 1) != 0) directions[k] ^= directions[k - back];
    }
  }
  return directions;
}

/// The finaliser of SplitMix64.
std::uint64_t mixed(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

/// Flips each binary digit by a coin that depends on all the digits before it. One hash holds the coins
/// of six digits, which form a tree of 63 nodes.
double scrambled(std::uint32_t digits, std::uint64_t key) {
  const std::uint64_t marked = (std::uint64_t{1} << 32 | digits)
                               << 4;  // The 1 tells prefixes' lengths apart.
  const auto coins_after = [&](int left) { return mixed(key + (marked >> left) * 0x9e3779b97f4a7c15); };
  std::uint64_t result = 0;
  for (int left = 36; left > 0;) {
    const std::uint64_t coins = coins_after(left);
    for (std::uint64_t node = 1; node < 64;) {
      const std::uint64_t digit = marked >> --left & 1;
      result = result << 1 | (digit ^ (coins >> node & 1));
      node = node << 1 | digit;
    }
  }
  return (static_cast<double>(result << 16 | coins_after(0) >> 48) + 0.5) * 0x1p-52;
}

}  // namespace

SobolSequence::SobolSequence(std::size_t dimensions, RandomStream random) {
  if (dimensions > max_dimensions)
    throw InputError("a Sobol sequence has at most {} dimensions, not {}", max_dimensions, dimensions);
  for (std::size_t axis = 0; axis < dimensions; ++axis)
    axes_.push_back({direction_numbers(axis), random.bits()});
}

Vector SobolSequence::point(std::uint32_t index) const {
  Vector point;
  point.reserve(axes_.size());
  for (const Axis& axis : axes_) {
    std::uint32_t digits = 0;
    for (std::uint32_t rest = index; rest != 0; rest &= rest - 1)
      digits ^= axis.directions[std::countr_zero(rest)];
    point.push_back(scrambled(digits, axis.key));
  }
  return point;
}

}  // namespace shoal::surrogate
