#include "tsunami/subfaults.hpp"

#include <fmt/ranges.h>

#include <array>
#include <cmath>

#include "core/error.hpp"
#include "core/table.hpp"
#include "tsunami/okada_sum.hpp"
#include "tsunami/ucsb.hpp"

namespace shoal::tsunami {
namespace {

constexpr std::size_t max_subfaults = 10000;
constexpr std::string_view above_ground = "the subfault reaches above the ground; check the reference point";
constexpr double nodes_on_longer_side = 512;

/// A column's name, and what its numbers are multiplied by.
struct Spelling {
  std::string name;
  double scale;
};
using Spellings = std::vector<Spelling>;

Spellings angle(std::initializer_list<std::string> names) {
  Spellings all;
  for (const std::string& name : names) {
    for (const char* unit : {"", "_deg", "_degrees"}) all.push_back({name + unit, 1});
  }
  return all;
}

// Tables give these in km, m and cm alike, so the header must say which.
Spellings distance(const std::string& name) {
  return {{name + "_km", 1e3}, {name + "_m", 1}, {name + "_cm", 1e-2}};
}

using enum ListedSubfault::Quantity;

struct Rule {
  Spellings spellings;
  double least, most;  ///< In metres or degrees.
};

std::array<Rule, quantities> rules() {
  return {{{angle({"lon", "long", "longitude"}), -360, 360},
           {angle({"lat", "latitude"}), -90, 90},
           {distance("depth"), 0, 800e3},
           {angle({"strike"}), -360, 360},
           {angle({"dip"}), 0, 90},
           {angle({"rake"}), -360, 360},
           {distance("slip"), -500, 500},
           {distance("length"), 1, 3000e3},
           {distance("width"), 1, 1000e3}}};
}

struct Column {
  std::size_t index;
  double scale;
};

std::array<Column, quantities> find_columns(const Table& table, const std::array<Rule, quantities>& rule) {
  std::array<Column, quantities> columns{};
  std::vector<std::string> lacking;
  for (int k = 0; k < quantities; ++k) {
    int found = 0;
    std::vector<std::string> names;
    for (const auto& [name, scale] : rule[k].spellings) {
      if (name.find("_deg") == std::string::npos) names.push_back(name);
      const std::optional<std::size_t> index = table.column(name);
      if (!index) continue;
      columns[k] = {*index, scale};
      ++found;
    }
    if (found != 1) lacking.push_back(fmt::format("one column named {}", fmt::join(names, " or ")));
  }
  if (!lacking.empty()) table.fail_at_header(fmt::format("needs {}", fmt::join(lacking, ", and ")));
  return columns;
}

/// How far up the dip from the bottom edge, in widths, the position and the depth are taken.
struct Reference {
  double position, depth;
};

std::optional<Reference> parse_reference(std::string_view text) {
  const std::string name = Table::plain_name(text);
  if (name == "top" || name == "top_center" || name == "top_centre") return Reference{1, 1};
  if (name == "centroid") return Reference{0.5, 0.5};
  if (name == "bottom" || name == "bottom_center" || name == "bottom_centre") return Reference{0, 0};
  if (name == "sift" || name == "noaa_sift") return Reference{0, 1};
  return std::nullopt;
}

Subfault place(const std::array<double, quantities>& row, Reference reference, const Frame& frame) {
  // Away from the origin, north turns against the frame's y axis.
  const Point position = frame.to_xy(Point{row[longitude], row[latitude]});
  const Point south = frame.to_xy(Point{row[longitude], row[latitude] - 1e-4});
  const double bearing = row[strike] * degree + std::atan2(position.x - south.x, position.y - south.y);
  const double down_dip = reference.position * row[width] * std::cos(row[dip] * degree);
  return {
      .bottom_centre = {position.x + down_dip * std::cos(bearing), position.y - down_dip * std::sin(bearing)},
      .bottom_depth = row[depth] + reference.depth * row[width] * std::sin(row[dip] * degree),
      .length = row[length],
      .width = row[width],
      .strike = bearing,
      .dip = row[dip] * degree,
      .rake = row[rake] * degree,
      .slip = row[slip]};
}

/// Rounded tables put a rupture that reaches the surface a little above it. False if it is far above.
bool sink_below_ground(Subfault& subfault) {
  const double least_depth = std::max(subfault.width * std::sin(subfault.dip), 1.0);
  if (subfault.bottom_depth < 0.98 * least_depth) return false;
  subfault.bottom_depth = std::max(subfault.bottom_depth, least_depth);
  return true;
}

std::vector<Subfault> read_segments(const std::filesystem::path& file, const Frame& frame,
                                    Reference reference) {
  const auto rule = rules();
  std::vector<Subfault> subfaults;
  read_ucsb(file, [&](const ListedSubfault& listed, const WordLines& lines) {
    for (int k = 0; k < quantities; ++k) {
      const auto& [name, scale] = rule[k].spellings.front();
      if (listed.values[k] >= rule[k].least && listed.values[k] <= rule[k].most) continue;
      lines.fail(fmt::format("{} must be from {:g} to {:g}, not {:g}", name, rule[k].least / scale,
                             rule[k].most / scale, listed.values[k] / scale));
    }
    if (subfaults.size() == max_subfaults)
      lines.fail(fmt::format("the limit is {} subfaults", max_subfaults));
    if (!sink_below_ground(subfaults.emplace_back(place(listed.values, reference, frame))))
      lines.fail(above_ground);
  });
  if (subfaults.empty()) throw InputError("{} has no subfaults", file.string());
  return subfaults;
}

Box outline_of(const std::vector<Subfault>& subfaults) {
  Box rupture;
  for (const Subfault& subfault : subfaults) {
    const Box outline = Okada(subfault).outline();
    rupture.include(outline.low);
    rupture.include(outline.high);
  }
  return rupture;
}

}  // namespace

std::vector<Subfault> read_subfaults(const std::filesystem::path& file, const Frame& frame,
                                     const std::optional<std::string>& reference) {
  if (has_ucsb_layout(file)) {
    return read_segments(file, frame, parse_reference(reference.value_or("centroid")).value());
  }
  const auto rule = rules();
  std::vector<std::string> names;
  for (const Rule& quantity : rule) {
    for (const Spelling& spelling : quantity.spellings) names.push_back(spelling.name);
  }
  const Table table = Table::load(file, names);
  const std::array<Column, quantities> columns = find_columns(table, rule);
  constexpr std::string_view references = R"("top", "centroid", "bottom" or "sift")";
  const std::optional<std::size_t> reference_column = table.column("reference");
  if (reference_column && reference) {
    table.fail_at_header("reference is both a column here and a key of [source]; remove one");
  }
  if (!reference_column && !reference) {
    table.fail_at_header(
        fmt::format("say which point of a subfault its position is, either in a column or in a key of "
                    "[source], named reference: {}",
                    references));
  }
  if (table.rows() == 0 || table.rows() > max_subfaults) {
    table.fail_at_header(fmt::format("needs from 1 to {} subfaults, not {}", max_subfaults, table.rows()));
  }

  std::vector<Subfault> subfaults;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    std::array<double, quantities> values{};
    for (int k = 0; k < quantities; ++k) {
      const auto [index, scale] = columns[k];
      values[k] = table.number(row, index) * scale;
      if (values[k] < rule[k].least || values[k] > rule[k].most) {
        table.fail(row, index,
                   fmt::format("must be from {:g} to {:g}, not {}", rule[k].least / scale,
                               rule[k].most / scale, table.text(row, index)));
      }
    }
    const auto point = parse_reference(reference ? *reference : table.text(row, *reference_column));
    if (!point) table.fail(row, reference_column.value_or(0), fmt::format("must be {}", references));
    if (!sink_below_ground(subfaults.emplace_back(place(values, *point, frame)))) {
      table.fail(row, columns[depth].index, above_ground);
    }
  }
  return subfaults;
}

Box uplift_extent(const std::vector<Subfault>& subfaults, std::optional<double> margin) {
  const Box rupture = outline_of(subfaults);
  const double deepest = std::ranges::max(subfaults, {}, &Subfault::bottom_depth).bottom_depth;
  const double reach = margin.value_or(std::min(rupture.width(), rupture.height()) / 2 + 5 * deepest);
  return rupture.grown(reach, reach);
}

Raster uplift_of(const std::vector<Subfault>& subfaults, std::optional<double> margin, int threads) {
  const Box box = uplift_extent(subfaults, margin);
  const double fade_width = (outline_of(subfaults).low.x - box.low.x) / 2;
  const auto fade = [&](double inside) {
    const double t = std::clamp(inside / fade_width, 0.0, 1.0);
    return t * t * (3 - 2 * t);
  };
  const double step = std::max(box.width(), box.height()) / nodes_on_longer_side;
  Raster uplift = summed_uplift(subfaults, Ticks::covering(box.low.x, box.high.x, step),
                                Ticks::covering(box.low.y, box.high.y, step), threads);
  for (int j = 0; j < uplift.y.count; ++j) {
    for (int i = 0; i < uplift.x.count; ++i) {
      const Point p{uplift.x[i], uplift.y[j]};
      uplift(i, j) = uplift(i, j) * fade(std::min(p.x - box.low.x, box.high.x - p.x)) *
                     fade(std::min(p.y - box.low.y, box.high.y - p.y));
    }
  }
  return uplift;
}

}  // namespace shoal::tsunami
