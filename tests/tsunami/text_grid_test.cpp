#include <rapidcheck.h>

#include <cmath>

#include "support/fixtures.hpp"
#include "tsunami/relief.hpp"

namespace shoal::tsunami {
namespace {

using testing::refuses_with;

class TextGrid : public ::testing::Test {
 protected:
  Relief read(const std::string& text) const {
    return Relief::read({folder.write("grid", text)}, frame, needed);
  }
  auto reading(std::string text) const {
    return [this, text = std::move(text)] { read(text); };
  }

  testing::TemporaryFolder folder;
  std::optional<Frame> frame;
  std::optional<Box> needed;
  const std::string header =
      "ncols 3\nnrows 2\nxllcenter 1000\nyllcenter 5000\ncellsize 100\nNODATA_value -99\n";
};

TEST_F(TextGrid, EveryDialectGivesTheSameGrid) {
  const std::string rows = "1 2 3\n4 5 6\n";
  for (const std::string& text : std::vector<std::string>{
           header + rows,
           header + "1\n2\n3\n4\n5\n6",
           header + "1 2\n\n3 4 5 6\n",
           "\xEF\xBB\xBFNCOLS\t3\r\nNROWS\t2\r\nXLLCORNER\t950,0\r\nYLLCORNER\t4950\r\nCELLSIZE\t100\r\n" +
               rows,
           "ncols 3\nnrows 2\nxllcorner 950\nyllcorner 4900\ndx 100\ndy 200\n-2 -1 0\n4 5 6\n",
           "3 mx\n2 my\n1.0D+03 xlower\n5e3 ylower\n100 200 cellsize\n-99 nodata_value\n-2 -1 0\n4 5 6",
           "3 mx\n2 my\n2 mt\n1000 xlower\n5000 ylower\n0 t0\n100 dx\n100 dy\n1 dt\n0 0 0\n0 0 0\n" + rows,
           "1000 5100 1\n1100 5100 2\n1200 5100 3\n1000 5000 4\n1100 5000 5\n1200 5000 6\n",
           "1200,5000,6\n1100,5000,5\n1000,5000,4\n1200,5100,3\n1100,5100,2\n1000,5100,1\n",
           std::string("0 1000 5100 0\n0 1200 5100 0\n0 1000 5000 0\n0 1200 5000 0\n"
                       "1 1000 5100 1\n1 1200 5100 3\n1 1000 5000 4\n1 1200 5000 6\n"),
       }) {
    EXPECT_DOUBLE_EQ(read(text).at({1000, 5000}), 4) << text;
    EXPECT_DOUBLE_EQ(read(text).at({1150, 5025}), 4.75) << text;
  }
}

TEST_F(TextGrid, AnyWindowOfAnyWrappingHoldsTheRightHeights) {
  EXPECT_TRUE(rc::check([&] {
    const int columns = *rc::gen::inRange(2, 12), rows = *rc::gen::inRange(2, 12);
    const int per_line = *rc::gen::element(columns, 1, 5, 1000);
    std::string text =
        fmt::format("ncols {}\nnrows {}\nxllcenter 0\nyllcenter 0\ncellsize 1000\n", columns, rows);
    for (int k = 0; k < columns * rows; ++k) {
      text +=
          fmt::format("{}{}", k % columns + 100 * (rows - 1 - k / columns), (k + 1) % per_line ? ' ' : '\n');
    }
    const auto point = [&] {
      return Point{100.0 * *rc::gen::inRange(0, 10 * columns - 9),
                   100.0 * *rc::gen::inRange(0, 10 * rows - 9)};
    };
    const Point corner = point();
    needed = Box{corner, corner};
    needed->include(point());
    RC_ASSERT(std::abs(read(text).at(corner) - (corner.x / 1000 + corner.y / 10)) < 1e-9);
  }));
}

TEST_F(TextGrid, OnlyTheWindowIsParsed) {
  needed = Box{{1000, 2000}, {1900, 2900}};
  const std::string start = "ncols 4\nnrows 5\nxllcenter 0\nyllcenter 0\ncellsize 1000\n0 0 0 0\n";
  EXPECT_EQ(read(start + "? 7 7 ?\n? 7 7 ?\nthe rest is never read").at({1500, 2500}), 7);
  EXPECT_THAT(reading(start + "? 7 7 ?\n"), refuses_with("cut short"));
}

TEST_F(TextGrid, AGlobalGridWithoutUnitsIsReadAcrossItsSeam) {
  frame.emplace(Point{180, 0});
  needed = Box{{-2000e3, -500e3}, {2000e3, 500e3}};
  std::string text = "ncols 36\nnrows 2\nxllcorner -180\nyllcorner -10\ncellsize 10\n";
  for (int k = 0; k < 72; ++k) text += fmt::format("{}{}", (k + 18) % 36, k % 36 == 35 ? '\n' : ' ');
  EXPECT_NEAR(read(text).at(frame->to_xy(Point{170, 0})), 16.5, 1e-9);
  EXPECT_NEAR(read(text).at(frame->to_xy(Point{-170, 0})), 18.5, 1e-9);
}

TEST_F(TextGrid, WhatCouldBeMisreadIsRefused) {
  EXPECT_THAT(reading(header + "1 2 3\n4 -99 6\n"), refuses_with("(1100, 5000) is missing"));
  EXPECT_THAT(reading(header + "1 2 3\n4 5\n"), refuses_with(":8: this row has 2 heights, not 3"));
  EXPECT_THAT(reading(header + "1 2 3 4\n5 6 7 8\n"), refuses_with("8 heights, but its header announces 6"));
  EXPECT_THAT(reading(header + "1 2 3\n4 x 6\n"), refuses_with(":8: \"x\" is not a number"));
  EXPECT_THAT(reading(header + "zunits feet\n1 2 3\n4 5 6\n"), refuses_with("\"zunits\" is no known key"));
  EXPECT_THAT(reading(header + "dx 5\n1 2 3\n4 5 6\n"), refuses_with("dx repeats"));
  EXPECT_THAT(reading(header), refuses_with("no heights follow"));
  EXPECT_THAT(reading("ncols 3\nnrows 2\n1 2 3\n"), refuses_with("lacks cellsize"));
  EXPECT_THAT(reading("ncols 3e9" + header.substr(7) + "1\n"), refuses_with("ncols needs from 2 to"));
  EXPECT_THAT(reading("0 0 1\n1000 1000 1\n1000 0 1\n0 1000 1\n"), refuses_with("sort them"));
  EXPECT_THAT(reading("x y depth\n0 0 1\n1000 0 1\n"), refuses_with("positive upwards"));
  EXPECT_THAT(reading(header + "1 2 3\n4 1,250.5 6\n"), refuses_with("\"1,250.5\" is not a number"));
  EXPECT_THAT(reading("0 0 1\n1000 0 1\n0 1000 1\n"), refuses_with("cut short"));
}

TEST_F(TextGrid, Etopo1AgreesWithItsProjectedCopy) {
  const auto reference = testing::reference_file("tohoku");
  if (!reference) GTEST_SKIP() << "SHOAL_REFERENCE_DIR is unset";
  frame.emplace(Point{142.372, 38.297});
  needed = Box{{-200e3, -300e3}, {300e3, 200e3}};
  const Relief text = Relief::read({*reference / "etopo1min139E147E34N41N.asc"}, frame, needed);
  const Relief projected = Relief::read({*reference / "bathymetry-etopo1-2km.nc"}, frame, needed);
  // These are nodes of the projected grid.
  const Raster misfit = tabulate({-200e3 + 1e3, 10e3, 50}, {-300e3 + 1e3, 10e3, 50}, 1,
                                 [&](Point p) { return std::abs(text.at(p) - projected.at(p)); });
  double sum = 0;
  for (const double metres : misfit.values) sum += metres;
  EXPECT_LT(sum / 2500, 3);
}

}  // namespace
}  // namespace shoal::tsunami
