#pragma once

#include <algorithm>

#include "core/model.hpp"
#include "surrogate/gaussian_process.hpp"
#include "surrogate/training_data.hpp"

namespace shoal::surrogate {

/// A Gaussian process with its data and names: a model that can be saved and served.
/// An input whose values are positive and crowd near zero enters by its logarithm.
class Surrogate final : public Model {
 public:
  static constexpr int format = 1;

  struct Accuracy {
    double error;   ///< The root mean square of the leave-one-out errors.
    double spread;  ///< The standard deviation of the values.
    bool is_logarithmic = false;

    /// Over outputs in one unit, such as a series.
    static Accuracy pooled(const std::vector<Accuracy>& all);
  };

  static Surrogate fit(TrainingData data, const FitOptions& options = {});
  /// Throws InputError for anything but a whole file of a known format.
  static Surrogate load(const std::filesystem::path& file);
  void save(const std::filesystem::path& file) const;

  const TrainingData& data() const { return data_; }
  double log_likelihood() const { return process_.log_likelihood(); }
  std::vector<Accuracy> accuracy() const;  ///< Per output.
  /// Whether no input lies more than a twentieth of the data's range beyond it.
  bool covers(const Vector& x) const;

  // These throw InputError for an input that is not finite, or has no logarithm where one is taken.
  Vector predict(const Vector& x) const;
  /// The predictions, and then their variances.
  Vectors predict_with_variances(const Vector& x) const;
  /// Of the sum of sens[k] times output k.
  Vector gradient(const Vector& x, const Vector& sens) const;
  /// Each output's derivative along the direction.
  Vector slopes(const Vector& x, Vector direction) const;

  void rename(std::string name) { name_ = std::move(name); }
  std::string name() const override { return name_; }
  Sizes input_sizes(const Json& config) const override;
  /// With the config {"variance": true}, one more vector holds the variance of every output.
  Sizes output_sizes(const Json& config) const override;
  Vectors evaluate(const Vectors& inputs, const Json& config) const override;
  bool supports(Operation operation) const override { return operation != Operation::apply_hessian; }
  Vector differentiate(Operation operation, const Derivative& derivative, const Vectors& inputs,
                       const Json& config) const override;

 private:
  /// `make` gets the points as the process sees them.
  Surrogate(TrainingData data, Sizes logarithmic_inputs, const auto& make);

  Vector transformed(Vector x) const;
  Vectors transformed_points() const;
  bool wants_variance(const Json& config) const;

  TrainingData data_;
  Sizes logarithmic_inputs_;
  GaussianProcess process_;
  std::vector<std::ranges::min_max_result<double>> ranges_;
  std::string name_ = "forward";
};

}  // namespace shoal::surrogate
