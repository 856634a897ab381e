#include "jobs/edition.hpp"

#include "core/files.hpp"
#include "hosts/host.hpp"
#include "support/fixtures.hpp"

namespace shoal::jobs {
namespace {

using ::testing::Contains;
using ::testing::Key;

Edition edition_of(const Program& program, const std::string& setup = "") {
  return inspect(*hosts::make_host(""), {.setup = setup}, program);
}

TEST(Edition, FollowsTheFilesThatACommandReadsAndNotThoseThatItWrites) {
  const shoal::testing::TemporaryFolder folder;
  for (const char* name : {"my table", "count"}) write_file(folder.path() / name, "1");
  const Program program{.command = R"(./sim "${SHOAL_SOURCE_DIR}/$NAME" >>$SHOAL_SOURCE_DIR/count)",
                        .version_command = "echo \"of $NAME\"",
                        .source_dir = folder.path()};
  const std::string setup = "NAME='my table'";
  const Edition first = edition_of(program, setup);
  EXPECT_EQ(first.version, "of my table");
  write_file(folder.path() / "count", "2");
  EXPECT_TRUE(edition_of(program, setup).is_same_as(first));
  write_file(folder.path() / "my table", "2");
  EXPECT_FALSE(edition_of(program, setup).is_same_as(first));
}

TEST(Edition, RunsNoPartOfTheCommand) {
  const shoal::testing::TemporaryFolder folder;
  const std::string touch = "touch " + (folder.path() / "ran").string();
  const Edition edition =
      edition_of({.command = fmt::format(R"x(cat "$({0})" "`{0}`" "${{x:-$({0})}}"; {0})x", touch)});
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  EXPECT_THAT(edition.files, Contains(Key("cat")));
}

}  // namespace
}  // namespace shoal::jobs
