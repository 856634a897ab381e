// shoal's own server with two small models, for the tests and benchmarks that run programs.

#include <filesystem>
#include <thread>

#include "core/error.hpp"
#include "umbridge/server.hpp"

namespace shoal {
namespace {

Vector twice(Vector vector) {
  for (double& value : vector) value *= 2;
  return vector;
}

/// Doubles a vector of two and one of one. Its config can make it fail, or wait for a file to appear.
class Double final : public Model {
 public:
  std::string name() const override { return "double"; }
  Sizes input_sizes(const Json& /*config*/) const override { return {2, 1}; }
  Sizes output_sizes(const Json& /*config*/) const override { return {2, 1}; }
  bool supports(Operation /*operation*/) const override { return true; }

  Vectors evaluate(const Vectors& inputs, const Json& config) const override {
    const Json* until = config.find("until");
    while (until && !std::filesystem::exists(until->string()))
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    if (config.find("raise") || inputs[1][0] == 13) throw Error("the mesh is tangled");
    return {twice(inputs[0]), twice(inputs[1])};
  }

  Vector differentiate(Operation operation, const Derivative& wanted, const Vectors& inputs,
                       const Json& /*config*/) const override {
    const bool forward = operation == Operation::apply_jacobian;
    if (operation == Operation::apply_hessian || wanted.in_wrt != wanted.out_wrt) {
      return Vector(inputs[forward ? wanted.out_wrt : wanted.in_wrt].size());
    }
    return twice(forward ? wanted.vec : wanted.sens);
  }
};

/// Two numbers in and four out, like the tsunami model. With a `size`, it returns that many as they came.
class Forward final : public Model {
 public:
  std::string name() const override { return "forward"; }
  Sizes input_sizes(const Json& config) const override { return size_or(2, config); }
  Sizes output_sizes(const Json& config) const override { return size_or(4, config); }
  Vectors evaluate(const Vectors& inputs, const Json& config) const override {
    return config.find("size") ? inputs : Vectors{{30.232, 87.982, 1.907, 0.6368}};
  }

 private:
  static Sizes size_or(std::size_t usual, const Json& config) {
    const Json* size = config.find("size");
    return {size ? static_cast<std::size_t>(size->integer()) : usual};
  }
};

}  // namespace
}  // namespace shoal

int main() try {
  shoal::umbridge::serve({std::make_shared<shoal::Double>(), std::make_shared<shoal::Forward>()});
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
