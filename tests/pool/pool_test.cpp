#include "pool/pool.hpp"

#include <future>
#include <latch>

#include "core/files.hpp"
#include "support/fixtures.hpp"
#include "support/served_model.hpp"

namespace shoal::pool {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;
using testing::refuses_with;

struct Negation final : Model {
  static constexpr int refused = 1313;

  std::string name() const override { return "negation"; }
  Sizes input_sizes(const Json& /*config*/) const override { return {1}; }
  Sizes output_sizes(const Json& /*config*/) const override { return {1}; }
  Vectors evaluate(const Vectors& inputs, const Json& /*config*/) const override {
    if (inputs[0][0] == refused) throw Error("unlucky");
    return {{-inputs[0][0]}};
  }
};

struct PoolOfServers : ::testing::Test {
  void start(std::size_t servers) {
    pool = start_pool({.site = {.command = {"python3", SHOAL_SOURCE_DIR "/tests/e2e/model_server.py"},
                                .directory = folder.path()},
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

/// The numbers of servers to start with, least and most, and the threads, on 12 cores.
std::vector<std::size_t> settled(PoolOptions options, std::size_t pools = 1) {
  options.site.command = {"server"};
  std::vector all(pools, options);
  settle(all, 12);
  return {*all[0].servers, *all[0].min_servers, *all[0].max_servers, all[0].site.threads.value_or(0)};
}

TEST(Pool, FillsTheCoresAtItsLargest) {
  EXPECT_THAT(settled({}), ElementsAre(12, 12, 12, 1));
  EXPECT_THAT(settled({}, 3), ElementsAre(4, 4, 4, 1));
  EXPECT_THAT(settled({.max_servers = 4}), ElementsAre(1, 1, 4, 3));
  EXPECT_THAT(settled({.servers = 2, .max_servers = 6}), ElementsAre(2, 2, 6, 2));
  EXPECT_THAT(settled({.min_servers = 0}), ElementsAre(12, 0, 12, 1));
  EXPECT_THAT(settled({.min_servers = 0, .max_servers = 3}), ElementsAre(1, 0, 3, 4));
  EXPECT_THAT(settled({.site = {.scheduler = "slurm"}}), ElementsAre(1, 1, 1, 0));
}

TEST(Pool, SendsQuickEvaluationsToItsOwnServersInBatches) {
  const testing::TemporaryFolder folder;
  const testing::ServedModel server(std::make_shared<Negation>());
  constexpr int count = 2000;
  std::vector<Outcome> outcomes(count);
  {
    const auto pools = start_pools({{.urls = {server.url()}}}, folder.path() / "trace");
    std::latch answered(count);
    for (int i = 0; i < count; ++i) {
      pools[0]->submit({.model = "negation", .inputs = {{1.0 * i}}}, [&, i](Outcome outcome) {
        outcomes[i] = std::move(outcome);
        answered.count_down();
      });
    }
    answered.wait();
  }
  EXPECT_THAT(std::get<ModelError>(outcomes[Negation::refused].result).message, HasSubstr("unlucky"));
  for (int i = 0; i < count; ++i) {
    EXPECT_TRUE(i == Negation::refused || std::get<Vectors>(outcomes[i].result) == Vectors{{-1.0 * i}});
    EXPECT_TRUE(i == 0 || outcomes[i - 1].finished <= outcomes[i].started);
  }
  EXPECT_LT(std::ranges::count(read_file(folder.path() / "trace", 1 << 20), '\n'), count / 2);
}

TEST(Pool, ShowsWhyAServerWillNotStart) {
  const PoolOptions failing{.site = {.command = {"/bin/sh", "-c", "echo no licence >&2; exit 4"}},
                            .servers = 3};
  EXPECT_THAT([&] { start_pool(failing); },
              refuses_with("exited with status 4. Its last output:\n  no licence"));
  EXPECT_THAT([] { start_pool({.site = {.command = {"./absent"}}}); },
              refuses_with("./absent: No such file"));
  EXPECT_THAT([] { start_pool({}); }, refuses_with("a pool needs a command or a URL"));
}

}  // namespace
}  // namespace shoal::pool
