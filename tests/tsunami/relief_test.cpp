#include "tsunami/relief.hpp"

#include <netcdf.h>

#include <cmath>
#include <functional>
#include <map>

#include "support/fixtures.hpp"

namespace shoal::tsunami {
namespace {

using testing::refuses_with;

struct AxisSpec {
  std::string name, units;
  std::vector<double> values;
};

AxisSpec axis(std::string name, std::string units, double first, double step, int count) {
  AxisSpec spec{std::move(name), std::move(units), {}};
  for (int k = 0; k < count; ++k) spec.values.push_back(first + k * step);
  return spec;
}

/// A netCDF file to be written, with z(outer, inner).
struct GridSpec {
  AxisSpec outer = axis("y", "m", 0, 1000, 6);
  AxisSpec inner = axis("x", "m", 0, 1000, 8);
  std::function<double(double, double)> z = [](double y, double x) { return x / 100 - y / 10; };
  nc_type type = NC_FLOAT;
  int format = 0;
  std::map<std::string, double> numbers;
  std::map<std::string, std::string> texts;
  std::vector<std::string> variables{"z"};
};

class ReliefFile : public ::testing::Test {
 protected:
  void write() const {
    const auto check = [](int status) { ASSERT_EQ(status, NC_NOERR) << nc_strerror(status); };
    int file = 0, id = 0;
    std::array<int, 2> dimensions{};
    check(nc_create(source.path.c_str(), spec.format, &file));
    const auto put = [&](const std::vector<double>& values) {
      check(nc_enddef(file));
      check(nc_put_var_double(file, id, values.data()));
      check(nc_redef(file));
    };
    for (int k = 0; const AxisSpec& one : {spec.outer, spec.inner}) {
      check(nc_def_dim(file, one.name.c_str(), one.values.size(), &dimensions[k]));
      check(nc_def_var(file, one.name.c_str(), NC_DOUBLE, 1, &dimensions[k++], &id));
      if (!one.units.empty()) check(nc_put_att_text(file, id, "units", one.units.size(), one.units.data()));
      put(one.values);
    }
    std::vector<double> heights;
    for (const double outer : spec.outer.values) {
      for (const double inner : spec.inner.values) heights.push_back(spec.z(outer, inner));
    }
    for (const std::string& variable : spec.variables) {
      check(nc_def_var(file, variable.c_str(), spec.type, 2, dimensions.data(), &id));
      for (const auto& [name, value] : spec.numbers) {
        check(nc_put_att_double(file, id, name.c_str(), name == "_FillValue" ? spec.type : NC_DOUBLE, 1,
                                &value));
      }
      for (const auto& [name, text] : spec.texts) {
        check(nc_put_att_text(file, id, name.c_str(), text.size(), text.data()));
      }
      put(heights);
    }
    check(nc_close(file));
  }

  double read_at(Point p) const { return Relief::read(source, frame, needed).at(p); }
  double height() const {
    write();
    return read_at({2500, 1500});
  }
  void expect_refusal(const std::string& text) const {
    EXPECT_THAT([this] { height(); }, refuses_with(text));
  }

  testing::TemporaryFolder folder;
  GridFile source{folder.path() / "grid.nc"};
  GridSpec spec;
  std::optional<Frame> frame;
  std::optional<Box> needed = Box{{1200, 1200}, {3800, 2800}};
};

TEST_F(ReliefFile, AxesMayRunEitherWayInEitherOrderAndInKilometres) {
  EXPECT_DOUBLE_EQ(height(), -125);
  spec.outer = axis("y", "m", 5000, -1000, 6);
  EXPECT_DOUBLE_EQ(height(), -125);
  spec = {.outer = axis("X", "km", 7, -1, 8),
          .inner = axis("Y", "km", 0, 1, 6),
          .z = [](double x, double y) { return 10 * x - 100 * y; },
          .format = NC_NETCDF4};
  EXPECT_DOUBLE_EQ(height(), -125);
}

TEST_F(ReliefFile, PackedDepthsAreUnpacked) {
  spec.type = NC_SHORT;
  spec.numbers = {{"scale_factor", 0.5}, {"add_offset", 100}};
  spec.texts = {{"positive", "Down"}, {"units", "feet"}};
  EXPECT_NEAR(height(), -37.5 * 0.3048, 1e-12);
}

TEST_F(ReliefFile, HolesAreRefusedOnlyWhereTheyMatter) {
  const auto hole = [](double at, double value) {
    return [=](double, double x) { return x == at ? value : -5; };
  };
  for (const char* attribute : {"_FillValue", "missing_value"}) {
    spec.numbers = {{attribute, -9999}};
    spec.z = hole(6000, -9999);
    EXPECT_EQ(height(), -5);
    spec.z = hole(3000, -9999);
    expect_refusal("the value at (3000, 1000) is missing");
  }
  spec.numbers = {{"valid_min", -9000}};
  expect_refusal("is missing");
  spec = {.z = hole(3000, NAN)};
  expect_refusal("is missing");
  spec = {.z = hole(3000, -32768), .type = NC_SHORT};
  expect_refusal("is -32768 m");
  spec = {.z = hole(3000, -9999)};
  expect_refusal("is -9999 m, which looks like a fill value");
  spec = {.z = [](double, double x) { return x == 3000 ? -9999 : -9001; }};
  EXPECT_EQ(height(), -9500);
}

TEST_F(ReliefFile, LongitudesMatchAcrossTheDateLineAndTheSeam) {
  needed = Box{{-500e3, -500e3}, {500e3, 500e3}};
  const auto wave = [](double lat, double lon) { return 1000 * std::sin(lon * degree) + lat; };
  for (const auto& [origin, first, step, count] : {std::tuple{179.0, -180.0, 1.0, 361},
                                                   {-179, 170, 1, 30},
                                                   {1, 0.5, 1, 360},
                                                   {358, -20, 1, 40},
                                                   {181, 179.5, -1, 360}}) {
    frame.emplace(Point{origin, 10});
    spec = {.outer = axis("lat", "degrees_north", 20, -1, 21),
            .inner = axis("lon", "", first, step, count),
            .z = wave};
    write();
    for (const Point p : {Point{-400e3, 100e3}, Point{400e3, -300e3}}) {
      const Point lonlat = frame->to_lonlat(p);
      EXPECT_NEAR(read_at(p), wave(lonlat.y, lonlat.x), 0.01) << origin;
    }
  }
}

TEST_F(ReliefFile, LongitudesMayJumpInsideTheFile) {
  frame.emplace(Point{-179, 10});
  needed = Box{{-400e3, -400e3}, {400e3, 400e3}};
  spec = {.outer = axis("lat", "", 0, 1, 21),
          .inner = axis("lon", "", 170, 1, 21),
          .z = [](double, double lon) { return lon < 0 ? lon + 360 : lon; }};
  for (double& lon : spec.inner.values) lon -= lon > 180 ? 360 : 0;
  write();
  EXPECT_NEAR(read_at(frame->to_xy(Point{-177.5, 11})), 182.5, 1e-9);
  EXPECT_NEAR(read_at(frame->to_xy(Point{178.5, 9})), 178.5, 1e-9);
}

TEST_F(ReliefFile, DisplacementOnLonLatIsProjectedAndZeroOutside) {
  frame.emplace(Point{142, 38});
  spec = {.outer = axis("lat", "", 30, 0.5, 21),
          .inner = axis("lon", "", 140, 0.5, 21),
          .z = [](double lat, double lon) { return lon - lat; }};
  write();
  const Raster raster = Relief::read(source, frame, std::nullopt).on_frame(1);
  EXPECT_NEAR(raster.at(frame->to_xy(Point{145, 35})), 110, 1e-3);
  EXPECT_EQ(raster(raster.x.count - 1, raster.y.count - 1), 0);
}

TEST_F(ReliefFile, WhatCouldBeMisreadIsRefused) {
  spec.inner.values[3] += 200;
  expect_refusal("x is not evenly spaced");
  spec = {.inner = axis("columns", "m", 0, 1000, 8)};
  expect_refusal("cannot tell which way the axis columns runs");
  spec = {.inner = axis("x", "m", 2000, 1000, 8)};
  expect_refusal("does not cover the domain");
  spec = {.outer = axis("lat", "", 0, 1, 6), .inner = axis("lon", "", 0, 1, 6)};
  expect_refusal("needs an origin");
  spec = {.texts = {{"units", "fathoms"}}};
  expect_refusal("z is in \"fathoms\"");
  spec = {.type = NC_SHORT, .texts = {{"_Unsigned", "true"}}};
  expect_refusal("_Unsigned");
}

TEST_F(ReliefFile, TheScenarioSettlesWhatTheFileLeavesOpen) {
  spec = {.outer = axis("y", "", 0, 1, 6), .inner = axis("x", "", 0, 1, 8), .variables = {"z", "error"}};
  needed.reset();
  expect_refusal(R"(variable = "z" or "error")");
  source.variable = "z";
  expect_refusal("could be degrees or metres");
  source.on_lonlat = false;
  EXPECT_NEAR(height(), -0.43, 1e-6);
}

TEST_F(ReliefFile, BrokenFilesAreRefused) {
  spec.inner = axis("x", "m", 0, 10, 800);
  write();
  std::filesystem::resize_file(source.path, std::filesystem::file_size(source.path) - 1000);
  EXPECT_THAT([this] { read_at({}); }, refuses_with("cut short"));
  folder.write("grid.nc", "<html>Not found</html>");
  EXPECT_THAT([this] { read_at({}); }, refuses_with("neither netCDF nor"));
}

TEST(Relief, ReadsGebcoAsGmtCutsIt) {
  const auto file = testing::reference_file("tohoku/gebco2023-140E147E36N38N.nc");
  if (!file) GTEST_SKIP() << "SHOAL_REFERENCE_DIR is unset";
  const Frame frame({144, 37});
  const Box box{{-200e3, -50e3}, {200e3, 50e3}};
  const Relief gebco = Relief::read({*file}, frame, box);
  const Relief etopo = Relief::read({SHOAL_SOURCE_DIR "/examples/tohoku/etopo5-japan.nc"}, frame, box);
  for (const Point p : {Point{-190e3, 40e3}, Point{150e3, -20e3}}) EXPECT_NEAR(gebco.at(p), etopo.at(p), 300);
}

}  // namespace
}  // namespace shoal::tsunami
