#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "core/random.hpp"
#include "explore/formula_solver.hpp"
#include "explore/morris.hpp"

namespace shoal::explore {
namespace {

double noise_of(const Question& question) {
  return RandomStream("test noise", {.seed = question.seed}).normal();
}

/// Of Ishigami's six indices, over many seeds.
struct Record {
  std::array<int, 6> covered{};
  double widest = 0;
  double worst_error = 0;

  void add(const SobolIndices& indices, double variance = Ishigami::variance) {
    for (std::size_t i = 0; i < covered.size(); ++i) {
      const Estimate& index = i < 3 ? indices.first[i] : indices.total[i - 3];
      const double exact = (i < 3 ? Ishigami::alone[i] : Ishigami::in_all[i - 3]) / variance;
      covered[i] += covers(index, exact) ? 1 : 0;
      widest = std::max(widest, index.half_width());
      worst_error = std::max(worst_error, std::abs(index.value - exact));
    }
  }
  int least_covered() const { return std::ranges::min(covered); }
};

TEST(SobolIndices, IntervalsCoverIshigamisOver200Seeds) {
  Record record;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    FormulaSolver solver(3, Ishigami{});
    const SobolIndices indices = sobol_indices(solver, {.samples = 4096, .seed = seed}).front();
    EXPECT_FALSE(indices.noise || indices.rests_on_few);
    record.add(indices);
  }
  RecordProperty("covered", ::testing::PrintToString(record.covered));
  RecordProperty("widest", ::testing::PrintToString(record.widest));
  EXPECT_GE(record.least_covered(), 180);
  EXPECT_LE(record.widest, 0.05);
}

TEST(SobolIndices, NoiseGetsAShareOfItsOwnAndInflatesNoIndex) {
  constexpr double variance = Ishigami::variance + 9;
  Record record;
  int noise_covered = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    FormulaSolver solver(3,
                         [](const Question& q, std::size_t) { return Ishigami{}(q, 0) + 3 * noise_of(q); });
    const SobolIndices indices = sobol_indices(solver, {.samples = 1024, .seed = seed}).front();
    record.add(indices, variance);
    noise_covered += covers(indices.noise.value(), 9 / variance) ? 1 : 0;
  }
  EXPECT_GE(record.least_covered(), 88);
  EXPECT_GE(noise_covered, 88);
  EXPECT_LT(record.widest, 0.2);
}

TEST(SobolIndices, DoNotDependOnTheOutputsUnitOrOrigin) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    const double unit = std::pow(10.0, *rc::gen::inRange(-60, 60));
    const double origin = unit * *rc::gen::inRange(-1'000'000, 1'000'000);
    FormulaSolver plain(3, Ishigami{});
    FormulaSolver moved(3, [&](const Question& q, std::size_t) { return origin + unit * Ishigami{}(q, 0); });
    const SobolIndices expected = sobol_indices(plain, {.samples = 32, .seed = seed}).front();
    const SobolIndices found = sobol_indices(moved, {.samples = 32, .seed = seed}).front();
    for (std::size_t i = 0; i < 3; ++i) {
      RC_ASSERT(std::abs(found.first[i].low - expected.first[i].low) < 1e-7);
      RC_ASSERT(std::abs(found.total[i].high - expected.total[i].high) < 1e-7);
    }
  }));
}

TEST(SobolIndices, AConstantHasNoneAndAnInfiniteVarianceIsFlagged) {
  for (const auto method : {sobol_indices, sobol_indices_by_surrogate}) {
    FormulaSolver constant(2, [](const Question&, std::size_t) { return 0.1; });
    EXPECT_TRUE(std::isnan(method(constant, {.samples = 64}).front().total[0].value));
  }
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    FormulaSolver cauchy(2, [](const Question& q, std::size_t) { return 1 / q.unit[0] + q.unit[1]; });
    EXPECT_TRUE(sobol_indices(cauchy, {.samples = 1024, .seed = seed}).front().rests_on_few);
  }
}

TEST(Sensitivity, MoreSamplesAskAllTheEarlierQuestionsAgain) {
  const auto expect_nested = [](auto method) {
    std::array<std::set<std::pair<Vector, std::uint64_t>>, 2> asked;
    for (std::size_t run = 0; run < 2; ++run) {
      FormulaSolver solver(3, [&](const Question& q, std::size_t) {
        EXPECT_TRUE(asked[run].emplace(q.unit, q.seed).second);
        return Ishigami{}(q, 0);
      });
      method(solver, {.samples = 33 + 17 * run});
    }
    EXPECT_TRUE(std::ranges::includes(asked[1], asked[0]));
  };
  expect_nested(sobol_indices);
  expect_nested(sobol_indices_by_surrogate);
  expect_nested(screen);
}

TEST(Sensitivity, MoreSolvesThanFitAreRefusedBeforeTheFirst) {
  FormulaSolver solver(1000, Ishigami{});
  EXPECT_THROW(sobol_indices(solver, {.samples = 10'000}), InputError);
  EXPECT_THROW(screen(solver, {.samples = 10'000}), InputError);
  EXPECT_EQ(solver.solves, 0);
}

Record through_surrogate(std::size_t solves, std::uint64_t seeds) {
  Record record;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    FormulaSolver solver(3, Ishigami{});
    record.add(sobol_indices_by_surrogate(solver, {.samples = solves, .seed = seed}).front());
    EXPECT_EQ(solver.solves, solves);
  }
  return record;
}

TEST(SobolBySurrogate, IsWithinTwoHundredthsOfIshigamisFrom300Solves) {
  EXPECT_LE(through_surrogate(300, 1).worst_error, 0.02);
}

TEST(SobolBySurrogate, APoorSurrogateWidensTheIntervalsUntilTheyCover) {
  const Record record = through_surrogate(40, 4);
  EXPECT_GT(record.worst_error, 0.1);
  EXPECT_EQ(record.least_covered(), 4);
}

TEST(SobolBySurrogate, FindsNoise) {
  FormulaSolver solver(3, [](const Question& q, std::size_t) { return Ishigami{}(q, 0) + noise_of(q); });
  const SobolIndices indices = sobol_indices_by_surrogate(solver, {.samples = 150}).front();
  Record record;
  record.add(indices, Ishigami::variance + 1);
  EXPECT_EQ(record.least_covered(), 1);
  EXPECT_TRUE(covers(indices.noise.value(), 1 / (Ishigami::variance + 1)));
}

TEST(SobolBySurrogateLong, IsWithinTwoHundredthsAndCoversForEverySeed) {
  const Record record = through_surrogate(300, 50);
  EXPECT_LE(record.worst_error, 0.02);
  EXPECT_EQ(record.least_covered(), 50);
  EXPECT_LE(record.widest, 0.1);
}

TEST(Morris, TellsLinearInteractingAndIdleParametersApart) {
  FormulaSolver solver(4, [](const Question& q, std::size_t) {
    return -3 * q.unit[0] + 8 * (q.unit[1] - 0.5) * (q.unit[2] - 0.5);
  });
  const Screening found = screen(solver, {.samples = 400}).front();
  EXPECT_NEAR(found.effects[0].mean, -3, 1e-12);
  EXPECT_NEAR(found.effects[0].size.value, 3, 1e-12);
  EXPECT_NEAR(found.effects[0].sd, 0, 1e-12);
  EXPECT_NEAR(found.effects[1].size.value, 2, 0.2);
  EXPECT_NEAR(found.effects[1].sd, 8 / std::sqrt(12), 0.2);
  EXPECT_EQ(found.effects[3].size.high, 0);
  EXPECT_FALSE(found.noise_floor);
}

TEST(Morris, TheNoiseFloorIsWhatAnIdleParameterShows) {
  FormulaSolver solver(2, [](const Question& q, std::size_t) { return 10 * q.unit[0] + noise_of(q); });
  const Screening found = screen(solver, {.samples = 4000}).front();
  // The mean size of a difference of two normal numbers, times the mean of one over the step.
  const double exact = 2 / std::sqrt(std::numbers::pi) * (4 * std::log(3) - 2);
  EXPECT_NEAR(found.noise_floor.value().value, exact, 0.12);
  EXPECT_NEAR(found.effects[1].size.value, exact, 0.12);
}

}  // namespace
}  // namespace shoal::explore
