#include "core/settings.hpp"

#include "support/fixtures.hpp"

namespace shoal {
namespace {

using testing::refuses_with;

class SettingsFile : public ::testing::Test {
 protected:
  Settings load(std::string_view text) const { return Settings::load(folder.write("a.toml", text)); }

  testing::TemporaryFolder folder;
};

TEST_F(SettingsFile, KeepsTheOrderWritten) {
  EXPECT_THAT(load("z = 1\na = {b = 2}\n[m]\n").keys(), ::testing::ElementsAre("z", "a", "m"));
}

TEST_F(SettingsFile, TakesAByteOrderMarkAndWindowsLineEnds) {
  EXPECT_EQ(load("\xEF\xBB\xBFn = 4e2\r\n").count("n", 0, 1000), 400);
}

TEST_F(SettingsFile, KeysComeInAnyLetterCaseButOnlyOnce) {
  const Settings root = load("[Data]\nSD = 2\n[[LEVEL]]");
  root.allow_only({"data", "level"});
  EXPECT_EQ(root.table("data").number("sd"), 2);
  EXPECT_EQ(root.tables("level").size(), 1);
  EXPECT_THAT([&] { load("sd = 1\nSD = 2").allow_only({"sd"}); }, refuses_with(":2: SD: is given twice"));
}

TEST_F(SettingsFile, TheUsersOwnNamesKeepTheirCase) {
  EXPECT_EQ(load("T = 1\nt = 2").number("t"), 2);
  EXPECT_THAT(load("T = 1").keys(), ::testing::ElementsAre("T"));
}

TEST_F(SettingsFile, NamesTheLineAndTheNearestKnownKey) {
  EXPECT_THAT([&] { load("\n\nChans = 4").allow_only({"draws", "chains"}); },
              refuses_with("a.toml:3: unknown key \"Chans\"; the nearest known key is \"chains\""));
}

TEST_F(SettingsFile, SaysWhatIsWrongWithAValue) {
  EXPECT_THAT([&] { load("n = \"4\"").number("n"); },
              refuses_with(":1: n: expected a number but found \"4\""));
  EXPECT_THAT([&] { load("n = nan").number("n"); }, refuses_with("finite"));
  EXPECT_THAT([&] { load("n = -1").count("n", 0, 9); }, refuses_with("from 0 to 9"));
  EXPECT_THAT([&] { load("f = \"gone.nc\"").file("f"); }, refuses_with("there is no file"));
  EXPECT_THAT([&] { load("[level]").tables("level"); }, refuses_with("[[level]]"));
  EXPECT_THAT([&] { load("\nn = 1,5"); }, refuses_with("a number takes a decimal point"));
  EXPECT_THAT([&] { load(R"(f = "data\gauges.csv")"); }, refuses_with("'single quotes'"));
  EXPECT_THAT([&] { load("# H\xF6he"); }, refuses_with("save the file as UTF-8"));
  EXPECT_THAT([&] { Settings::load(folder.write("a.json", "{\n\"n\": 1,5}")); },
              refuses_with("a.json:2: invalid JSON"));
  EXPECT_THAT([&] { Settings::load(folder.path() / "none.toml"); }, refuses_with("No such file"));
}

}  // namespace
}  // namespace shoal
