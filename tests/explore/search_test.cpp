#include "explore/search.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>

#include "core/error.hpp"
#include "explore/landscapes.hpp"
#include "surrogate/design.hpp"

namespace shoal::explore {
namespace {

constexpr double costly = 1;
constexpr double cheap = 1e-4;

double found(const SearchOptions& options, const Function& function, std::size_t slots = 1) {
  Search search(options);
  run(search, function, slots);
  return function(search.best().value().trial->point);
}

double median_found(SearchOptions options, const Function& function, std::size_t seeds,
                    std::size_t slots = 1) {
  Vector values;
  for (options.seed = 0; options.seed < seeds; ++options.seed)
    values.push_back(found(options, function, slots));
  std::ranges::sort(values);
  return values[seeds / 2];
}

Function with_noise(const Function& function, double sd, std::uint64_t seed) {
  return [=, random = RandomStream("noise", {.seed = seed})](const Vector& x) mutable {
    return function(x) + sd * random.normal();
  };
}

Search resumed(const SearchOptions& options, Trials trials) {
  std::ranges::sort(trials, {}, &Trial::index);
  Search search(options);
  for (const Trial& trial : trials) search.tell(trial);
  return search;
}

class EachOptimiser : public testing::TestWithParam<Optimiser> {
 protected:
  static SearchOptions plane(std::uint64_t seed = 0) {
    return {.dimensions = 2,
            .seed = seed,
            .optimiser = GetParam(),
            .budget = GetParam() == Optimiser::bayesian ? 60 : 3000};
  }
};

INSTANTIATE_TEST_SUITE_P(Search, EachOptimiser, testing::Values(Optimiser::bayesian, Optimiser::evolution),
                         [](const auto& each) {
                           return std::string(optimiser_names[static_cast<std::size_t>(each.param)]);
                         });

TEST(Improvement, HasTheGradientThatDifferencesGive) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    RandomStream random("case", {.seed = seed});
    const Vectors points = surrogate::latin_hypercube(12, 2, random);
    Vector values;
    Vector labels;
    for (const Vector& x : points) {
      values.push_back(rastrigin(x));
      labels.push_back(x[0] < 0.6 ? 1 : 0);
    }
    Landscape::Tuning of_values;
    Landscape::Tuning of_labels;
    const Landscape landscape = Landscape::fit(points, values, of_values, {.is_noisy = true}).value();
    const Landscape success = Landscape::fit(points, labels, of_labels, {.is_noisy = true}).value();
    const Improvement improvement{landscape, -10 * std::pow(random.uniform(), 4), &success};
    const Vector x{random.uniform(), random.uniform()};
    Vector gradient;
    const double value = improvement.logarithm(x, &gradient);
    const double slope =
        (improvement.logarithm({x[0] + 1e-6, x[1]}) - improvement.logarithm({x[0] - 1e-6, x[1]})) / 2e-6;
    RC_ASSERT(std::abs(slope - gradient[0]) < 1e-2 * (1 + std::abs(slope) + std::abs(value)));
  }));
}

TEST(Search, ReachesBraninsMinimumIn40Solves) {
  EXPECT_LT(median_found({.dimensions = 2, .budget = 40}, branin, 20), 0.01);
}

TEST(SearchLong, ReachesHartmannsGlobalMinimumIn200SolvesOnOneSlotOrEight) {
  EXPECT_LT(median_found({.dimensions = 6, .budget = 200}, hartmann6, 20), 0.05);
  EXPECT_LT(median_found({.dimensions = 6, .budget = 200}, hartmann6, 20, 8), 0.05);
}

TEST(Search, EvolutionSolvesAValleyAndManyBasins) {
  EXPECT_LT(median_found({.dimensions = 5, .optimiser = Optimiser::evolution}, rosenbrock, 3, 8), 1e-3);
  EXPECT_LT(median_found({.dimensions = 5, .optimiser = Optimiser::evolution}, rastrigin, 3, 8), 1e-3);
}

TEST(Search, EvolutionStartsAgainOnceItHasCollapsed) {
  Search search({.dimensions = 1, .optimiser = Optimiser::evolution, .budget = 5000});
  run(search, bowl);
  EXPECT_GT(std::ranges::count(search.trials(), Role::design, &Trial::role), 2 * Evolution::size_for(1));
}

TEST(Search, EvolvesOnlyIfSolvesAreCheapAndPlenty) {
  const auto chosen = [](std::optional<std::size_t> budget, double seconds, std::size_t slots) {
    Search search({.dimensions = 2, .budget = budget});
    run(search, bowl, slots, seconds, 12);
    return search.optimiser();
  };
  EXPECT_EQ(chosen({}, costly, 1), Optimiser::bayesian);
  EXPECT_EQ(chosen({}, cheap, 1), Optimiser::evolution);
  EXPECT_EQ(chosen({}, costly, 500), Optimiser::evolution);
  EXPECT_EQ(chosen(100, cheap, 1), Optimiser::bayesian);
}

TEST(Search, RefusesTooManyParametersForAProcess) {
  EXPECT_THROW(Search({.dimensions = 101, .optimiser = Optimiser::bayesian}), InputError);
}

TEST_P(EachOptimiser, FillsSlotsWithDifferentPointsUpToAQuarterOfItsBudget) {
  SearchOptions options = plane();
  options.budget = 160;
  Search search(options);
  run(search, branin, 1, costly, 20);
  std::set<Vector> points;
  while (const auto trial = search.ask(64)) points.insert(trial->point);
  EXPECT_EQ(points.size(), 40);
}

TEST_P(EachOptimiser, StopsByItselfAtTheMinimumAndStaysStopped) {
  const SearchOptions options{.dimensions = 2, .optimiser = GetParam()};
  Search search(options);
  run(search, branin, 4);
  EXPECT_EQ(search.ending(), Ending::stall);
  EXPECT_FALSE(search.is_noisy());
  EXPECT_LT(search.best().value().value.value, 1e-4);
  EXPECT_FALSE(resumed(options, search.trials()).ask(4));
}

TEST_P(EachOptimiser, StopsAtItsTarget) {
  SearchOptions options = plane();
  options.target = 0.1;
  Search search(options);
  run(search, branin);
  EXPECT_EQ(search.ending(), Ending::target);
  EXPECT_EQ(search.best().value().trial, &search.trials().back());
}

TEST_P(EachOptimiser, GoesOnFromALogWithoutRepeatingIt) {
  const SearchOptions options = plane();
  Search killed(options);
  run(killed, branin, 4, costly, *options.budget / 4);
  Search search = resumed(options, killed.trials());
  run(search, branin, 4);
  std::set<std::size_t> indices;
  for (const Trial& trial : search.trials()) indices.insert(trial.index);
  EXPECT_EQ(indices.size(), options.budget);
  EXPECT_EQ(search.trials().size(), options.budget);
  EXPECT_LT(search.best().value().value.value, 1e-3);
}

TEST_P(EachOptimiser, FindsAMinimumOnTheEdgeOfWhereTheModelFails) {
  EXPECT_LT(found(plane(), [](const Vector& x) { return x[0] < 0.6 ? not_a_number : bowl(x); }), 0.09 + 0.01);
}

TEST_P(EachOptimiser, LeavesTheTwoThirdsOfTheRegionWhereTheModelFails) {
  Search search(plane());
  run(search, [](const Vector& x) { return x[0] > 0.34 ? not_a_number : bowl(x); });
  EXPECT_LT(search.best().value().value.value, 1e-6);
  const std::span later = std::span(search.trials()).last(search.trials().size() / 2);
  EXPECT_LT(std::ranges::count_if(later, &Trial::failed), later.size() / 4);
}

TEST_P(EachOptimiser, BearsValuesOfAnySizeAndShape) {
  const std::vector<Function> shapes{[](const Vector& x) { return 1e300 * bowl(x); },
                                     [](const Vector& x) { return 1e-200 * bowl(x); },
                                     [](const Vector& x) { return 1e6 + bowl(x); },
                                     [](const Vector& x) { return x[0] > 0.5 ? 1e308 : bowl(x); },
                                     [](const Vector& x) { return std::floor(300 * bowl(x)); }};
  for (const Function& shape : shapes) {
    Search search(plane());
    run(search, shape, 2);
    EXPECT_LT(bowl(search.best().value().trial->point), 1.0 / 300) << &shape - shapes.data();
    EXPECT_FALSE(search.is_noisy()) << &shape - shapes.data();
  }
  EXPECT_EQ(found(plane(), [](const Vector&) { return 7; }), 7);
  EXPECT_LT(found(plane(), [](const Vector& x) { return x[0] + 1 - x[1]; }), 1e-6);
}

TEST_P(EachOptimiser, GivesUpOnAModelThatAlwaysFails) {
  Search search({.dimensions = 2, .optimiser = GetParam()});
  run(search, [](const Vector&) { return not_a_number; });
  EXPECT_FALSE(search.best());
  EXPECT_EQ(search.trials().size(), 70);
}

TEST_P(EachOptimiser, ReportsANoisyModelsMeanAndNotItsLuckiestDraw) {
  constexpr double noise = 0.02;
  Vector errors;
  Vector truths;
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Search search(plane(seed));
    run(search, with_noise(bowl, noise, seed), 3);
    ASSERT_TRUE(search.is_noisy());
    const Best best = search.best().value();
    truths.push_back(bowl(best.trial->point));
    errors.push_back(best.value.value - truths.back());
    Search again = resumed(plane(seed), search.trials());
    EXPECT_FALSE(again.ask(3));
    EXPECT_NEAR(again.best().value().value.value, best.value.value, 1e-12);
  }
  // The luckiest draw would be 2 to 3.5 sd too low.
  EXPECT_NEAR(mean_of(errors).value, 0, noise / 2);
  EXPECT_LT(mean_of(truths).value, noise / 3);
}

}  // namespace
}  // namespace shoal::explore
