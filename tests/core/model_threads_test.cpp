#include "core/model_threads.hpp"

#include <future>

#include "support/fixtures.hpp"
#include "support/function_model.hpp"

namespace shoal {
namespace {

using testing::FunctionModel;

TEST(ModelThreads, RunsByPriorityThenArrivalAndDropsWhatIsCancelled) {
  std::promise<void> started;
  std::promise<void> released;
  std::promise<void> finished;
  Vector order;
  const auto model = std::make_shared<FunctionModel>("m", 1, 1, [&](const Vector& x) {
    if (order.empty()) {
      started.set_value();
      released.get_future().wait();
    }
    order.push_back(x[0]);
    return x;
  });
  ModelThreads threads({model}, 1);
  const auto submit = [&](double x, int priority) {
    return threads.submit({.model = "m", .inputs = {{x}}, .priority = priority}, [&, x](const Outcome&) {
      if (x == 4) finished.set_value();
    });
  };
  submit(0, 0);
  started.get_future().wait();
  submit(1, 0);
  threads.cancel(submit(2, 0));
  submit(3, 5);
  submit(4, 0);
  released.set_value();
  finished.get_future().wait();
  EXPECT_EQ(order, (Vector{0, 3, 1, 4}));
}

TEST(ModelThreads, TurnsEachFaultIntoAModelError) {
  ModelThreads threads({std::make_shared<FunctionModel>("m", 1, 2,
                                                        [](const Vector& x) {
                                                          if (x[0] < -1) throw 7;
                                                          if (x[0] < 0) throw Error("diverged");
                                                          return x;
                                                        })},
                       1);
  const auto error_of = [&](Request request) {
    const auto outcome = std::make_shared<std::promise<Outcome>>();
    threads.submit(std::move(request), [outcome](Outcome result) { outcome->set_value(std::move(result)); });
    return std::get<ModelError>(outcome->get_future().get().result).type;
  };
  EXPECT_EQ(error_of({.model = "other", .inputs = {{1}}}), "ModelNotFound");
  EXPECT_EQ(error_of({.model = "m", .inputs = {{1, 2}}}), "InvalidInput");
  EXPECT_EQ(error_of({.model = "m", .inputs = {{1}}}), "InvalidOutput");
  EXPECT_EQ(error_of({.model = "m", .inputs = {{-1}}}), "ModelFailed");
  EXPECT_EQ(error_of({.model = "m", .inputs = {{-2}}}), "ModelFailed");
  EXPECT_EQ(error_of({.model = "m", .inputs = {{1}}, .operation = Operation::gradient}),
            "UnsupportedFeature");
}

}  // namespace
}  // namespace shoal
