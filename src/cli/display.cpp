#include "cli/display.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "core/printable.hpp"

namespace shoal::cli {
namespace {

constexpr std::size_t widest_cell = 80;

bool starts_character(char byte) {
  return (byte & 0xc0) != 0x80;
}

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, starts_character);
}

std::string cut(std::string text) {
  if (width_of(text) <= widest_cell) return text;
  std::size_t end = 0;
  for (std::size_t width = 0; (width += starts_character(text[end]) ? 1 : 0) <= widest_cell - 3;) ++end;
  return text.erase(end) + "...";
}

/// A value among others.
std::string word(const Json& value) {
  const bool is_plain = value.is_string() && !value.string().empty() &&
                        value.string().find_first_of(" \",=") == std::string::npos;
  return printable_line(is_plain ? value.string() : value.dump(Json::NonFinite::as_words));
}

/// Of an object, it leaves out what follows the first `enough` characters.
std::string spelled(const Json& value, std::size_t enough) {
  if (value.is_string()) return printable_line(value.string());
  Row words;
  if (value.is_array()) {
    for (const Json& item : value.array()) words.push_back(word(item));
  } else if (value.is_object()) {
    for (std::size_t width = 0; const auto& [key, member] : value.object()) {
      if (width > enough) break;
      if (!member.is_null() && member != Json(""))
        width += width_of(words.emplace_back(word(key) + '=' + word(member)));
    }
  } else if (!value.is_null()) {
    return word(value);
  }
  return fmt::format("{}", fmt::join(words, " "));
}

Row lines_of(const Json& value) {
  Row lines;
  if (value.is_string()) {
    const std::string text = printable(value.string());
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      end = std::min(text.find('\n', start), text.size());
      lines.push_back(text.substr(start, end - start));
    }
  } else if (value.is_array()) {
    for (const Json& item : value.array()) lines.push_back(cell(item));
  } else if (std::string text = cell(value); !text.empty()) {
    lines.push_back(std::move(text));
  }
  return lines;
}

}  // namespace

std::string cell(const Json& value) {
  return spelled(value, SIZE_MAX);
}

std::string cell(const Json& object, std::string_view key) {
  const Json* value = object.find(key);
  return value ? cell(*value) : "";
}

std::string table_cell(const Json& object, std::string_view key) {
  const Json* value = object.find(key);
  return value ? cut(spelled(*value, widest_cell)) : "";
}

std::string states(const Json& counts) {
  Row parts;
  for (const char* state : {"finished", "failed", "cancelled", "running", "submitted", "created"}) {
    if (const auto count = counts.at(state).integer(); count > 0)
      parts.push_back(fmt::format("{} {}", count, state));
  }
  return parts.empty() ? "none" : fmt::format("{}", fmt::join(parts, ", "));
}

void print_table(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(cut(row[i])));
  }
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string text = cut(row[i]);
      line.append(text).append(widths[i] - width_of(text) + 2, ' ');
    }
    fmt::print("{}\n", line.erase(line.find_last_not_of(' ') + 1));
  }
}

void print_record(const Json& record) {
  std::vector<std::pair<std::string, std::string>> lines;
  std::size_t width = 0;
  for (const auto& [key, value] : record.object()) {
    std::string label = key;
    for (const std::string& line : key == "counts" ? Row{states(value)} : lines_of(value)) {
      width = std::max(width, label.size());
      lines.emplace_back(std::exchange(label, ""), line);
    }
  }
  for (const auto& [label, line] : lines) fmt::print("{:<{}}  {}\n", label, width, line);
}

void print_continuation(const Json& page) {
  if (page.at("next").is_null()) return;
  std::fflush(stdout);
  fmt::print(stderr, "There are more: add --after {}, or raise --limit.\n", cell(page, "next"));
}

void print_json(const Json& value) {
  // The indented form would turn NaN into null.
  const std::string exact = value.dump(Json::NonFinite::as_words);
  const bool is_finite =
      (exact.find("NaN") == exact.npos && exact.find("Infinity") == exact.npos) || exact == value.dump();
  fmt::print("{}", printable(is_finite ? value.dump_indented() : exact + '\n'));
}

void print_raw(std::FILE* stream, std::string_view text) {
  std::string shown;
  if (isatty(fileno(stream)) == 1) text = shown = printable(text);
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() || std::fflush(stream) != 0) {
    throw Error("cannot write the result: {}", std::strerror(errno));
  }
}

}  // namespace shoal::cli
