#include <shoal/sampler.hpp>
#include <shoal/umbridge.hpp>

#include "pendulum.hpp"

int main(int argc, char** argv) try {
  std::shared_ptr<const shoal::Model> model = std::make_shared<Pendulum>();
  if (argc > 1) model = std::make_shared<shoal::RemoteModel>(argv[1]);

  const shoal::InverseProblem problem{
      .priors = {shoal::Prior::uniform(1, 1.5), shoal::Prior::half_normal(0.5)},
      .levels = {{.surrogate_points = 64},
                 {.model = model, .config = shoal::Json::Object{{"steps", 100}}},
                 {.model = model}},
      .data = model->evaluate({{1.2, 0.3}}, shoal::Json::Object{})[0],
      .sd = shoal::Vector(4, 0.01)};
  const shoal::Posterior posterior = shoal::sample(problem, {.threads = 2});

  for (const auto& parameter : posterior.parameters)
    fmt::print("{:.3f} +- {:.3f}\n", parameter.mean, parameter.sd);
  return posterior.converged ? 0 : 3;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
