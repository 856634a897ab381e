#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <fstream>

#include "api/pace.hpp"
#include "api/shapes.hpp"
#include "api/tree.hpp"
#include "support/fixtures.hpp"

namespace shoal::api {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

TEST(Shapes, EachRouteHasOneAndEachHasItsRoute) {
  for (const Route& route : routes())
    EXPECT_TRUE(Shapes::of_api().signatures.contains(route.name)) << route.name;
  EXPECT_EQ(Shapes::of_api().signatures.size(), routes().size());
}

TEST(Shapes, AGuestSeesOnlyWhatIsDescribedAndNotMarkedAboveThem) {
  const Shapes shapes = Shapes::read(R"(
    Base = { path: string @run, keys?: [string] @manage }  # A comment.
    Item = { ...Base, parameters: {*: any}, inner: null | { a: integer }, plain: string })");
  const Json item = Json::parse(R"({"path": "/a", "keys": ["k"], "parameters": {"path": {"keys": 1}},
                                    "inner": {"a": 1, "b": 2}, "plain": {"c": 3}, "new": 4})");
  const auto seen = [&](Privilege privilege) {
    return shapes.veiled(item, shapes.types.at("Item"), privilege).dump();
  };
  const std::string rest = R"("keys":[],"parameters":{"path":{"keys":1}},"inner":{"a":1},"plain":{}})";
  EXPECT_EQ(seen(Privilege::read), R"({"path":"",)" + rest);
  EXPECT_EQ(seen(Privilege::run), R"({"path":"/a",)" + rest);
}

TEST(Shapes, AFaultInTheNotationIsRefused) {
  for (const char* text :
       {"A = { a string }", "A = [B]", "A = { a: 'b }", "A = any A = any", "a {} -> {", "a {}"})
    EXPECT_THROW(Shapes::read(text), Error) << text;
}

TEST(Tree, OpensWhatTheKernelWouldUnlessThatLiesOutside) {
  const testing::TemporaryFolder folder;
  const fs::path root = folder.path() / "job";
  create_directories(root / "a" / "a");
  for (const fs::path& each : {folder.path(), root, root / "a", root / "a" / "a"}) {
    std::ofstream(each / "file") << fs::canonical(each / "file").string();
    create_symlink("..", each / "up");
    create_symlink("a/file", each / "down");
    create_symlink(folder.path(), each / "out");
  }
  const Tree tree(folder.path(), "job");
  ASSERT_TRUE(tree.open("a/a/up/../down"));
  const auto step = rc::gen::element<std::string>("a", "a", "..", ".", "up", "out", "down");
  EXPECT_TRUE(rc::check([&] {
    fs::path path;
    for (const std::string& part : *rc::gen::resize(5, rc::gen::container<std::vector<std::string>>(step)))
      path /= part;
    path /= *rc::gen::element("file", "down");
    std::error_code missing;
    const std::string real = canonical(root / path, missing);
    const auto file = tree.open(path.string());
    RC_ASSERT(file.has_value() == real.starts_with(canonical(root).string() + '/'));
    if (file) RC_ASSERT(file->tail(1000) == real);
  }));
}

TEST(Pace, ADayOfNewsMakesFewMessagesAndALullEndsTheWait) {
  Pace pace;
  Pace::Time now = Pace::Time() + 1h;
  int messages = 0;
  for (const Pace::Time end = now + 24h; now < end; now += 500ms) messages += pace.take(now) ? 1 : 0;
  EXPECT_EQ(messages, 153);  // Ten while the gap grows, and then six an hour.
  EXPECT_TRUE(pace.take(now + 1h));
  EXPECT_TRUE(pace.take(now + 1h + 1s));
}

}  // namespace
}  // namespace shoal::api
