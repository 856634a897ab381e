#pragma once

#include <functional>
#include <memory>

#include "core/model.hpp"

namespace shoal::testing {

/// A model with one input and one output vector, made from a function.
class FunctionModel : public Model {
 public:
  using Function = std::function<Vector(const Vector&)>;

  FunctionModel(std::string name, std::size_t inputs, std::size_t outputs, Function function)
      : name_(std::move(name)), inputs_(inputs), outputs_(outputs), function_(std::move(function)) {}

  std::string name() const override { return name_; }
  Sizes input_sizes(const Json& /*config*/) const override { return {inputs_}; }
  Sizes output_sizes(const Json& /*config*/) const override { return {outputs_}; }
  Vectors evaluate(const Vectors& inputs, const Json& /*config*/) const override {
    Vectors outputs;
    outputs.push_back(function_(inputs[0]));
    return outputs;
  }

 private:
  std::string name_;
  std::size_t inputs_;
  std::size_t outputs_;
  Function function_;
};

}  // namespace shoal::testing
