#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace shoal::campaign {

/// Names a record: 24 hexadecimal digits, as in OACIS. Later ids sort after earlier ones.
class Id {
 public:
  static constexpr std::size_t digits = 24;

  Id() = default;  ///< No record. It reads as empty text.
  /// Throws InputError unless the text is an id.
  static Id parse(std::string_view text);
  /// For text that is known to be an id, or empty.
  static Id stored(std::string_view text);
  /// The time in seconds and 64 random bits, or else the successor of `last`.
  static Id after(const Id& last);
  static Id random_at(std::uint32_t seconds);

  /// When it was made.
  std::uint32_t seconds() const;

  explicit operator bool() const { return digits_[0] != 0; }
  operator std::string_view() const { return {digits_.data(), *this ? digits : 0}; }
  std::string text() const { return std::string(*this); }
  bool operator==(const Id&) const = default;
  std::strong_ordering operator<=>(const Id& other) const {
    return std::char_traits<char>::compare(digits_.data(), other.digits_.data(), digits) <=> 0;
  }

  struct Hash {
    std::size_t operator()(const Id& id) const { return std::hash<std::string_view>{}(id); }
  };

 private:
  std::array<char, digits> digits_{};
};

/// OACIS's seed for a run with this id: the text's MD5, modulo 2^31 - 1.
std::int64_t seed_from(std::string_view text);

/// Seconds since 1970.
double time_now();
/// ISO 8601 in UTC, to the second.
std::string time_text(double time);

}  // namespace shoal::campaign
