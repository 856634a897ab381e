#include <rapidcheck.h>

#include <cmath>
#include <numeric>

#include "support/fixtures.hpp"
#include "tsunami/okada_sum.hpp"
#include "tsunami/relief.hpp"
#include "tsunami/subfaults.hpp"

namespace shoal::tsunami {
namespace {

using testing::refuses_with;

/// The fault of Okada's table 2, whose x axis runs along the strike from the bottom edge's start.
Okada check_fault(double dip, double rake) {
  return Okada({.bottom_centre = {1.5, 0},
                .bottom_depth = 4,
                .length = 3,
                .width = 2,
                .strike = 90 * degree,
                .dip = dip * degree,
                .rake = rake * degree,
                .slip = 1});
}

/// The uplift and its derivatives in x and y, each to the four digits published.
void expect_published(const Okada& fault, Point p, std::array<double, 3> published) {
  const double h = 1e-4;
  const std::array computed{fault.uplift(p),
                            (fault.uplift({p.x + h, p.y}) - fault.uplift({p.x - h, p.y})) / (2 * h),
                            (fault.uplift({p.x, p.y + h}) - fault.uplift({p.x, p.y - h})) / (2 * h)};
  for (int k = 0; k < 3; ++k) {
    const double last_digit =
        published[k] == 0 ? 1e-9 : std::pow(10, std::floor(std::log10(std::abs(published[k]))) - 3);
    EXPECT_NEAR(computed[k], published[k], last_digit / 2) << "value " << k;
  }
}

TEST(Okada, MatchesTable2OfThe1985Paper) {
  expect_published(check_fault(70, 0), {2, 3}, {-2.747e-3, -5.175e-3, 2.945e-4});
  expect_published(check_fault(70, 90), {2, 3}, {-3.564e-2, 4.088e-3, 2.626e-3});
  expect_published(check_fault(90, 0), {0, 0}, {0, 0, 2.289e-2});
  expect_published(check_fault(90, 90), {0, 0}, {0, 0, -7.166e-2});
}

TEST(Okada, IsFiniteOnTheEdgesOfAFaultThatBreaksTheSurface) {
  EXPECT_TRUE(rc::check([] {
    const double dip = *rc::gen::element(10, 45, 90) * degree;
    const Okada fault({{0, 0}, 2 * std::sin(dip), 4, 2, 0, dip, *rc::gen::element(0, 45, 90) * degree, 1});
    const Point p{*rc::gen::element(0.0, -2 * std::cos(dip), 1.0),
                  *rc::gen::element(-3.0, -2.0, 0.0, 2.0, 3.0)};
    RC_ASSERT(std::abs(fault.uplift(p)) < 10);
  }));
}

TEST(Okada, SumOfManySubfaultsIsThatOfItsTerms) {
  std::vector<Subfault> subfaults;
  for (int along = 0; along < 5; ++along) {
    for (int down = 1; down <= 3; ++down) {  // The first of each breaks the surface.
      const double dip = (along == 4 ? 90 : 20) * degree;
      subfaults.push_back({{9.0 * along + 6 * down * std::cos(dip), 14.0 * along},
                           6 * down * std::sin(dip),
                           16,
                           6,
                           0.5,
                           dip,
                           (40 + 25 * down) * degree,
                           1.0 + along % 3});
    }
  }
  const std::vector<Okada> terms(subfaults.begin(), subfaults.end());
  const Ticks x{-40, 0.83, 171}, y{-50, 0.83, 203};
  const Raster sum = summed_uplift(subfaults, x, y, 2);
  double largest = 0, error = 0;
  for (int j = 0; j < y.count; ++j) {
    for (int i = j % 2; i < x.count; i += 2) {
      double exact = 0;
      for (const Okada& term : terms) exact += term.uplift({x[i], y[j]});
      largest = std::max(largest, std::abs(exact));
      error = std::max(error, std::abs(sum(i, j) - exact));
    }
  }
  EXPECT_GT(largest, 0.5);
  EXPECT_LT(error, 1e-6 * largest);
  EXPECT_EQ(sum.values, summed_uplift(subfaults, x, y, 1).values);
}

class Subfaults : public ::testing::Test {
 protected:
  std::vector<Subfault> read(const std::string& text, const std::optional<std::string>& reference = "top") {
    return read_subfaults(folder.write("faults.csv", text), frame, reference);
  }

  testing::TemporaryFolder folder;
  Frame frame{{142.372, 38.297}};
  std::string header = "lon,lat,depth_km,strike,dip,rake,slip_m,length_km,width_km\n";
};

TEST_F(Subfaults, ReferenceSaysWhichPointIsGiven) {
  const double run = 20e3 * std::cos(30 * degree);  // The fault strikes north and dips east.
  for (const auto& [reference, east, depth] :
       {std::tuple{"top", run, 25e3}, {"centroid", run / 2, 20e3}, {"bottom", 0, 15e3}, {"sift", 0, 25e3}}) {
    const Subfault fault = read(header + "142.372,38.297,15,0,30,90,2,40,20", reference).at(0);
    EXPECT_NEAR(fault.bottom_centre.x, east, 1e-3) << reference;
    EXPECT_NEAR(fault.bottom_centre.y, 0, 1e-3) << reference;
    EXPECT_NEAR(fault.bottom_depth, depth, 1e-3) << reference;
  }
}

TEST_F(Subfaults, UnitsComeFromTheHeader) {
  const Subfault fault =
      read(
          "Latitude;Longitude;Depth (m);Strike (deg);Dip;Rake;Slip [cm];Length km;Width km\n"
          "38,3;142,4;1500;0;90;90;250;40;2,5")
          .at(0);
  EXPECT_DOUBLE_EQ(fault.slip, 2.5);
  EXPECT_DOUBLE_EQ(fault.bottom_depth, 4000);
}

TEST_F(Subfaults, DoubtfulTablesAreRefused) {
  const std::string row = "142,38,5,0,30,90,2,40,20\n";
  EXPECT_THAT([&] { read(header + row, std::nullopt); }, refuses_with("which point of a subfault"));
  EXPECT_THAT([&] { read(header + row, "bottom"); },
              refuses_with(":2: depth_km: the subfault reaches above"));
  EXPECT_THAT([&] { read("reference," + header + "top," + row); }, refuses_with("both a column"));
  EXPECT_THAT([&] { read(header); }, refuses_with("subfaults, not 0"));
  EXPECT_THAT([&] { read(header + "38,142,5,0,30,90,2,40,20"); },
              refuses_with(":2: lat: must be from -90 to 90"));
  EXPECT_THAT([&] { read("lon,lat,depth,strike,dip,rake,slip,length,width\n" + row); },
              refuses_with("depth_km or depth_m"));
}

const std::string two_segments = R"(#Total number of fault_segments=     2
#Fault_segment=   1 nx(Along-strike)=  2 Dx= 25.00 km ny(downdip)=  1 Dy= 20.00 km
#Lon.    Lat.    Depth
  142.0 38.0 10.0
#Lat.  Lon.  depth  slip(cm)  rake  strike  dip  rupture_initial_time(s)
  38.297  142.372  15.0  250.0  80.0  0.0  30.0  0.33E+12
  38.5    142.372  15.0  100.0  90.0  0.0  30.0  0.33E+12
#Fault_segment =   2 nx(Along-strike)=  1 Dx=  8.00km ny(downdip)=  1 Dy= 6.50km
#Boundary of Fault_segment     2
  142.0 38.0 10.0
#Lat. Lon. depth slip rake strike dip
  39.0  143.0  30.0  50.0  90.0  0.0  90.0
)";

TEST_F(Subfaults, UcsbSegmentsGiveTheirOwnSizesAndCentroids) {
  const std::vector<Subfault> faults = read(two_segments, std::nullopt);
  ASSERT_EQ(faults.size(), 3);
  EXPECT_DOUBLE_EQ(faults[0].slip, 2.5);
  EXPECT_DOUBLE_EQ(faults[0].rake, 80 * degree);
  EXPECT_DOUBLE_EQ(faults[0].length, 25e3);
  EXPECT_NEAR(faults[0].bottom_depth, 20e3, 1e-6);
  EXPECT_NEAR(faults[0].bottom_centre.x, 10e3 * std::cos(30 * degree), 1e-3);
  EXPECT_DOUBLE_EQ(faults[2].length, 8e3);
  EXPECT_DOUBLE_EQ(faults[2].width, 6.5e3);
  EXPECT_NEAR(read(two_segments, "top")[0].bottom_depth, 25e3, 1e-6);
}

TEST_F(Subfaults, DamagedUcsbFilesAreRefused) {
  const auto edited = [&](const std::string& old, const std::string& text) {
    return [&, file = std::string(two_segments).replace(two_segments.find(old), old.size(), text)] {
      read(file);
    };
  };
  EXPECT_THAT(edited("  38.5  ", "#"), refuses_with("segment 1 has 1 subfaults, but its header announces 2"));
  EXPECT_THAT([&] { read(two_segments.substr(0, two_segments.find("#Fault_segment ="))); },
              refuses_with("1 segments, but announces 2"));
  EXPECT_THAT(edited("#Lat.  Lon.", "#Lon.  Lat."), refuses_with(":5: expected the columns"));
  EXPECT_THAT(edited("slip(cm)", "slip(m)"), refuses_with(":5: expected the columns"));
  EXPECT_THAT(edited("38.297", "138.297"), refuses_with(":6: lat must be from -90 to 90"));
  EXPECT_THAT(edited("250.0", "nan"), refuses_with(":6: slip"));
  EXPECT_THAT(edited("250.0", "*****"), refuses_with(":6: \"*****\" is not a number"));
}

TEST_F(Subfaults, UcsbModelGivesItsPublishedDisplacement) {
  const auto reference = testing::reference_file("tohoku");
  if (!reference) GTEST_SKIP() << "SHOAL_REFERENCE_DIR is unset";
  const std::vector<Subfault> subfaults = read_subfaults(*reference / "tohoku_ucsb.txt", frame, "top");
  const std::vector<Okada> parts(subfaults.begin(), subfaults.end());
  const Relief published =
      Relief::read({*reference / "tohoku_gebco_ucsb3_2000m_hawaii_displ.nc"}, frame, std::nullopt);
  const Raster misfit = tabulate({-245e3, 10e3, 50}, {-395e3, 10e3, 80}, 1, [&](Point p) {
    return std::accumulate(parts.begin(), parts.end(), -published.at(p),
                           [&](double sum, const Okada& part) { return sum + part.uplift(p); });
  });
  const double rms = std::sqrt(
      std::inner_product(misfit.values.begin(), misfit.values.end(), misfit.values.begin(), 0.0) / 4000);
  RecordProperty("rms", ::testing::PrintToString(rms));
  EXPECT_EQ(parts.size(), 190);
  EXPECT_LT(rms, 0.06);  // The uplift reaches 16 m.
}

TEST(Frame, KeepsDistancesAndBearingsFromTheOrigin) {
  const Point north = Frame({142, 38}).to_xy(Point{142, 48});
  EXPECT_NEAR(north.x, 0, 1e-6);
  EXPECT_NEAR(north.y, 10 * degree * earth_radius, 1e-6);
  // Snyder's example (Map Projections: A Working Manual, 1987), on a sphere of radius 3.
  const Point far = Frame({-100, 40}).to_xy(Point{100, -20});
  EXPECT_NEAR(far.x * 3 / earth_radius, -5.8311398, 1e-6);
  EXPECT_NEAR(far.y * 3 / earth_radius, 5.5444634, 1e-6);
}

TEST(Frame, ProjectsBackAndForth) {
  EXPECT_TRUE(rc::check([] {
    const auto number = [](int most) { return 1.0 * *rc::gen::resize(100, rc::gen::inRange(-most, most)); };
    const Frame frame({number(360), number(90)});
    const Point xy{number(9'000'000), number(9'000'000)};
    const Point again = frame.to_xy(frame.to_lonlat(xy));
    RC_ASSERT(std::hypot(again.x - xy.x, again.y - xy.y) < 1e-3);
  }));
}

/// The volume under a raster, and the mean and the variance of x that it weights.
std::array<double, 3> moments(const Raster& raster) {
  std::array<double, 3> sums{};
  for (int j = 0; j < raster.y.count; ++j) {
    for (int i = 0; i < raster.x.count; ++i) {
      for (int k = 0; k < 3; ++k) {
        sums[k] += raster(i, j) * std::pow(raster.x[i], k) * raster.x.step * raster.y.step;
      }
    }
  }
  return {sums[0], sums[1] / sums[0], sums[2] / sums[0] - std::pow(sums[1] / sums[0], 2)};
}

Raster spike() {
  Raster raster({0, 2, 4}, {0, 3, 5});
  raster(3, 1) = 1;
  return raster;
}

TEST(Raster, SmoothingKeepsTheVolumeAndSpreadsItByTheDeviation) {
  for (const double deviation : {3.0, 7.5, 400.0}) {
    const auto [volume, mean, variance] = moments(smoothed(spike(), deviation));
    EXPECT_NEAR(volume, 6, 1e-3);
    EXPECT_NEAR(mean, 6, 1e-3 * deviation);
    EXPECT_NEAR(std::sqrt(variance) / deviation, 1, 1e-3);
  }
}

TEST(Raster, CellMeansKeepTheVolumeWhereverTheCellsFall) {
  EXPECT_TRUE(rc::check([] {
    const Ticks cells = Ticks::centres(-*rc::gen::inRange(10, 50), 30, *rc::gen::inRange(2, 200));
    RC_ASSERT(std::abs(moments(cell_means(spike(), cells, cells))[0] - 6) < 1e-10);
  }));
}

}  // namespace
}  // namespace shoal::tsunami
