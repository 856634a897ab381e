#include "pool/pool.hpp"

#include <future>

#include "support/fixtures.hpp"

namespace shoal::pool {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;
using testing::refuses_with;

struct PoolOfServers : ::testing::Test {
  void start(std::size_t servers) {
    pool = start_pool({.command = {"python3", SHOAL_SOURCE_DIR "/tests/e2e/model_server.py"},
                       .directory = folder.path(),
                       .servers = servers,
                       .notify = [](const std::string& /*news*/) {}});
  }

  std::future<Outcome> submit(const std::string& config, int priority = 0) {
    const auto promise = std::make_shared<std::promise<Outcome>>();
    last_ticket = pool->submit(
        {.model = "double", .inputs = {{1, 2}, {3}}, .config = Json::parse(config), .priority = priority},
        [promise](Outcome outcome) { promise->set_value(std::move(outcome)); });
    return promise->get_future();
  }

  testing::TemporaryFolder folder;
  std::unique_ptr<Evaluator> pool;
  Evaluator::Ticket last_ticket = 0;
};

TEST_F(PoolOfServers, GivesShapesValuesAndErrors) {
  start(2);
  EXPECT_EQ(pool->slots(), 2);
  EXPECT_EQ(pool->shape("double", Json::Object{}).outputs, (Sizes{2, 1}));
  EXPECT_THAT([&] { pool->shape("triple", Json::Object{}); }, refuses_with("no such model"));
  EXPECT_EQ(std::get<Vectors>(submit("{}").get().result), (Vectors{{2, 4}, {6}}));
  EXPECT_THAT(std::get<Vectors>(submit(R"({"output": "[[nan, null], [1]]"})").get().result)[0],
              ElementsAre(IsNan(), IsNan()));
  EXPECT_THAT(std::get<ModelError>(submit(R"({"raise": true})").get().result).message,
              HasSubstr("ZeroDivisionError"));
  EXPECT_THAT(std::get<WorkerLost>(submit(R"({"crash": true})").get().result).message,
              HasSubstr("the mesh is tangled"));
}

TEST_F(PoolOfServers, HonoursPriorityAndCancellation) {
  start(1);
  auto first = submit(R"({"until": "go"})");
  auto low = submit("{}", -1);
  auto cancelled = submit("{}", 9);
  pool->cancel(last_ticket);
  auto high = submit("{}", 1);
  EXPECT_EQ(pool->shape("double", Json::Object{}).inputs, (Sizes{2, 1}));  // So the pool has seen all that.
  folder.write("go", "");

  const std::array outcomes{first.get(), high.get(), low.get()};
  EXPECT_LT(outcomes[0].started, outcomes[0].finished);
  EXPECT_LE(outcomes[0].finished, outcomes[1].started);
  EXPECT_LE(outcomes[1].finished, outcomes[2].started);
  EXPECT_THROW(cancelled.get(), std::future_error);
}

TEST_F(PoolOfServers, DropsWorkInProgressWhenDestroyed) {
  start(1);
  auto endless = submit(R"({"until": "never"})");
  pool->shape("double", Json::Object{});
  pool.reset();
  EXPECT_THROW(endless.get(), std::future_error);
}

TEST(Pool, ShowsWhyAServerWillNotStart) {
  const PoolOptions failing{.site = {.command = {"/bin/sh", "-c", "echo no licence >&2; exit 4"}},
                            .servers = 3};
  EXPECT_THAT([&] { start_pool(failing); },
              refuses_with("exited with status 4. Its last output:\n  no licence"));
  EXPECT_THAT([] { start_pool({.command = {"./absent"}}); }, refuses_with("./absent: No such file"));
  EXPECT_THAT([] { start_pool({}); }, refuses_with("a pool needs a command or a URL"));
}

}  // namespace
}  // namespace shoal::pool
