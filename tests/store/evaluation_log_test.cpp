#include "store/evaluation_log.hpp"

#include <array>
#include <cmath>
#include <csignal>
#include <limits>

#include "support/fixtures.hpp"

namespace shoal::store {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(EvaluationLog, KeepsEveryBitOfItsSolvesWhenReopened) {
  const testing::TemporaryFolder folder;
  const Vectors inputs{{0.1 + 0.2, 5e-324}, {}, {-1e308}};
  const std::uint64_t seed = std::numeric_limits<std::uint64_t>::max();
  {
    EvaluationLog log(folder.path() / "log");

    const auto model = log.add_model("it's");
    for (int i = 0; i < 1000; ++i)
      log.append(model, {inputs, seed, {{std::nan(""), -INFINITY, i / 3.0}}, 2.5});
    log.append(log.add_model("another"), {});
  }
  EvaluationLog log(folder.path() / "log");
  const std::vector<LoggedSolve> solves = log.solves(log.models().back().id);
  ASSERT_EQ(solves.size(), 1000);
  EXPECT_EQ(solves[7].inputs, inputs);
  EXPECT_EQ(solves[7].seed, seed);
  EXPECT_THAT(solves[7].outputs[0], ::testing::ElementsAre(::testing::IsNan(), -INFINITY, 7 / 3.0));
  EXPECT_EQ(solves[7].seconds, 2.5);
}

TEST(EvaluationLog, BelongsToTheMethodThatFirstSolvedSomething) {
  const testing::TemporaryFolder folder;
  EvaluationLog log(folder.path() / "log");
  EXPECT_EQ(log.claim("infer"), "infer");
  EXPECT_EQ(log.claim("propagate"), "propagate");
  log.append(log.add_model("{}"), {});
  EXPECT_EQ(log.claim("infer"), "propagate");
}

TEST(EvaluationLog, ARelabelledModelAloneHasItsIdentity) {
  const testing::TemporaryFolder folder;
  EvaluationLog log(folder.path() / "log");
  const auto first = log.add_model(R"({"v":1})");
  log.append(first, {});
  log.add_model(R"({"v":2})");
  log.relabel(first, R"({"v":2})");
  EXPECT_NE(log.models()[0].identity, R"({"v":2})");
  EXPECT_EQ(log.models()[1].identity, R"({"v":2})");
  EXPECT_EQ(log.models()[1].solves, 1);
}

TEST(EvaluationLog, KeepsASolveThatCameJustBeforeSigkill) {
  const testing::TemporaryFolder folder;
  const auto append_and_die = [&] {
    EvaluationLog log(folder.path() / "log");
    log.append(log.add_model("{}"), {.outputs = {{4}}});
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(append_and_die(), ::testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(EvaluationLog(folder.path() / "log").solves(1).at(0).outputs, Vectors{{4}});
}

TEST(EvaluationLog, KeepsDerivativesAndOnlyTheErrorsThatTheModelOutlived) {
  const testing::TemporaryFolder folder;
  {
    EvaluationLog log(folder.path() / "log");
    const auto model = log.add_model("{}");
    log.append(model, {.error = ModelError{"InvalidInput", "the mesh is tangled"}});
    log.append(model, {.outputs = {{1}}});
    log.append(model, {.outputs = {{2}}, .derivative = "[1]"});
    log.append(model, {.error = ModelError{"InternalError", "the licence has expired"}});
    log.append(log.add_model("another"), {});
  }
  const std::vector<LoggedSolve> solves = EvaluationLog(folder.path() / "log").solves(1);
  ASSERT_EQ(solves.size(), 3);
  EXPECT_EQ(solves[1].derivative, "[1]");
  EXPECT_EQ(solves[2].error.value().message, "the mesh is tangled");
}

TEST(EvaluationLog, OpensFormatOne) {
  const testing::TemporaryFolder folder;
  const std::array format_one{R"(
    CREATE TABLE models (id INTEGER PRIMARY KEY, identity TEXT NOT NULL);
    CREATE TABLE solves (id INTEGER PRIMARY KEY, model INTEGER NOT NULL REFERENCES models,
      inputs TEXT NOT NULL, seed INTEGER NOT NULL, outputs TEXT NOT NULL, seconds REAL NOT NULL);
    CREATE INDEX solves_by_model ON solves (model);
    INSERT INTO models VALUES (1, '{}');
    INSERT INTO solves VALUES (1, 1, '[[0.5]]', -1, '[[3.0],[4.0]]', 2.5))"};
  Database(folder.path() / "log", format_one).execute("PRAGMA optimize");
  EvaluationLog log(folder.path() / "log");
  log.append(1, {.derivative = "[1]"});
  EXPECT_EQ(log.models().at(0).solves, 1);
  EXPECT_EQ(log.solves(1).at(0).outputs, (Vectors{{3}, {4}}));
  EXPECT_EQ(log.solves(1).size(), 2);
  EXPECT_EQ(log.claim("propagate"), "infer");
}

TEST(EvaluationLog, HasOneOwnerAtATime) {
  const testing::TemporaryFolder folder;
  const EvaluationLog first(folder.path() / "log");
  EXPECT_THAT([&] { EvaluationLog(folder.path() / "log"); },
              ThrowsMessage<Error>(HasSubstr("in use by another")));
}

TEST(EvaluationLog, LeavesAFileThatIsNoDatabaseAlone) {
  const testing::TemporaryFolder folder;
  const std::string notes(5000, 'x');
  const auto file = folder.write("log", notes);
  EXPECT_THAT([&] { EvaluationLog{file}; }, ThrowsMessage<Error>(HasSubstr("not a database")));
  EXPECT_EQ(read_file(file, 1 << 20), notes);
}

TEST(Database, MigratesOldFilesAndRefusesNewerOnes) {
  const testing::TemporaryFolder folder;
  const auto file = folder.path() / "data";
  const std::array formats{"CREATE TABLE t (a); INSERT INTO t VALUES (1)", "ALTER TABLE t ADD b DEFAULT 2"};
  const auto first_format = std::span(formats).first(1);
  Database(file, first_format).execute("INSERT INTO t VALUES (10)");
  {
    Database database(file, formats);
    Statement sum = database.prepare("SELECT sum(a + b) FROM t");
    ASSERT_TRUE(sum.step());
    EXPECT_EQ(sum.integer(0), 15);
  }
  EXPECT_THAT([&] { Database(file, first_format); }, testing::refuses_with("has format 2"));
}

}  // namespace
}  // namespace shoal::store
