#include <numbers>
#include <thread>

#include "shoal/pde.hpp"
#include "shoal/sampler.hpp"
#include "shoal/surrogate.hpp"
#include "shoal/umbridge.hpp"
#include "support/fixtures.hpp"
#include "support/served_model.hpp"

namespace shoal {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using testing::refuses_with;

/// (x, y) to (x + y, x - y) plus an offset. It fails at x = 13.
class Mix final : public Model {
 public:
  explicit Mix(double offset = 0) : offset_(offset) {}
  std::string name() const override { return "forward"; }
  Sizes input_sizes(const Json& /*config*/) const override { return {2}; }
  Sizes output_sizes(const Json& /*config*/) const override { return {2}; }
  Vectors evaluate(const Vectors& in, const Json& /*config*/) const override {
    if (in[0][0] == 13) throw Error("unlucky");
    return {{in[0][0] + in[0][1] + offset_, in[0][0] - in[0][1]}};
  }
  bool supports(Operation operation) const override { return operation <= Operation::gradient; }
  Vector differentiate(Operation /*operation*/, const Derivative& wanted, const Vectors& /*inputs*/,
                       const Json& /*config*/) const override {
    return {wanted.sens[0] + wanted.sens[1], wanted.sens[0] - wanted.sens[1]};
  }

 private:
  double offset_;
};

const Json no_config = Json::Object{};

InverseProblem mixed(std::vector<Level> levels) {
  return {.priors = {Prior::normal(0, 1), Prior::normal(0, 1)},
          .levels = std::move(levels),
          .data = {3, 0},
          .sd = {1, 1}};
}

TEST(Library, TheFinestOfTwoModelsWithOneNameDefinesThePosteriorOnAnyNumberOfThreads) {
  const InverseProblem problem =
      mixed({{.model = std::make_shared<Mix>(0.5)}, {.model = std::make_shared<Mix>()}});
  const Posterior posterior = sample(problem, {.draws = 600});
  for (const Posterior::Parameter& parameter : posterior.parameters) {
    EXPECT_NEAR(parameter.mean, 1, 4 * parameter.mcse);
    EXPECT_NEAR(parameter.sd, 1 / std::numbers::sqrt3, 0.05);
  }
  EXPECT_EQ(sample(problem, {.threads = 3, .draws = 600}).parameters[0].draws, posterior.parameters[0].draws);
}

TEST(Library, BoundsAndCheapLevelsAreKept) {
  InverseProblem problem = mixed({{.model = std::make_shared<Mix>(), .is_cheap = true}});
  problem.priors[0] = Prior::normal(0, 1).bounded(1, 100);
  const Posterior posterior = sample(problem);
  EXPECT_TRUE(posterior.converged);
  EXPECT_NEAR(posterior.parameters[0].mean, 1 + std::sqrt(2 / std::numbers::pi / 3),
              4 * posterior.parameters[0].mcse);
}

TEST(Library, AProblemWhosePartsDoNotFitIsRefused) {
  InverseProblem problem = mixed({{.model = std::make_shared<Mix>()}});
  EXPECT_THAT([&] { sample(problem, {.proposal = "nut"}); }, refuses_with("nuts"));
  EXPECT_THAT([&] { sample(mixed({{}})); }, refuses_with("last level"));
  problem.sd.pop_back();
  EXPECT_THAT([&] { sample(problem); }, refuses_with("as many sds"));
  problem.data.pop_back();
  EXPECT_THAT([&] { sample(problem); }, refuses_with("returns 2"));
}

TEST(Library, ARemoteModelActsAsTheOneThatIsServed) {
  const testing::ServedModel served(std::make_shared<Mix>());
  const RemoteModel remote(served.url());
  std::vector<std::jthread> callers;
  for (const double x : {1, 2, 3})
    callers.emplace_back(
        [&, x] { EXPECT_EQ(remote.evaluate({{x, 1}}, no_config), (Vectors{{x + 1, x - 1}})); });
  EXPECT_THAT(remote.evaluate_all({{{1, 1}}, {{2, 1}}}, no_config),
              ElementsAre(Vectors{{2, 0}}, Vectors{{3, 1}}));
  EXPECT_TRUE(remote.supports(Operation::gradient));
  EXPECT_FALSE(remote.supports(Operation::apply_hessian));
  EXPECT_THAT(remote.differentiate(Operation::gradient, {.sens = {1, 2}}, {{0, 0}}, no_config),
              ElementsAre(3, -1));
  EXPECT_THROW(remote.evaluate({{1}}, no_config), InputError);
  EXPECT_THROW(remote.evaluate_all({{{13, 0}}}, no_config), Error);
  EXPECT_THAT([&] { RemoteModel(served.url(), "backward"); }, refuses_with("backward"));
}

TEST(Library, ASurrogatePredictsAndSurvivesItsFile) {
  Vectors points, values;
  for (int i = 0; i <= 20; ++i) {
    points.push_back({0.3 * i - 3});
    values.push_back({std::sin(points.back()[0])});
  }
  const testing::TemporaryFolder folder;
  Surrogate::fit(points, values, "rbf").save(folder.path() / "sine");
  const Surrogate sine = Surrogate::load(folder.path() / "sine");
  EXPECT_THAT(sine.mean({1}), ElementsAre(DoubleNear(std::sin(1), 1e-4)));
  EXPECT_THAT(sine.gradient({1}), ElementsAre(DoubleNear(std::cos(1), 1e-3)));
  EXPECT_GT(sine.predict({9}).sd[0], 100 * sine.predict({1}).sd[0]);
  EXPECT_THAT(sine.errors(), ElementsAre(DoubleNear(0, 1e-3)));
  EXPECT_THAT([&] { sine.mean({1, 2}); }, refuses_with("takes 1"));
  points[3].clear();
  EXPECT_THROW(Surrogate::fit(points, values), InputError);
}

TEST(Library, AStandingWaveBetweenWallsIsInvertedAfterHalfAPeriod) {
  using std::numbers::pi;
  pde::Solver solver(
      pde::sound(2), [](double x, double, std::span<double> q) { q[0] = std::cos(pi * x / 3); },
      {.size = {3, 1}, .cells = {8, 2}, .ends = {pde::Ends::walls, pde::Ends::periodic}, .slack = 1});
  const double before = solver.mean(5, 3);
  EXPECT_NEAR(before, (std::sin(pi * 6 / 72) - std::sin(pi * 5 / 72)) * 72 / pi, 1e-6);
  solver.advance_to(1.5);
  EXPECT_NEAR(solver.near(5.5 / 24, 0.2), -before, 1e-3);  // The cells at a wall are of second order.
  EXPECT_THAT([&] { solver.near(4, 0); }, refuses_with("outside"));
  EXPECT_THAT([&] { solver.mean(0, 0, 3); }, refuses_with("no field 3"));
  EXPECT_THAT([&] { solver.advance_to(1); }, refuses_with("cannot go"));
}

TEST(Library, ABadStartIsRefusedWithItsPlace) {
  const auto start = [](double x, double, std::span<double> q) { q[0] = std::sqrt(0.5 - x); };
  EXPECT_THAT([&] { pde::Solver(pde::sound(), start, {.threads = 2}); }, refuses_with("field 0 starts as"));
  EXPECT_THAT([&] { pde::Solver(pde::sound(), start, {.degree = 9}); }, refuses_with("degree"));
  EXPECT_THAT([&] { pde::Solver(pde::ideal_gas(), start, {.cells = {0, 1}}); }, refuses_with("cells"));
}

}  // namespace
}  // namespace shoal
