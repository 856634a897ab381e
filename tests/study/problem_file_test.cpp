#include "study/problem_file.hpp"

#include "study/model_identity.hpp"
#include "support/fixtures.hpp"

namespace shoal::study {
namespace {

using ::testing::ElementsAre;
using testing::refuses_with;

const std::string parameters = "[parameters]\nx = { uniform = [0, 1] }\n";
const std::string model = "[model]\nserve = \"./server\"\n";
const std::string data = "[data]\nvalues = [1, 2]\nsd = 0.5\n";

class Problem : public ::testing::Test {
 protected:
  ProblemFile read(const std::string& text) const { return ProblemFile::read(folder.write("p.toml", text)); }
  void expect_refusal(const std::string& text, const std::string& message) const {
    EXPECT_THAT([&] { read(text); }, refuses_with(message));
  }

  testing::TemporaryFolder folder;
};

TEST_F(Problem, ParametersFillTheInputsInTheOrderWritten) {
  const ProblemFile file =
      read("[parameters]\nz = { normal = [5, 1], size = 2 }\na = { half_cauchy = 3, bounds = [0, inf] }\n" +
           model + data);
  EXPECT_THAT(file.parameter_names, ElementsAre("z[0]", "z[1]", "a"));
  EXPECT_THAT(file.problem.prior.quantiles({0.5, 0.5, 0.5}),
              ElementsAre(5, 5, ::testing::DoubleNear(3, 1e-12)));
}

TEST_F(Problem, NoiseMeansTheSameInEachOfItsForms) {
  for (const std::string noise :
       {"sd = 0.5", "sd = [0.5, 0.5]", "variance = 0.25", "covariance = [[0.25, 0], [0, 0.25]]"}) {
    const ProblemFile file = read(fmt::format("{}{}[data]\nvalues = [1, 2]\n{}", parameters, model, noise));
    EXPECT_DOUBLE_EQ(file.problem.likelihood({2, 2}), -2) << noise;
  }
}

TEST_F(Problem, DataAndTheirNoiseMayComeFromFiles) {
  folder.write("gauges.csv", "Gauges of 11 March\nTime;North (m);South (m);Error\n0;1,5;3;0,5\n60;2;4;2\n");
  folder.write("column.txt", "1\n2\n");
  folder.write("matrix.csv", "2,1\n1,2\n");
  const auto likelihood = [&](const std::string& keys) {
    return read(parameters + model + "[data]\n" + keys).problem.likelihood;
  };
  const infer::Likelihood both =
      likelihood("file = 'gauges.csv'\nvalues = ['North (m)', 'south_m']\nsd = ['error', 'error']");
  EXPECT_THAT(both.observed(), ElementsAre(1.5, 2, 3, 4));
  EXPECT_EQ(both.noise().variance(3), 4);
  EXPECT_NEAR(likelihood("file = 'column.txt'\ncovariance = 'matrix.csv'")({2, 1}), -1, 1e-14);

  const std::string start = parameters + model + "[data]\n";
  expect_refusal(start + "file = 'gauges.csv'\nvalues = ['north_m', 'west']\nsd = 1",
                 "gauges.csv:2: there is no column named west; the header has: Time, North (m)");
  expect_refusal(start + "file = 'gauges.csv'\nvalues = [1]\nsd = 1", "names its column");
  expect_refusal(start + "file = 'matrix.csv'\nsd = 1", "expected 1 column");
  expect_refusal(start + "values = 'north'\nsd = 1", "has no file");
  expect_refusal(start + "file = 'gauges.csv'\nvalues = 'north_m'\nsd = 'time'", "must be above 0");
}

TEST_F(Problem, NoModelTakesTheNoiseScaleAndOnlyFinerOnesTakeExtraParameters) {
  const ProblemFile file =
      read("[parameters]\nfine = { normal = [0, 1], from_level = 2 }\nx = { normal = [0, 1] }\n" + model +
           "[data]\nvalues = [1, 2]\nnoise_scale = { half_normal = 1 }\n"
           "[[level]]\nsurrogate = { of = 2 }\n[[level]]\n[[level]]");
  EXPECT_THAT(file.parameter_names, ElementsAre("fine", "x", "noise_scale"));
  EXPECT_THAT(file.problem.inputs_at(0, {7, 8, 9}), ElementsAre(7, 8));
  EXPECT_THAT(file.problem.inputs_at(1, {7, 8, 9}), ElementsAre(8));
  EXPECT_THAT(file.problem.inputs_at(2, {7, 8, 9}), ElementsAre(7, 8));
  EXPECT_EQ(file.problem.noise_scale_at({7, 8, 9}), 9);

  expect_refusal(parameters + model + data + "noise_scale = { normal = [1, 1] }", "must lie above 0");
  expect_refusal(parameters + "y = { normal = [0, 1], from_level = 1 }\n" + model + data, ":3: from_level");
}

TEST_F(Problem, TheSamplersChoicesAreChecked) {
  const std::string sampler = parameters + model + data + "[sampler]\n";
  const infer::SamplerOptions options =
      read(sampler + "proposal = 'NUTS'\ncorrection = 'adaptive'\nsolve_ahead = false").sampler;
  EXPECT_EQ(options.proposal, infer::Kernel::nuts);
  EXPECT_EQ(options.correction, infer::Remedy::adaptive);
  EXPECT_FALSE(options.solve_ahead);
  expect_refusal(sampler + "proposal = 'hmc'", "de_mcz");
  expect_refusal(parameters + model + "returns = 'log_likelihood'\n[sampler]\ncorrection = 'adaptive'",
                 "returns outputs");
}

TEST_F(Problem, LevelsInheritWhatTheyDoNotSay) {
  const ProblemFile file = read(parameters + data + model + R"(config = { mesh = 1, steps = 9 }
    [[level]]
    surrogate = { of = 1 }
    [[level]]
    model = { url = "http://localhost:1", name = "quick" }
    variance_scale = 5
    [[level]]
    config = { mesh = 2 })");
  EXPECT_EQ(file.levels[0].description, "surrogate of level 1 (512 points)");
  EXPECT_EQ(file.levels[1].description, R"(quick {"mesh":1,"steps":9})");
  EXPECT_EQ(file.levels[1].servers, Servers{.urls = {"http://localhost:1"}});
  EXPECT_DOUBLE_EQ(file.problem.likelihood_on(1).noise().variance(0), 1.25);
  EXPECT_EQ(file.levels[2].description, R"(forward {"steps":9,"mesh":2})");
  EXPECT_EQ(file.levels[2].servers.command, "./server");
}

TEST_F(Problem, ALevelsOwnPoolInheritsAllButTheNumbersOfServers) {
  const ProblemFile file = read(parameters + data + model + R"([pool]
    servers = 8
    timeout = 0.5
    [[level]]
    [[level]]
    pool = { max_servers = 2, threads = 4 })");
  EXPECT_FALSE(file.levels[0].own_pool);
  const pool::PoolOptions& own = file.levels[1].own_pool.value();
  EXPECT_EQ(own.timeout, std::chrono::milliseconds(500));
  EXPECT_EQ(own.site.threads, 4);
  EXPECT_EQ(own.servers, std::nullopt);
}

TEST_F(Problem, EachMistakeIsNamedWithItsLine) {
  const std::string valid = parameters + model + data;
  expect_refusal(valid + "[sampler]\nchain = 4",
                 ":9: unknown key \"chain\"; the nearest known key is \"chains\"");
  expect_refusal(valid + "[pool]\nmin_servers = 3\nmax_servers = 2", ":8: the minimum of 3");
  expect_refusal(valid + "variance = 1", "exactly one of variance, sd, covariance");
  expect_refusal(valid + "[sampler]\nmax_solves = 20", "no room for draws");
  expect_refusal(valid + "[[level]]\n[[level]]\nsurrogate = { of = 0 }", ":10: surrogate: the last level");
  expect_refusal(valid + "[[level]]\nsurrogate = { of = 0 }\n[[level]]", "itself a surrogate");
  expect_refusal(parameters + model, "[data] is missing");
  expect_refusal(parameters + "[model]\n" + data, "needs serve");
  expect_refusal(parameters + model + "returns = \"log_likelihood\"\n" + data, "takes no [data]");
  expect_refusal(parameters + model + "outputs = [\"a\"]\n" + data, "1 names for 2 values");
  expect_refusal(parameters + model + "[data]\nvalues = [1, 2]\nsd = [1]",
                 ":7: sd: has 1 entries for 2 values");
  expect_refusal(parameters + "y = { normal = [0, 0] }\n" + model + data, ":3: normal: the prior's width");
  expect_refusal(parameters + "\"=1+1\" = { normal = [0, 1] }\n" + model + data,
                 "a name starts with a letter");
}

TEST_F(Problem, AModelsIdentityFollowsTheFilesThatItReadsButNotThoseItWrites) {
  const ProblemFile file =
      read(parameters + data + "[model]\nserve = \"sh run.py --log=run.log --mesh='my mesh' > log 2>&1\"");
  const ServedModel served{.file = file, .level = 0};
  std::string identity = model_identity(served);
  for (const auto& [name, matters] : {std::pair{"run.py", true},
                                      {"physics.py", true},
                                      {"plot.py", false},
                                      {"run.log", false},
                                      {"my mesh", true},
                                      {"log", false},
                                      {"other", false}}) {
    folder.write(name, "import physics");
    const std::string before = std::exchange(identity, model_identity(served));
    EXPECT_EQ(identity != before, matters) << name;
  }
}

}  // namespace
}  // namespace shoal::study
