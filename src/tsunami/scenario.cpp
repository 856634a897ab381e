#include "tsunami/scenario.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/settings.hpp"
#include "tsunami/grid_reader.hpp"
#include "tsunami/placement.hpp"
#include "tsunami/utc.hpp"

namespace shoal::tsunami {
namespace {

using hyperbolic::Boundary;

constexpr std::size_t max_cells_per_side = 16384;
constexpr std::size_t max_degree = 7;
constexpr int usual_degree = 4;
constexpr std::size_t max_gauges = 1000;
constexpr std::size_t max_levels = 32;
constexpr double max_coordinate = 14e6;  // So that even a corner stays short of the antipode.

Point read_lonlat(const Settings& table, std::string_view key) {
  const auto [longitude, latitude] = table.pair(key);
  if (std::abs(longitude) > 360 || std::abs(latitude) > 90) {
    table.fail(key, "must be [longitude, latitude] in degrees, with the latitude from -90 to 90");
  }
  return {longitude, latitude};
}

std::pair<double, double> read_range(const Settings& table, std::string_view key) {
  const auto [low, high] = table.interval(key);
  if (std::max(-low, high) > max_coordinate) {
    table.fail(key, fmt::format("must lie within {} m of 0", max_coordinate));
  }
  if (high - low < 1e-3) table.fail(key, "must span at least 0.001 m");
  return {low, high};
}

std::array<hyperbolic::Ends, 2> read_boundaries(const Settings& domain) {
  const auto kind = [](const Settings& table, std::string_view key) {
    return table.has(key) && table.choice(key, {"open", "wall"}) == "wall" ? Boundary::wall : Boundary::open;
  };
  if (!domain.has("boundary") || !domain.value("boundary").is_object()) {
    const Boundary all = kind(domain, "boundary");
    return {{{all, all}, {all, all}}};
  }
  const Settings sides = domain.table("boundary");
  sides.allow_only({"west", "east", "south", "north"});
  return {{{kind(sides, "west"), kind(sides, "east")}, {kind(sides, "south"), kind(sides, "north")}}};
}

Domain read_domain(const Settings& table) {
  table.allow_only(
      {"x", "y", "origin", "start_time", "end_time", "boundary", "gravity", "dry_depth", "coast_depth"});
  const auto [west, east] = read_range(table, "x");
  const auto [south, north] = read_range(table, "y");
  Domain domain{.box = {{west, south}, {east, north}},
                .end_time = table.positive("end_time"),
                .ends = read_boundaries(table)};
  if (table.has("origin")) domain.frame.emplace(read_lonlat(table, "origin"));
  if (table.has("start_time")) {
    domain.start_time = parse_time(table.text("start_time"));
    if (!domain.start_time) table.fail("start_time", R"(must be a time such as "2011-03-11T05:46:24Z")");
  }
  if (table.has("gravity")) domain.water.gravity = table.positive("gravity");
  if (table.has("dry_depth")) domain.water.dry_depth = table.positive("dry_depth");
  if (table.has("coast_depth")) domain.water.coast_depth = table.positive("coast_depth");
  return domain;
}

GridFile read_grid_file(const Settings& table) {
  GridFile grid{.path = table.file("file")};
  if (table.has("variable")) grid.variable = table.text("variable");
  if (table.has("coordinates")) grid.on_lonlat = table.choice("coordinates", {"lonlat", "xy"}) == "lonlat";
  return grid;
}

Source read_source(const Settings& table, const Domain& domain) {
  table.allow_only({"file", "smoothing", "variable", "coordinates", "reference", "margin"});
  Source source{.file = read_grid_file(table)};
  source.is_grid = GridReader::recognises(source.file.path);
  for (const char* key :
       source.is_grid ? std::array{"reference", "margin"} : std::array{"variable", "coordinates"}) {
    if (table.has(key)) {
      table.fail(key, source.is_grid ? "applies only to a table of subfaults" : "applies only to a grid");
    }
  }
  if (!source.is_grid && !domain.frame) {
    table.fail("file", "subfaults lie on longitude and latitude, so [domain] needs an origin");
  }
  if (table.has("reference")) {
    source.reference = table.choice("reference", {"top", "centroid", "bottom", "sift"});
  }
  if (table.has("margin")) {
    source.margin = table.number("margin");
    if (source.margin < 1 || source.margin > max_coordinate) {
      table.fail("margin", fmt::format("must be from 1 to {} m", max_coordinate));
    }
  }
  if (table.has("smoothing")) source.smoothing = table.number("smoothing");
  if (const double most = std::max(domain.box.width(), domain.box.height());
      source.smoothing < 0 || source.smoothing > most) {
    table.fail("smoothing", fmt::format("must be from 0 to the domain's size, {} m", most));
  }
  return source;
}

Gauge read_gauge(const Settings& table, const Domain& domain) {
  table.allow_only({"name", "xy", "lonlat", "observed", "ignore_before"});
  // Buoys are known by their numbers, which people write without quotes.
  const Json name = table.value("name");
  Gauge gauge{.name = name.is_number() ? name.dump() : table.text("name"), .where = table.where()};
  if (table.has("xy") == table.has("lonlat")) table.fail({}, "a gauge needs either xy or lonlat");
  if (table.has("xy")) {
    const auto [x, y] = table.pair("xy");
    gauge.xy = {x, y};
  } else {
    if (!domain.frame) table.fail("lonlat", "[domain] needs an origin for this");
    gauge.xy = domain.frame->to_xy(read_lonlat(table, "lonlat"));
  }
  if (!domain.box.contains(gauge.xy)) {
    table.fail({}, fmt::format("gauge \"{}\" is outside the domain: it is at {}, and the domain is {}",
                               gauge.name, describe_place(gauge.xy, domain), describe_extent(domain)));
  }
  if (table.has("observed")) gauge.observed = table.file("observed");
  if (table.has("ignore_before")) {
    gauge.ignore_before = table.number("ignore_before");
    if (!gauge.observed) table.fail("ignore_before", "applies only to an observed record");
    if (gauge.ignore_before < 0 || gauge.ignore_before >= domain.end_time) {
      table.fail("ignore_before", "must lie from 0 to end_time");
    }
  }
  return gauge;
}

std::array<int, 2> read_cells(const Settings& table) {
  if (!table.value("cells").is_array()) {
    const int side = static_cast<int>(table.count("cells", 2, max_cells_per_side));
    return {side, side};
  }
  const auto [nx, ny] = table.pair("cells");
  for (const double side : {nx, ny}) {
    if (side != std::floor(side) || side < 2 || side > max_cells_per_side) {
      table.fail("cells", fmt::format("must be whole numbers from 2 to {}", max_cells_per_side));
    }
  }
  return {static_cast<int>(nx), static_cast<int>(ny)};
}

Level read_level(const Settings& table) {
  table.allow_only({"scheme", "cells", "precision", "degree"});
  Level level{.cells = read_cells(table)};
  if (table.has("scheme") && table.choice("scheme", {"fv", "ader-dg"}) == "ader-dg") {
    level.scheme = Scheme::ader_dg;
    level.degree =
        table.has("degree") ? static_cast<int>(table.count("degree", 1, max_degree)) : usual_degree;
  } else if (table.has("degree")) {
    table.fail("degree", R"(the scheme "fv" has no degree)");
  }
  // The limit of ADER-DG is for each rank, so the simulator checks it.
  if (level.scheme == Scheme::finite_volume &&
      static_cast<double>(level.cells[0]) * level.cells[1] > max_cells) {
    table.fail("cells", fmt::format("a level may have at most {} cells in all", max_cells));
  }
  if (table.has("precision") && table.choice("precision", {"float", "double"}) == "double") {
    level.precision = Precision::float64;
  }
  return level;
}

std::vector<Settings> some_tables(const Settings& root, std::string_view key, std::size_t most) {
  std::vector<Settings> tables = root.tables(key);
  if (tables.empty() || tables.size() > most) {
    root.fail({}, fmt::format("needs from 1 to {} [[{}]] tables, not {}", most, key, tables.size()));
  }
  return tables;
}

}  // namespace

Scenario Scenario::load(const std::filesystem::path& file) {
  const Settings root = Settings::load(file);
  root.allow_only({"domain", "bathymetry", "source", "gauge", "level"});
  Scenario scenario{.domain = read_domain(root.table("domain"))};
  root.table("bathymetry").allow_only({"file", "variable", "coordinates"});
  scenario.bathymetry = read_grid_file(root.table("bathymetry"));
  scenario.source = read_source(root.table("source"), scenario.domain);
  for (const Settings& table : some_tables(root, "gauge", max_gauges)) {
    Gauge gauge = read_gauge(table, scenario.domain);
    if (std::ranges::count(scenario.gauges, gauge.name, &Gauge::name) > 0) {
      table.fail("name", fmt::format("two gauges are named \"{}\"", gauge.name));
    }
    scenario.gauges.push_back(std::move(gauge));
  }
  for (const Settings& table : some_tables(root, "level", max_levels)) {
    scenario.levels.push_back(read_level(table));
  }
  return scenario;
}

std::size_t Scenario::level(std::optional<std::int64_t> number) const {
  const std::int64_t last = std::ssize(levels) - 1;
  if (number && (*number < 0 || *number > last)) {
    throw InputError("there is no level {}; the scenario has levels 0 to {}", *number, last);
  }
  return number.value_or(last);
}

}  // namespace shoal::tsunami
