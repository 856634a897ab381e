#include <future>

#include "support/fixtures.hpp"
#include "support/served_model.hpp"
#include "umbridge/client.hpp"

namespace shoal::umbridge {
namespace {

using testing::refuses_with;
using testing::ServedModel;

/// f(x) = x0 * x1, with a gradient. Its config can make it throw, or wait for `release`.
struct Product final : Model {
  std::string name() const override { return "product"; }
  Sizes input_sizes(const Json& /*config*/) const override { return {2}; }
  Sizes output_sizes(const Json& /*config*/) const override { return {1}; }
  Vectors evaluate(const Vectors& inputs, const Json& config) const override {
    if (config.find("throw")) throw Error("no convergence");
    if (config.find("wait")) {
      entered.set_value();
      release.get_future().wait();
    }
    return {{inputs[0][0] * inputs[0][1]}};
  }
  bool supports(Operation operation) const override { return operation <= Operation::gradient; }
  Vector differentiate(Operation /*operation*/, const Derivative& wanted, const Vectors& inputs,
                       const Json& /*config*/) const override {
    return {wanted.sens[0] * inputs[0][1], wanted.sens[0] * inputs[0][0]};
  }

  mutable std::promise<void> entered;
  mutable std::promise<void> release;
};

struct OwnServer : ::testing::Test {
  std::shared_ptr<Product> model = std::make_shared<Product>();
  ServedModel server{model};
  Client client{server.url()};
  Request request{.model = "product", .inputs = {{3, -0.5}}};
};

TEST_F(OwnServer, EvaluatesAndDifferentiates) {
  EXPECT_EQ(std::get<Vectors>(client.run(request)), Vectors{{-1.5}});
  request.operation = Operation::gradient;
  request.derivative.sens = {2};
  EXPECT_EQ(std::get<Vectors>(client.run(request)), (Vectors{{-1, 6}}));
}

TEST_F(OwnServer, NamesEachKindOfErrorAndGoesOn) {
  const auto error_type = [&](const Request& wrong) { return std::get<ModelError>(client.run(wrong)).type; };
  EXPECT_EQ(error_type({.model = "sum"}), "ModelNotFound");
  EXPECT_EQ(error_type({.model = "product", .inputs = {{1}}}), "InvalidInput");
  EXPECT_EQ(error_type({.model = "product", .operation = Operation::apply_hessian}), "UnsupportedFeature");
  EXPECT_EQ(error_type({"product", {{1, 2}}, Json::Object{{"throw", true}}}), "ModelFailed");
  EXPECT_THAT([&] { client.input_sizes("sum", {}); }, refuses_with("the server has: product"));
  EXPECT_EQ(std::get<Vectors>(client.run(request)), Vectors{{-1.5}});
}

TEST_F(OwnServer, AnswersQuestionsDuringASolve) {
  request.config = Json::Object{{"wait", true}};
  auto solve = std::async(std::launch::async, [&] { return Client(server.url()).run(request); });
  model->entered.get_future().wait();
  EXPECT_EQ(client.input_sizes("product", {}), Sizes{2});
  model->release.set_value();
  EXPECT_EQ(std::get<Vectors>(solve.get()), Vectors{{-1.5}});
}

}  // namespace
}  // namespace shoal::umbridge
