#include "tsunami/ucsb.hpp"

#include <algorithm>
#include <optional>

#include "core/error.hpp"
#include "core/table.hpp"
#include "core/text.hpp"

namespace shoal::tsunami {
namespace {

constexpr int max_title_lines = 100;
constexpr std::array<std::string_view, 7> columns{"lat", "lon", "depth", "slip", "rake", "strike", "dip"};

/// The number after the first equals sign that follows a key, as in "Dx= 25.00km".
std::optional<double> value_after(std::string_view line, std::string_view key) {
  const std::size_t begin = line.find_first_not_of("= \t", line.find('=', line.find(key)));
  if (begin == std::string_view::npos) return std::nullopt;
  return parse_number(line.substr(begin, line.find_first_not_of("0123456789.", begin) - begin));
}

struct Segment {
  double length, width;
  double announced;
  double found = 0;
  bool has_columns = false;
};

/// From "#Fault_segment= 1 nx(Along-strike)= 19 Dx= 25.00 km ny(downdip)= 10 Dy= 20.00 km".
std::optional<Segment> parse_segment(std::string_view text) {
  const std::string line = lower_case(text);
  if (line.find("fault_segment") == std::string::npos) return std::nullopt;
  const auto nx = value_after(line, "nx"), ny = value_after(line, "ny");
  const auto dx = value_after(line, "dx"), dy = value_after(line, "dy");
  if (!nx || !ny || !dx || !dy) return std::nullopt;
  return Segment{.length = *dx * 1e3, .width = *dy * 1e3, .announced = *nx * *ny};
}

/// The columns have fixed places and units, so a header that says otherwise is refused.
bool names_columns(WordLines& lines) {
  const auto& words = lines.words();
  const std::string first = Table::plain_name(words[0]);
  if (words.size() < columns.size() || (first != "lat" && first != "lon")) return false;
  const auto is_named = [](std::string_view word, std::string_view name) {
    const std::string plain = Table::plain_name(word);
    return plain == name || plain == fmt::format("{}_{}", name,
                                                 name == "slip"    ? "cm"
                                                 : name == "depth" ? "km"
                                                                   : "deg");
  };
  if (!std::equal(words.begin(), words.begin() + columns.size(), columns.begin(), is_named)) {
    lines.fail(
        "expected the columns Lat., Lon., depth in km, slip in cm, rake, strike and dip, in this order");
  }
  return true;
}

}  // namespace

bool has_ucsb_layout(const std::filesystem::path& file) {
  WordLines lines(file);
  for (int count = 0; count < max_title_lines && lines.next(); ++count) {
    if (parse_segment(lines.text())) return true;
  }
  return false;
}

void read_ucsb(const std::filesystem::path& file,
               const std::function<void(const ListedSubfault&, const WordLines&)>& take) {
  WordLines lines(file, "#");
  std::optional<Segment> segment;
  std::optional<double> announced_segments;
  double segments = 0;
  const auto check_complete = [&] {
    if (!segment || segment->found == segment->announced) return;
    throw InputError("{}: segment {} has {} subfaults, but its header announces {}", file.string(), segments,
                     segment->found, segment->announced);
  };
  while (lines.next()) {
    const auto& words = lines.words();
    if (const auto next = parse_segment(lines.text())) {
      check_complete();
      segment = next;
      ++segments;
    } else if (!segment) {
      if (const auto total = value_after(lower_case(lines.text()), "fault_segments"))
        announced_segments = total;
    } else if (!segment->has_columns) {
      segment->has_columns = names_columns(lines);
    } else if (lines.text().find('#') > static_cast<std::size_t>(words[0].data() - lines.text().data())) {
      if (words.size() < columns.size())
        lines.fail(fmt::format("a subfault needs {} numbers", columns.size()));
      const auto number = [&](int column) { return lines.number(words[column]); };
      take({{number(1), number(0), number(2) * 1e3, number(5), number(6), number(4), number(3) * 1e-2,
             segment->length, segment->width}},
           lines);
      ++segment->found;
    }
  }
  check_complete();
  if (announced_segments.value_or(segments) != segments) {
    throw InputError("{}: it has {} segments, but announces {}", file.string(), segments,
                     *announced_segments);
  }
}

}  // namespace shoal::tsunami
