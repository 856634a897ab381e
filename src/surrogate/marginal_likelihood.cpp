#include "surrogate/marginal_likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/portable_math.hpp"

namespace shoal::surrogate {

MarginalLikelihood::MarginalLikelihood(const Vectors& points, const Vectors& outputs)
    : points_(points),
      outputs_(outputs),
      factor_(points.size(), points.size()),
      inverse_root_(points.size(), points.size()) {}

std::optional<Conditioned> MarginalLikelihood::condition(const Hyperparameters& hyperparameters) {
  hyperparameters_ = hyperparameters;
  const std::size_t size = points_.size();
  const std::size_t all = factor_.columns();
  const Kernel kernel(hyperparameters.family, points_, hyperparameters.length_scales);
  for (std::size_t j = 0; j < size; ++j) {
    kernel.correlate(points_[j], j, factor_.column(j));
    factor_(j, j) += hyperparameters.nugget;
  }
  // The padding is an identity matrix, which changes neither the determinant nor the rest of the inverse.
  for (std::size_t j = size; j < all; ++j) {
    for (std::size_t i = j; i < all; ++i) factor_(i, j) = i == j ? 1 : 0;
  }
  if (!factorise(factor_)) return std::nullopt;
  double log_determinant = 0;
  for (std::size_t j = 0; j < all; ++j) {
    log_determinant += 2 * portable::log(factor_(j, j));
    std::fill_n(inverse_root_.column(j), padded(j + 1), 0);
    inverse_root_(j, j) = 1;
  }
  divide_by_transpose(inverse_root_, Shape::upper, factor_);

  // One solve serves the outputs and, in the last row, the constant mean.
  const std::size_t ones = outputs_.size();
  Matrix whitened(ones + 1, size);
  for (std::size_t j = 0; j < size; ++j) {
    for (std::size_t k = 0; k < ones; ++k) whitened(k, j) = outputs_[k][j];
    whitened(ones, j) = 1;
  }
  divide_by_transpose(whitened, Shape::full, factor_);
  Vector overlaps(whitened.rows());
  for (std::size_t j = 0; j < size; ++j)
    add_multiple(overlaps.data(), whitened(ones, j), whitened.column(j), whitened.rows());

  Conditioned result{.means = Vector(ones), .variances = Vector(ones), .weights = Matrix(size, ones)};
  const auto count = static_cast<double>(size);
  for (std::size_t k = 0; k < ones; ++k) result.means[k] = overlaps[k] / overlaps[ones];
  for (std::size_t j = 0; j < size; ++j) {
    for (std::size_t k = 0; k < ones; ++k) {
      // Negated, because the product below is subtracted.
      whitened(k, j) = result.means[k] * whitened(ones, j) - whitened(k, j);
      result.variances[k] += whitened(k, j) * whitened(k, j) / count;
    }
    whitened(ones, j) = 0;
  }
  for (const double variance : result.variances) {
    if (!(variance > 0)) return std::nullopt;
    result.cost += 0.5 * (count * (portable::log(2 * std::numbers::pi * variance) + 1) + log_determinant);
  }
  subtract_product(result.weights, inverse_root_, whitened,
                   {.columns = {0, result.weights.columns()}, .depth = {0, all}, .of_a = Shape::upper});
  return result;
}

/// With K the correlation matrix and a an output's weights over its signal's sd, the derivative of the cost
/// per output is tr(W dK) / 2, where W = K^-1 - (the mean of a a^T).
Vector MarginalLikelihood::gradient(const Conditioned& process) {
  const std::size_t all = factor_.columns();
  const auto outputs = static_cast<double>(outputs_.size());
  Matrix& minus_w = factor_;
  for (std::size_t j = 0; j < all; ++j) std::fill(&minus_w(j - j % block, j), &minus_w(0, j) + all, 0);
  subtract_product(minus_w, inverse_root_, inverse_root_, {{0, all}, {0, all}, Shape::lower, Shape::upper});
  Matrix scaled(all, outputs_.size());
  for (std::size_t k = 0; k < outputs_.size(); ++k)
    add_multiple(scaled.column(k), -1 / (outputs * process.variances[k]), process.weights.column(k), all);
  subtract_product(minus_w, scaled, process.weights, {{0, all}, {0, outputs_.size()}, Shape::lower});

  const Kernel kernel(hyperparameters_.family, points_, hyperparameters_.length_scales);
  const std::size_t axes = hyperparameters_.length_scales.size();
  Vector gradient(axes + 1);
  Matrix buffers(all, 2);
  double* const slopes = buffers.column(1);
  for (std::size_t j = 0; j < points_.size(); ++j) {
    const std::size_t top = j - j % block;
    kernel.correlate(points_[j], j, buffers.column(0), slopes);
    std::fill(slopes + top, slopes + j, 0);
    multiply_each(slopes + top, &minus_w(top, j), all - top);
    for (std::size_t axis = 0; axis < axes; ++axis) {
      const double* coordinates = kernel.axis(axis);
      gradient[axis] -= outputs * second_moment(slopes + top, coordinates + top, coordinates[j], all - top);
    }
    gradient[axes] -= 0.5 * outputs * hyperparameters_.nugget * minus_w(j, j);
  }
  return gradient;
}

Vectors MarginalLikelihood::leave_one_out(const Conditioned& process) const {
  Vector precisions(points_.size());
  for (std::size_t j = 0; j < points_.size(); ++j) {
    for (std::size_t i = 0; i <= j; ++i) precisions[i] += inverse_root_(i, j) * inverse_root_(i, j);
  }
  Vectors errors(outputs_.size(), precisions);
  for (std::size_t k = 0; k < errors.size(); ++k) {
    for (std::size_t i = 0; i < points_.size(); ++i) errors[k][i] = process.weights(i, k) / precisions[i];
  }
  return errors;
}

}  // namespace shoal::surrogate
