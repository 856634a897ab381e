#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "core/portable_math.hpp"

namespace shoal {

/// 64-bit FNV-1a. It tells texts and files apart; it is no defence against forgery.
constexpr std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t hash = 0xcbf29ce484222325) {
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

/// Philox4x64-10 (Salmon, Moraes, Dror and Shaw, 2011): random bits as a pure function of a counter.
constexpr std::array<std::uint64_t, 4> philox(std::array<std::uint64_t, 4> counter,
                                              std::array<std::uint64_t, 2> key) {
  for (int round = 0; round < 10; ++round) {
    const __uint128_t first = static_cast<__uint128_t>(0xD2E7470EE14C6C93) * counter[0];
    const __uint128_t second = static_cast<__uint128_t>(0xCA5A826395121157) * counter[2];
    counter = {
        static_cast<std::uint64_t>(second >> 64) ^ counter[1] ^ key[0], static_cast<std::uint64_t>(second),
        static_cast<std::uint64_t>(first >> 64) ^ counter[3] ^ key[1], static_cast<std::uint64_t>(first)};
    key = {key[0] + 0x9E3779B97F4A7C15, key[1] + 0xBB67AE8584CAA73B};
  }
  return counter;
}

/// What a stream is for, such as "proposal". The name keeps it apart from other streams.
struct Purpose {
  consteval Purpose(const char* name) : hash(hash_bytes(name)) {}
  std::uint64_t hash;
};

/// Where in a study a stream is used. Streams that differ in any field are independent.
struct StreamKey {
  std::uint64_t seed = 0;
  std::uint32_t round = 0;  ///< Tells apart the runs of chains that one study makes.
  std::uint64_t chain = 0;
  std::uint32_t level = 0;
  std::uint64_t step = 0;
};

/// Random numbers that depend on their key alone, and so never on the order in which work finishes.
class RandomStream {
 public:
  RandomStream(Purpose purpose, const StreamKey& key)
      : key_{key.seed, purpose.hash},
        counter_{0, key.step, key.chain, std::uint64_t{key.round} << 32 | key.level} {}

  std::uint64_t bits() {
    if (used_ == block_.size()) {
      block_ = philox(counter_, key_);
      ++counter_[0];
      used_ = 0;
    }
    return block_[used_++];
  }

  /// Strictly between 0 and 1, so that logarithms and quantiles stay finite.
  double uniform() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }

  /// One of 0 to `count` - 1.
  std::uint64_t below(std::uint64_t count) {
    return static_cast<std::uint64_t>(static_cast<__uint128_t>(bits()) * count >> 64);
  }

  /// A standard normal number, by Marsaglia's polar method.
  double normal() {
    if (spare_) return *std::exchange(spare_, std::nullopt);
    while (true) {
      const double u = 2 * uniform() - 1;
      const double v = 2 * uniform() - 1;
      if (const double radius_squared = u * u + v * v; radius_squared < 1) {
        const double stretch = std::sqrt(-2 * portable::log(radius_squared) / radius_squared);
        spare_ = v * stretch;
        return u * stretch;
      }
    }
  }

 private:
  std::array<std::uint64_t, 2> key_;
  std::array<std::uint64_t, 4> counter_;
  std::array<std::uint64_t, 4> block_{};
  std::size_t used_ = block_.size();
  std::optional<double> spare_;
};

}  // namespace shoal
