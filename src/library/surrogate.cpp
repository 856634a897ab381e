#include "shoal/surrogate.hpp"

#include "surrogate/surrogate.hpp"

namespace shoal {
namespace {

std::vector<std::string> numbered(char letter, std::size_t count) {
  std::vector<std::string> names;
  while (names.size() < count) names.push_back(fmt::format("{}{}", letter, names.size()));
  return names;
}

}  // namespace

Surrogate Surrogate::fit(Vectors points, Vectors values, std::string_view kernel) {
  if (points.empty() || points.size() != values.size())
    throw InputError("there are {} points, and values for {}", points.size(), values.size());
  const std::size_t inputs = points[0].size(), outputs = values[0].size();
  surrogate::TrainingData data{.input_names = numbered('x', inputs),
                               .output_names = numbered('y', outputs),
                               .input_sizes = {inputs},
                               .output_sizes = {outputs},
                               .points = std::move(points),
                               .values = std::move(values)};
  return Surrogate(std::make_shared<surrogate::Surrogate>(
      surrogate::Surrogate::fit(std::move(data), {.family = surrogate::family_named(kernel)})));
}

Surrogate Surrogate::load(const std::filesystem::path& file) {
  return Surrogate(std::make_shared<surrogate::Surrogate>(surrogate::Surrogate::load(file)));
}

void Surrogate::save(const std::filesystem::path& file) const {
  fitted_->save(file);
}

Vector Surrogate::mean(const Vector& point) const {
  check_size(point);
  return fitted_->predict(point);
}

Surrogate::Prediction Surrogate::predict(const Vector& point) const {
  check_size(point);
  Vectors both = fitted_->predict_with_variances(point);
  for (double& variance : both[1]) variance = std::sqrt(variance);
  return {std::move(both[0]), std::move(both[1])};
}

Vector Surrogate::gradient(const Vector& point, std::size_t output) const {
  check_size(point);
  Vector weights(fitted_->data().output_names.size());
  if (output >= weights.size()) throw InputError("there is no output {} among {}", output, weights.size());
  weights[output] = 1;
  return fitted_->gradient(point, weights);
}

Vector Surrogate::errors() const {
  Vector errors;
  for (const surrogate::Surrogate::Accuracy& accuracy : fitted_->accuracy()) errors.push_back(accuracy.error);
  return errors;
}

std::shared_ptr<const Model> Surrogate::model() const {
  return fitted_;
}

void Surrogate::check_size(const Vector& point) const {
  const std::size_t inputs = fitted_->data().input_names.size();
  if (point.size() != inputs)
    throw InputError("the surrogate takes {} numbers, not {}", inputs, point.size());
}

}  // namespace shoal
