#include "core/table.hpp"

#include <rapidcheck.h>

#include "support/fixtures.hpp"

namespace shoal {
namespace {

using testing::refuses_with;

Table load(std::string_view text) {
  const testing::TemporaryFolder folder;
  return Table::load(folder.write("table.csv", text), std::vector<std::string>{"name", "depth_km"});
}

std::vector<double> depths(std::string_view text) {
  const Table table = load(text);
  std::vector<double> values;
  values.reserve(table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    values.push_back(table.number(row, table.column("depth_km").value()));
  }
  return values;
}

TEST(Table, ReadsTheSameNumbersHoweverItWasSaved) {
  for (const char* text : {
           "name,depth_km\na,1.5\nb,-2\n",
           "\xEF\xBB\xBFname,depth_km\r\na,1.5\r\nb,-2",
           "name,depth_km\ra,1.5\rb,-2\r",
           "Name;Depth (km)\na;1,5\nb;-2\n",
           "NAME\tDEPTH KM\nSanriku coast\t+1.5\n\t\xE2\x88\x92"
           "2\n",
           "# name  depth_km\n  a   1.5\n  b\t-2e0  \n",
           "\"name\", \"depth_km\"\n\"a, \"\"b\"\"\nc\", \"1,5\"\nb , -2\n",
           "Depths by name,,\n\"unclosed\n\n# name, depth_km\nname,depth_km,\na,1.5,\n,,\n# a "
           "note\n\nb,-2,\n",
           "sep=;\ndepth_km;name\n1.5;a\n-2;b\n",
       }) {
    EXPECT_THAT(depths(text), ::testing::ElementsAre(1.5, -2)) << text;
  }
}

TEST(Table, OtherNumbersTellADecimalMarkFromAThousandsSeparator) {
  EXPECT_EQ(depths("name,depth_km\na,1.234")[0], 1.234);
  EXPECT_EQ(depths("name;depth_km\na;1,234\nb;0,5")[0], 1.234);
  EXPECT_EQ(depths("name;depth_km\na;1.234\nb;0.5")[0], 1.234);
  for (const char* text : {"name;depth_km\na;1,234", "name;depth_km\na;1.234",
                           "name;depth_km\na;1.234\nb;0,5", "name,depth_km\na,\"1,234\"\nb,0.5"}) {
    EXPECT_THAT([&] { depths(text); }, refuses_with("table.csv:2: depth_km: \"1")) << text;
  }
}

TEST(Table, FaultsNameTheirLine) {
  const auto reading = [](const char* text) { return [text] { depths(text); }; };
  EXPECT_THAT(reading("name,depth_km\n\"a\nb\",1\n\nc,deep"),
              refuses_with(":5: depth_km: \"deep\" is not a number"));
  EXPECT_THAT(reading("name,depth_km\na,nan"), refuses_with(":2: depth_km: \"nan\" is not a number"));
  EXPECT_THAT(reading("name,depth_km\na,"), refuses_with(":2: depth_km: the value is missing"));
  EXPECT_THAT(reading("name,depth_km\na,1,5"), refuses_with(":2: this row has 3 values"));
  EXPECT_THAT(reading("name depth_km\n5"), refuses_with(":2: this row has 1 values"));
  EXPECT_THAT(reading("name,depth_km\n\"a,1\n"), refuses_with(":2: a quote is not closed"));
  EXPECT_THAT(reading("name,depth_km,Depth km\na,1,2"), refuses_with(":1: two columns are named depth_km"));
  EXPECT_THAT(reading("1,2\n3,4"), refuses_with("found no header"));
}

TEST(Table, QuotedTextAndNumbersSurviveAnyDelimiter) {
  EXPECT_TRUE(rc::check([](double depth) {
    const char delimiter = *rc::gen::element(',', ';', '\t', ' ');
    const std::string name =
        "<" + *rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab ,;\t\"#\n"))) + ">";
    std::string quoted;
    for (const char letter : name) quoted.append(letter == '"' ? 2 : 1, letter);
    const Table table = load(fmt::format("name{0}depth_km\n\"{1}\"{0}{2:.17e}\n", delimiter, quoted, depth));
    RC_ASSERT(table.text(0, 0) == name);
    RC_ASSERT(table.number(0, 1) == depth);
  }));
}

}  // namespace
}  // namespace shoal
