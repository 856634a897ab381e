#pragma once

#include <array>
#include <cmath>

#include "infer/problem.hpp"
#include "support/function_model.hpp"

// Problems whose posteriors are known exactly or by quadrature.
namespace shoal::testing {

struct Truth {
  Vector means;
  Vector sds;
};

/// A function as a model, with its gradient by central differences.
class Differentiable final : public FunctionModel {
 public:
  using FunctionModel::FunctionModel;

  bool supports(Operation /*operation*/) const override { return true; }
  Vector differentiate(Operation /*operation*/, const Derivative& derivative, const Vectors& inputs,
                       const Json& config) const override {
    constexpr double step = 1e-6;
    Vector gradient(inputs[0].size());
    Vectors moved = inputs;
    for (std::size_t i = 0; i < gradient.size(); ++i) {
      for (const double sign : {-1, 1}) {
        moved[0][i] += sign * step;
        gradient[i] += sign * infer::dot(derivative.sens, evaluate(moved, config)[0]) / (2 * step);
        moved[0][i] = inputs[0][i];
      }
    }
    return gradient;
  }
};

inline infer::Level direct_level(std::size_t inputs, std::size_t outputs, FunctionModel::Function function) {
  return {.source =
              infer::Direct{std::make_shared<Differentiable>("model", inputs, outputs, std::move(function))}};
}

/// Three biased levels of a linear model, with a standard normal prior on three parameters.
inline infer::Problem linear_problem() {
  const auto level = [](double slope, double bias, double variance) {
    infer::Level result = direct_level(3, 4, [=](const Vector& t) {
      return Vector{slope * (t[0] + 0.5 * t[1]) + 3 * bias, slope * (t[1] - 0.5 * t[2]) - 2 * bias,
                    slope * (0.5 * t[0] + t[2]) + 2 * bias, slope * (t[0] - t[1] + 0.5 * t[2]) + bias};
    });
    result.variance_scale = variance / 0.09;
    return result;
  };
  return {.prior = infer::Prior(std::vector(3, infer::Distribution::normal(0, 1))),
          .likelihood = {{1, -0.5, 0.8, 1.6}, infer::Covariance::diagonal(Vector(4, 0.09))},
          .levels = {level(0.8, 0.1, 0.36), level(0.9, 0.05, 0.16), level(1, 0, 0.09)}};
}

inline const Truth linear_truth{{1.098752, -0.337883, 0.259978}, {0.229998, 0.229998, 0.318757}};

/// Arrival times and heights at two far gauges. `roughness` adds ripples that no correction can learn.
inline Vector ridge_outputs(const Vector& point, int level, double roughness = 0) {
  const double x = point[0];
  const double y = point[1];
  const double near = std::hypot(x - 400, y - 100);
  const double far = std::hypot(x - 1150, y - 450);
  Vector f{near / 13.5, far / 13.5, 38.6 * (1 + 0.15 * std::sin(y / 110)) / std::sqrt(near),
           22 * (1 + 0.2 * std::sin(y / 150)) / std::sqrt(far)};
  if (level == 2) {
    f[0] += roughness * std::sin(1.7 * x + 2.3 * y);
    f[1] += roughness * std::cos(2.9 * x - 1.3 * y);
    return f;
  }
  f[0] += 0.8 + 0.6 * std::sin(y / 40);
  f[1] += 1.2 + 0.8 * std::cos((x + y) / 45);
  f[2] += -0.2 + 0.08 * std::sin(x / 30 + y / 35);
  f[3] -= 0.06;
  if (level == 0) {
    f[0] += 0.1 * std::sin(x / 23) * std::cos(y / 31);
    f[1] += 0.1 * std::cos(x / 29) * std::sin(y / 19);
  }
  return f;
}

/// A curved ridge of a posterior, like the tsunami's.
inline infer::Problem ridge_problem(double roughness = 0) {
  infer::Problem problem{
      .prior = infer::Prior(std::vector(2, infer::Distribution::uniform(-200, 200))),
      .likelihood = {{30.7, 91.2, 1.92, 0.64}, infer::Covariance::diagonal({0.25, 0.25, 0.015, 0.015})}};
  for (const int level : {0, 1, 2}) {
    problem.levels.push_back(
        direct_level(2, 4, [=](const Vector& x) { return ridge_outputs(x, level, roughness); }));
    problem.levels.back().variance_scale = std::array{10, 5, 1}[level];
  }
  return problem;
}

inline const Truth ridge_truth{{1.283, 6.353}, {19.767, 50.475}};

/// A density of the plane, as the finest of three levels. The coarsest is half of it, shifted.
inline infer::Problem analytic_problem(double (*log_density)(double, double), double reach) {
  infer::Problem problem{.prior = infer::Prior(std::vector(2, infer::Distribution::uniform(-reach, reach)))};
  for (const double bias : {1.0, 0.5, 0.0}) {
    problem.levels.push_back(direct_level(2, 1, [=](const Vector& p) {
      return Vector{log_density(p[0] - 0.3 * bias, p[1] + 0.2 * bias) / (1 + bias)};
    }));
  }
  return problem;
}

inline double banana(double x, double y) {
  const double a = x / 2;
  const double b = 2 * y + 0.4 * (x * x + 4) - 4;
  return -0.5 * (a * a - a * b + b * b) / 0.75;
}

inline double donut(double x, double y) {
  return -std::pow(std::hypot(x, y) - 2.6, 2) / 0.033;
}

inline double mixture(double x, double y) {
  const auto bump = [&](double a, double b, double variance) {
    return std::exp(-0.5 * ((x - a) * (x - a) + (y - b) * (y - b)) / variance) / variance;
  };
  return std::log(bump(-1.5, -1.5, 0.8) + bump(1.5, 1.5, 0.8) + bump(-2, 2, 0.5));
}

inline const Truth banana_truth{{0, 0.4}, {2, std::sqrt(1.53)}};
inline const Truth donut_truth{{0, 0}, Vector(2, std::sqrt(3.40475))};
inline const Truth mixture_truth{{-2.0 / 3, 2.0 / 3}, Vector(2, std::sqrt(3.088889))};

}  // namespace shoal::testing
