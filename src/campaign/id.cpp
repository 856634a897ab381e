#include "campaign/id.hpp"

#include <md5.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <ctime>
#include <random>

#include "core/error.hpp"
#include "core/text.hpp"

namespace shoal::campaign {
namespace {

constexpr std::string_view hex = "0123456789abcdef";

}  // namespace

Id Id::parse(std::string_view text) {
  const std::string lowered = lower_case(text);
  if (!is_hexadecimal(lowered, digits)) {
    throw InputError("\"{:.60}\" is not an id, which has {} hexadecimal digits", text, digits);
  }
  return stored(lowered);
}

Id Id::stored(std::string_view text) {
  Id id;
  if (text.size() == digits) std::ranges::copy(text, id.digits_.begin());
  return id;
}

Id Id::after(const Id& last) {
  Id next;
  const auto now = static_cast<std::uint32_t>(std::time(nullptr));
  for (std::size_t i = 0; i < 8; ++i) next.digits_[i] = hex[now >> (28 - 4 * i) & 15];
  if (next > last) return random_at(now);
  next = last;
  auto digit = next.digits_.rbegin();
  for (; *digit == 'f' && digit + 1 != next.digits_.rend(); ++digit) *digit = '0';
  *digit = hex[(hex.find(*digit) + 1) % 16];
  return next;
}

Id Id::random_at(std::uint32_t seconds) {
  Id id;
  std::random_device entropy;
  fmt::format_to(id.digits_.data(), "{:08x}{:08x}{:08x}", seconds, entropy(), entropy());
  return id;
}

std::uint32_t Id::seconds() const {
  std::uint32_t seconds = 0;
  std::from_chars(digits_.data(), &digits_[8], seconds, 16);
  return seconds;
}

std::int64_t seed_from(std::string_view text) {
  MD5_CTX context;
  std::array<std::uint8_t, MD5_DIGEST_LENGTH> digest{};
  MD5Init(&context);
  MD5Update(&context, reinterpret_cast<const std::uint8_t*>(text.data()), text.size());
  MD5Final(digest.data(), &context);
  std::int64_t seed = 0;
  for (const std::uint8_t byte : digest) seed = (seed * 256 + byte) % 2'147'483'647;
  return seed;
}

double time_now() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::string time_text(double time) {
  const auto whole = static_cast<std::time_t>(time);
  std::tm parts{};
  std::array<char, 40> text{};
  gmtime_r(&whole, &parts);
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", &parts)};
}

}  // namespace shoal::campaign
