#include "tsunami/word_lines.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "core/error.hpp"
#include "core/numeral.hpp"

namespace shoal::tsunami {
namespace {

constexpr std::size_t max_line_bytes = 256 << 20;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

}  // namespace

std::optional<double> parse_number(std::string_view word) {
  if (word.ends_with(',')) word.remove_suffix(1);
  const std::optional<Numeral> numeral = parse_numeral(word);
  // One word cannot show what the comma in 1,250 means, so no word may group its thousands.
  return numeral && numeral->separator == 0 ? std::optional(numeral->value) : std::nullopt;
}

WordLines::WordLines(std::filesystem::path path, std::string_view other_separators)
    : path_(std::move(path)), stream_(path_, std::ios::binary) {
  if (!stream_) throw InputError("cannot read {}: {}", path_.string(), std::strerror(errno));
  for (const char letter : " \t\r\n\x1A" + std::string(other_separators)) {
    separators_[static_cast<unsigned char>(letter)] = 1;
  }
  // Old Macs end lines with a carriage return alone.
  std::string start(1 << 12, ' ');
  stream_.read(start.data(), std::ssize(start));
  if (start.find('\n') == std::string::npos && std::ranges::count(start, '\r') > 1) line_end_ = '\r';
  return_to({});
}

// In pieces, so that a file with no line ends cannot fill the memory.
bool WordLines::read_line() {
  place_ = next_place_;
  text_.clear();
  std::array<char, 1 << 13> piece;
  while (true) {
    stream_.getline(piece.data(), piece.size(), line_end_);
    const std::streamsize taken = stream_.gcount();
    next_place_.offset += taken;
    text_.append(piece.data(), stream_.good() ? taken - 1 : taken);
    if (stream_.bad()) fail(std::strerror(errno));
    if (text_.size() > max_line_bytes)
      fail(fmt::format("the line is over {} MiB long", max_line_bytes >> 20));
    if (stream_.good() || stream_.eof()) break;
    stream_.clear();
  }
  ++next_place_.lines_before;
  if (place_.offset == 0 && text_.starts_with(byte_order_mark)) text_.erase(0, byte_order_mark.size());
  return next_place_.offset > place_.offset;
}

bool WordLines::next() {
  words_.clear();
  while (read_line()) {
    if (!std::ranges::all_of(text_, [this](char letter) { return separates(letter); })) return true;
  }
  return false;
}

const std::vector<std::string_view>& WordLines::words() {
  if (!words_.empty()) return words_;
  const auto is_separator = [this](char letter) { return separates(letter); };
  for (auto end = text_.cbegin();;) {
    const auto begin = std::find_if_not(end, text_.cend(), is_separator);
    if (begin == text_.cend()) return words_;
    end = std::find_if(begin, text_.cend(), is_separator);
    words_.emplace_back(begin, end);
  }
}

double WordLines::number(std::string_view word) const {
  const std::optional<double> value = parse_number(word);
  if (!value) fail(fmt::format("\"{}\" is not a number", word.substr(0, 40)));
  return *value;
}

void WordLines::return_to(Place place) {
  stream_.clear();
  stream_.seekg(place.offset);
  next_place_ = place;
}

void WordLines::fail(std::string_view message) const {
  throw InputError("{}:{}: {}", path_.string(), place_.lines_before + 1, message);
}

}  // namespace shoal::tsunami
