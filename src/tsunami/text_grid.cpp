#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <ranges>
#include <sstream>

#include "core/table.hpp"
#include "core/text.hpp"
#include "tsunami/grid_reader.hpp"
#include "tsunami/ucsb.hpp"
#include "tsunami/word_lines.hpp"

namespace shoal::tsunami {
namespace {

constexpr int max_title_lines = 100;
constexpr double max_frames = 1e5;

enum class Key { columns, rows, frames, west, south, dx, dy, no_data, ignored };

struct Spelling {
  std::string_view word;
  Key key;
};

constexpr auto spellings = std::to_array<Spelling>({
    {"ncols", Key::columns},
    {"mx", Key::columns},
    {"nrows", Key::rows},
    {"my", Key::rows},
    {"mt", Key::frames},
    {"xllcorner", Key::west},
    {"xllcenter", Key::west},
    {"xlower", Key::west},
    {"xll", Key::west},
    {"yllcorner", Key::south},
    {"yllcenter", Key::south},
    {"ylower", Key::south},
    {"yll", Key::south},
    {"cellsize", Key::dx},
    {"dx", Key::dx},
    {"dy", Key::dy},
    {"nodata_value", Key::no_data},
    {"nodataval", Key::no_data},
    {"nodata", Key::no_data},
    {"no_data_value", Key::no_data},
    {"t0", Key::ignored},
    {"dt", Key::ignored},
});

/// A line of a header: a key, with its numbers before or after it.
struct Entry {
  Key key;
  std::string word;
  std::vector<double> numbers;
};

std::optional<Entry> parse_entry(WordLines& lines) {
  std::optional<Entry> entry;
  std::vector<double> numbers;
  for (const std::string_view word : lines.words()) {
    if (const auto number = parse_number(word)) {
      numbers.push_back(*number);
      continue;
    }
    if (entry) break;
    const std::string name = lower_case(word.substr(0, word.find(',')));
    const auto* const known = std::ranges::find(spellings, name, &Spelling::word);
    if (known == spellings.end()) return std::nullopt;
    entry = Entry{known->key, name, {}};
  }
  if (!entry || numbers.empty()) return std::nullopt;
  entry->numbers = std::move(numbers);
  return entry;
}

/// ESRI's ASCII raster, GeoClaw's topography of types 2 and 3, and its moving sea floor of type 3: a header,
/// then heights from the north-west. Of a moving floor, the last frame counts.
class HeadedGrid : public GridReader {
 public:
  explicit HeadedGrid(const std::filesystem::path& path) : GridReader(path), lines_(path) {
    read_header();
    start_ = lines_.place();
    row_per_line_ = std::ssize(lines_.words()) == x.ticks.count;
    // Only their number can show that values which flow across lines fit the header.
    if (!row_per_line_) check_count();
    rewind();
  }

  std::vector<double> read(Nodes columns, Nodes rows) override {
    std::vector<double> block;
    block.reserve(static_cast<std::size_t>(columns.count) * rows.count);
    for (int row = rows.first; row < rows.first + rows.count; ++row) {
      const std::int64_t first = ((frames_ - 1) * y.ticks.count + row) * x.ticks.count + columns.first;
      for (std::int64_t index = first; index < first + columns.count; ++index) {
        const double height = lines_.number(word_at(index));
        block.push_back(height == no_data_ ? NAN : height);
      }
    }
    return block;
  }

 private:
  void read_header() {
    std::map<Key, Entry> header;
    while (true) {
      if (!lines_.next()) fail("no heights follow its header");
      std::optional<Entry> entry = parse_entry(lines_);
      if (!entry) break;
      if (entry->key != Key::ignored && !header.emplace(entry->key, *entry).second) {
        lines_.fail(fmt::format("{} repeats an earlier line of the header", entry->word));
      }
    }
    for (const std::string_view word : lines_.words()) {
      if (!parse_number(word))
        lines_.fail(fmt::format("\"{}\" is no known key or number", word.substr(0, 40)));
    }
    const auto required = [&](Key key) -> const Entry& {
      if (header.contains(key)) return header.at(key);
      fail(fmt::format("its header lacks {}", std::ranges::find(spellings, key, &Spelling::key)->word));
    };
    const std::vector<double>& steps = required(Key::dx).numbers;
    x = {.ticks = ticks_of(required(Key::columns), required(Key::west), steps.front())};
    y = {.ticks = ticks_of(required(Key::rows), required(Key::south),
                           header.contains(Key::dy) ? header.at(Key::dy).numbers.front() : steps.back()),
         .falling = true};
    if (header.contains(Key::no_data)) no_data_ = header.at(Key::no_data).numbers.front();
    const double frames = header.contains(Key::frames) ? header.at(Key::frames).numbers.front() : 1;
    if (!(frames >= 1 && frames <= max_frames)) fail(fmt::format("mt must be from 1 to {}", max_frames));
    frames_ = static_cast<std::int64_t>(frames);
  }

  Ticks ticks_of(const Entry& count, const Entry& edge, double step) const {
    check_length(count.word, count.numbers.front());
    if (!(step > 0 && std::isfinite(step + edge.numbers.front()))) {
      fail("its header needs a finite corner and a cell size above 0");
    }
    return {edge.numbers.front() + (edge.word.ends_with("corner") ? step / 2 : 0), step,
            static_cast<int>(count.numbers.front())};
  }

  void check_count() {
    std::int64_t count = std::ssize(lines_.words());
    while (lines_.next()) count += std::ssize(lines_.words());
    const std::int64_t expected = frames_ * x.ticks.count * y.ticks.count;
    if (count != expected)
      fail(fmt::format("it holds {} heights, but its header announces {}", count, expected));
  }

  void rewind() {
    lines_.return_to(start_);
    line_begin_ = line_end_ = 0;
  }

  /// Lines that are whole rows are skipped unparsed, and none after the last one needed is read.
  std::string_view word_at(std::int64_t index) {
    if (index < line_begin_) rewind();
    while (index >= line_end_) {
      if (!lines_.next()) fail("the file is cut short");
      line_begin_ = line_end_;
      line_end_ += row_per_line_ ? x.ticks.count : std::ssize(lines_.words());
    }
    const auto& words = lines_.words();
    if (std::ssize(words) != line_end_ - line_begin_) {
      lines_.fail(fmt::format("this row has {} heights, not {}", words.size(), x.ticks.count));
    }
    return words[index - line_begin_];
  }

  WordLines lines_;
  WordLines::Place start_;
  std::int64_t frames_ = 1;
  double no_data_ = NAN;
  bool row_per_line_ = false;
  std::int64_t line_begin_ = 0, line_end_ = 0;  ///< The current line holds these heights of the file.
};

/// Where the points of a file start, and how they are written.
struct PointLayout {
  std::string_view separators;
  WordLines::Place start;
  std::size_t width = 0;
  std::vector<std::string> names = {};  ///< The plain words of the lines above.
};

bool is_point(const std::vector<std::string_view>& words) {
  return (words.size() == 3 || words.size() == 4) &&
         std::ranges::all_of(words, [](std::string_view word) { return parse_number(word).has_value(); });
}

std::optional<PointLayout> point_layout(const std::filesystem::path& path) {
  // Commas are decimal marks if something else parts the numbers.
  for (const std::string_view separators : {";\"", ",;\""}) {
    WordLines lines(path, separators);
    std::string titles;
    for (int count = 0; count < max_title_lines && lines.next(); ++count) {
      const auto& words = lines.words();
      if (!parse_number(words.front())) {
        (titles += lines.text().substr(0, 1000)) += ' ';
        continue;
      }
      const auto is_listed = [](std::string_view word) { return word.ends_with(','); };
      if (!is_point(words) || std::ranges::any_of(words, is_listed)) break;
      PointLayout layout{separators, lines.place(), words.size()};
      // Files of subfaults have titles too, and may have a few numbers among them.
      if (!titles.empty() && (!lines.next() || !is_point(lines.words()) || has_ucsb_layout(path))) break;
      std::istringstream names(Table::plain_name(titles));
      for (std::string name; std::getline(names, name, '_');) layout.names.push_back(name);
      return layout;
    }
  }
  return std::nullopt;
}

/// GeoClaw's type 1: "x y z" for each node, by rows or by columns, or "t x y z" for each frame of a moving
/// floor.
class PointGrid : public GridReader {
 public:
  PointGrid(const std::filesystem::path& path, const PointLayout& layout)
      : GridReader(path), lines_(path, layout.separators), width_(layout.width) {
    const bool is_y_first = names_y_first(layout.names);
    lines_.return_to(layout.start);
    std::vector<double> xs, ys;
    std::size_t points = 0;
    for (double time = NAN; lines_.next(); ++points) {
      const auto& words = lines_.words();
      if (words.size() != width_) lines_.fail(fmt::format("expected {} numbers", width_));
      if (const double now = width_ == 4 ? lines_.number(words[0]) : 0; now != time) {
        if (now < time) lines_.fail("time runs backwards");
        time = now;
        start_ = lines_.place();
        xs.clear();
        ys.clear();
        points = 0;
      }
      const double first = lines_.number(words[width_ - 3]), second = lines_.number(words[width_ - 2]);
      add_point(is_y_first ? Point{second, first} : Point{first, second}, points, xs, ys);
    }
    if (points != xs.size() * ys.size()) fail("the file is cut short");
    if (by_columns_) std::swap(xs, ys);
    x = axis_through("x", std::move(xs));
    y = axis_through("y", std::move(ys));
    lines_.return_to(start_);
  }

  std::vector<double> read(Nodes columns, Nodes rows) override {
    std::vector<double> block(static_cast<std::size_t>(columns.count) * rows.count);
    const auto [fast, slow] = by_columns_ ? std::pair(rows, columns) : std::pair(columns, rows);
    for (std::int64_t j = 0; j < slow.count; ++j) {
      for (std::int64_t i = 0; i < fast.count; ++i) {
        const std::int64_t index = (slow.first + j) * (by_columns_ ? y : x).ticks.count + fast.first + i;
        if (index < passed_) {
          lines_.return_to(start_);
          passed_ = 0;
        }
        for (; passed_ <= index; ++passed_) {
          if (!lines_.next()) fail("the file is cut short");
        }
        block[by_columns_ ? i * columns.count + j : j * columns.count + i] =
            lines_.number(lines_.words().back());
      }
    }
    return block;
  }

 private:
  /// Refuses a header that the fixed meaning of the last column would contradict.
  bool names_y_first(const std::vector<std::string>& names) const {
    const auto last_of = [&](std::initializer_list<std::string_view> words) {
      return std::ranges::find_first_of(names | std::views::reverse, words).base() - names.begin();
    };
    const auto east = last_of({"x", "lon", "long", "longitude", "easting"});
    const auto north = last_of({"y", "lat", "latitude", "northing"});
    const auto up = last_of({"z", "height", "elevation", "altitude", "depth"});
    if (east == 0 || north == 0) return false;
    if (up > 0 && (up < std::max(east, north) || names[up - 1] == "depth"))
      fail("the last column must be the height, positive upwards; if it is, name it z");
    return north < east;
  }

  /// If the file goes by columns, `xs` gathers the values of y, which change fastest, and `ys` those of x.
  void add_point(Point point, std::size_t index, std::vector<double>& xs, std::vector<double>& ys) {
    if (index == 1) by_columns_ = point.x == xs[0];
    if (index == 1 && by_columns_) std::swap(xs, ys);
    if (index > 0 && by_columns_) std::swap(point.x, point.y);
    if (index == 0) ys.push_back(point.y);
    if (index == xs.size() && point.y == ys[0]) xs.push_back(point.x);
    if (!xs.empty() && index == xs.size() * ys.size()) ys.push_back(point.y);
    if (xs.empty() || (xs.size() == 1 && index > 0) || point.x != xs[index % xs.size()] ||
        point.y != ys.back()) {
      lines_.fail("the points must fill a regular grid, row after row or column after column; sort them");
    }
  }

  WordLines lines_;
  WordLines::Place start_;
  std::size_t width_;
  bool by_columns_ = false;
  std::int64_t passed_ = 0;  ///< The lines read since start_.
};

bool starts_with_header(const std::filesystem::path& path) {
  WordLines lines(path);
  return lines.next() && parse_entry(lines);
}

}  // namespace

bool is_text_grid(const std::filesystem::path& path) {
  return starts_with_header(path) || point_layout(path);
}

std::unique_ptr<GridReader> open_text_grid(const std::filesystem::path& path) {
  if (starts_with_header(path)) return std::make_unique<HeadedGrid>(path);
  return std::make_unique<PointGrid>(path, point_layout(path).value());
}

}  // namespace shoal::tsunami
