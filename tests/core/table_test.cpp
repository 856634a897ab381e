#include "core/table.hpp"

#include <fmt/ranges.h>
#include <rapidcheck.h>

#include "core/table_columns.hpp"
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

Vectors by_place(std::string_view text, std::size_t width) {
  const testing::TemporaryFolder folder;
  return load_numbers(folder.write("table.csv", text), width, "advice");
}

TEST(Table, ReadsTheSameNumbersHoweverItWasSaved) {
  for (const char* text : {
           "name,depth_km\na,1.5\nb,-2\n",
           "\xEF\xBB\xBFname,depth_km\r\na,1.5\r\nb,-2",
           "name,depth_km\ra,1.5\rb,-2\r",
           "Name;Depth (km)\na;1,5\nb;-2\n",
           "NAME\tDEPTH KM\nSanriku coast\t+1.5\n\t\u22122\n",
           "# name  depth_km\n  a   1.5\n  b\t-2e0  \n",
           "\"name\", \"depth_km\"\n\"a, \"\"b\"\"\nc\", \"1,5\"\nb , -2\n",
           "By name,,\n\"unclosed\n\n# name, depth_km\nname,depth_km,\na,1.5,\n,,\n# a note\n\nb,-2,\n",
           "depth_km below the floor\nid depth_km\n7 0.15D+01\n8 -2\n",
           "name [-]  Depth (km)\na  1.5\nb  -2\n",
           "depth_km\n1,5\n-2\n",
           "name,depth_km\na,1.5\xC2\xA0\n\xEF\xBB\xBFname,depth_km\nb,-2\n",
           "sep=;\ndepth_km;name\n1.5;a\n-2;b\n",
       }) {
    EXPECT_THAT(depths(text), ::testing::ElementsAre(1.5, -2)) << text;
  }
}

TEST(Table, OtherNumbersTellADecimalMarkFromAThousandsSeparator) {
  EXPECT_EQ(depths("name,depth_km\na,1.234")[0], 1.234);
  EXPECT_EQ(depths("name;depth_km\na;1,234\nb;0,5")[0], 1.234);
  EXPECT_EQ(depths("name;depth_km\na;1.234\nb;0.5")[0], 1.234);
  EXPECT_EQ(depths("name\tdepth_km\na\t1.234\nb\t1.000,5")[0], 1234);
  EXPECT_EQ(depths("name\tdepth_km\na\t1.234\nb\t1.000.000")[0], 1234);
  EXPECT_EQ(depths("name;depth_km\na;1.234\nb;1,000,000")[0], 1.234);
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
  EXPECT_THAT(reading("name depth_km\n5"), refuses_with(":2: this row has 1 value,"));
  EXPECT_THAT(reading("name,depth_km\n\"a,1\n"), refuses_with(":2: a quote is not closed"));
  EXPECT_THAT(reading("name,Depth_km,Depth km\na,1,2"), refuses_with(":1: two columns are named depth_km"));
  EXPECT_THAT(reading("depth_km;name\n#WERT!;a"), refuses_with(":2: depth_km: \"#WERT!\" is not a number"));
  EXPECT_THAT(reading("name,depth_km\n-,km\na,1"), refuses_with("gives units, start it with #"));
  EXPECT_THAT([] { depths({"\xFF\xFEn\0a\0", 6}); }, refuses_with("is not UTF-8 text"));
  EXPECT_THAT(reading("1,2\n3,4"), refuses_with("found no header"));
}

TEST(Table, NamesThatDifferOnlyInCaseAreTwoColumns) {
  const Table table = load("name,T,t\na,1,2");
  EXPECT_EQ(table.column("T"), 1);
  EXPECT_EQ(table.column("t"), 2);
}

TEST(Table, TitlesHeadersAndRowLabelsAreNoNumbers) {
  for (const char* text :
       {"sep=;\n1,5;2\n3;4", "Made,2024\n\nx,y\nm,s\n1.5,2\n3,4", ",0,1\n0,1.5,2\n1,3,4",
        "\"\",\"a\",\"b\"\n\"a\",1.5,2\n\"b\",3,4", ";;\n;x;y\n;1,5;2\n;3;4", "x,error\n1.5,2\n3,4"}) {
    EXPECT_EQ(by_place(text, 2), (Vectors{{1.5, 2}, {3, 4}})) << text;
  }
}

TEST(Table, AFaultyFirstRowIsNeverTakenForAHeader) {
  for (const char* text : {"NaN\n2", "1.5x\n2", "#N/A\n2", "1,5\n2,5", "1 2\n3"})
    EXPECT_THAT([&] { by_place(text, 1); }, refuses_with("table.csv:1: ")) << text;
  for (const char* text : {"NA,NA\n1,2", "1,x\n1,2", "\"1,2\n1,2", "1;2;3\n1,2", "1,2,3\n1,2"})
    EXPECT_THAT([&] { by_place(text, 2); }, refuses_with("table.csv:1: ")) << text;
  EXPECT_THAT([] { by_place("height\n1,5\n2,5", 2); }, refuses_with(":2: this row has 1 value; expected 2"));
  EXPECT_THAT([] { by_place("Title\na;b;c\n1,5;2;3", 2); },
              refuses_with(":3: expected 2 columns, but found 3; advice"));
}

/// A table of random numbers, in a random one of the forms that people save.
struct SavedTable {
  SavedTable() {
    for (std::size_t k = 0; k < width; ++k) names.push_back(fmt::format("x{}", k));
    for (Vector& row : numbers) {
      for (std::size_t k = 0; k < width; ++k)
        row.push_back(*rc::gen::inRange(-400'000'000, 400'000'000) / 4.0);
    }
  }

  std::string written(double number) const {
    std::string text = fmt::format("{:.2f}", number);
    std::size_t place = text.size() - 3;
    text[place] = mark;
    for (const std::size_t first = number < 0 ? 1 : 0; groups && place > first + 3;)
      text.insert(place -= 3, 1, mark == '.' ? ',' : '.');
    return quotes || (delimiter == ',' && text.find(',') != std::string::npos) ? '"' + text + '"' : text;
  }

  /// `spoil` may change the cells of each row.
  std::string text(bool has_header, auto spoil) const {
    std::string all = *rc::gen::element<std::string>("", "\xEF\xBB\xBF");
    const auto add = [&](const std::vector<std::string>& cells) {
      all += fmt::format("{}{}", fmt::join(cells, std::string(1, delimiter)),
                         *rc::gen::element("\n", "\r\n", "\r"));
    };
    const auto add_filler = [&] {
      if (flip()) add(*rc::gen::element(std::vector<std::string>(width), std::vector<std::string>{"# 1, 2"}));
    };
    if (has_header && flip()) add({"Values of x0 in May 2024"});
    add_filler();
    if (has_header) add(names);
    for (std::size_t row = 0; row < numbers.size(); ++row) {
      std::vector<std::string> cells;
      for (const double number : numbers[row]) cells.push_back(written(number));
      spoil(row, cells);
      add(cells);
      add_filler();
    }
    return all;
  }

  static bool flip() { return *rc::gen::arbitrary<bool>(); }

  std::size_t width = *rc::gen::element(1, 2, 3, 5);
  char delimiter = *rc::gen::element(',', ';', '\t', ' ');
  char mark = *rc::gen::element('.', ',');
  bool groups = width > 1 && flip();
  bool quotes = flip();
  std::vector<std::string> names;
  Vectors numbers = Vectors(*rc::gen::element(1, 2, 6));
};

TEST(Table, EveryFormGivesTheSameNumbersByNameAndByPlace) {
  EXPECT_TRUE(rc::check([] {
    const SavedTable saved;
    const testing::TemporaryFolder folder;
    const auto intact = [](std::size_t, const auto&) {};
    const auto file = folder.write("table.csv", saved.text(true, intact));
    const Table named = Table::load(file, saved.names);
    RC_ASSERT(numbers_in(named, columns_named(named, saved.names)) == saved.numbers);
    RC_ASSERT(load_numbers(file, saved.width, "") == saved.numbers);
    if (saved.width > 1 || saved.mark == '.')
      RC_ASSERT(by_place(saved.text(false, intact), saved.width) == saved.numbers);
  }));
}

TEST(Table, ASpoiltCellIsRefusedWhereverItIs) {
  EXPECT_TRUE(rc::check([] {
    const SavedTable saved;
    const auto spoilt_row = *rc::gen::elementOf(Sizes{0, saved.numbers.size() - 1});
    const std::string text = saved.text(SavedTable::flip(), [&](std::size_t row, auto& cells) {
      if (row == spoilt_row)
        cells[*rc::gen::elementOf(Sizes{0, saved.width - 1})] =
            *rc::gen::element("NaN", "n/a", "#REF!", "1.5.2", "2.5x");
    });
    RC_ASSERT_THROWS_AS(by_place(text, saved.width), InputError);
  }));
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
