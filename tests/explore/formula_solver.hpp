#pragma once

#include <cmath>
#include <numbers>

#include "explore/solver.hpp"
#include "explore/statistics.hpp"

namespace shoal::explore {

/// A model of one output that is a formula of the question and the level. Each level takes four times as
/// long.
class FormulaSolver final : public Solver {
 public:
  using Formula = std::function<double(const Question&, std::size_t level)>;

  FormulaSolver(std::size_t dimensions, Formula formula)
      : dimensions_(dimensions), formula_(std::move(formula)) {}

  std::size_t dimensions() const override { return dimensions_; }
  std::size_t outputs() const override { return 1; }
  std::vector<Answers> solve(const std::string& /*phase*/, const std::vector<Batch>& batches) override {
    std::vector<Answers> answers;
    for (const Batch& batch : batches) {
      Vector values;
      for (std::size_t i = 0; i < batch.count; ++i) values.push_back(formula_(batch.ask(i), batch.level));
      answers.push_back({{values}, Vector(batch.count, std::pow(4.0, batch.level))});
      solves += batch.count;
    }
    return answers;
  }

  std::size_t solves = 0;

 private:
  std::size_t dimensions_;
  Formula formula_;
};

inline bool covers(const Estimate& estimate, double exact) {
  return estimate.low <= exact && exact <= estimate.high;
}

/// With a = 7 and b = 0.1.
struct Ishigami {
  static constexpr double pi4 = std::numbers::pi * std::numbers::pi * std::numbers::pi * std::numbers::pi;
  static constexpr double alone[]{(1 + 0.1 * pi4 / 5) * (1 + 0.1 * pi4 / 5) / 2, 49.0 / 8, 0};
  static constexpr double joint = 0.01 * pi4 * pi4 * 8 / 225;
  static constexpr double in_all[]{alone[0] + joint, alone[1], joint};
  static constexpr double variance = alone[0] + alone[1] + joint;

  double operator()(const Question& question, std::size_t /*level*/) const {
    const auto x = [&](std::size_t i) { return std::numbers::pi * (2 * question.unit[i] - 1); };
    return std::sin(x(0)) * (1 + 0.1 * std::pow(x(2), 4)) + 7 * std::pow(std::sin(x(1)), 2);
  }
};

}  // namespace shoal::explore
