#pragma once

#include <filesystem>
#include <memory>

#include "shoal/model.hpp"

namespace shoal {

namespace surrogate {
class Surrogate;
}

/// A Gaussian process, as `shoal surrogate` fits, saves and serves it. Copies share one fit.
class Surrogate {
 public:
  struct Prediction {
    Vector mean;
    Vector sd;  ///< Of a new value, noise included.
  };

  /// `values[i]` holds every output at `points[i]`. The kernel is matern32, matern52 or rbf.
  static Surrogate fit(Vectors points, Vectors values, std::string_view kernel = "matern52");
  static Surrogate load(const std::filesystem::path& file);
  void save(const std::filesystem::path& file) const;

  Vector mean(const Vector& point) const;
  Prediction predict(const Vector& point) const;
  /// Of one output's mean.
  Vector gradient(const Vector& point, std::size_t output = 0) const;
  /// For each output, the root mean square of its leave-one-out errors.
  Vector errors() const;
  /// To serve, or to be a level of a sampler.
  std::shared_ptr<const Model> model() const;

 private:
  explicit Surrogate(std::shared_ptr<const surrogate::Surrogate> fitted) : fitted_(std::move(fitted)) {}
  void check_size(const Vector& point) const;

  std::shared_ptr<const surrogate::Surrogate> fitted_;
};

}  // namespace shoal
