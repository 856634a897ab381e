#include "surrogate/marginal_likelihood.hpp"

#include <Eigen/Cholesky>
#include <numbers>

#include "surrogate/matern.hpp"

namespace shoal::surrogate {
namespace {

using Eigen::Index;
using Eigen::Lower;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using Block = Eigen::Ref<MatrixXd>;

// Eigen inverts by solving against the identity, which takes three times the arithmetic of these
// two recursions (LAPACK's trtri and lauum). Both need zeros above the diagonal.
constexpr Index smallest_split = 32;

/// Replaces L by its inverse.
void invert_lower(Block factor) {
  const Index size = factor.rows();
  if (size <= smallest_split) {
    MatrixXd inverse = MatrixXd::Identity(size, size);
    factor.triangularView<Lower>().solveInPlace(inverse);
    factor = inverse;
    return;
  }
  const Index top = size / 2;
  const Block first = factor.topLeftCorner(top, top);
  const Block second = factor.bottomRightCorner(size - top, size - top);
  Block corner = factor.bottomLeftCorner(size - top, top);
  invert_lower(first);
  invert_lower(second);
  const MatrixXd partial = -corner * first.triangularView<Lower>();
  corner.noalias() = second.triangularView<Lower>() * partial;
}

/// Replaces L by the lower half of L^T L.
void square_lower(Block factor) {
  const Index size = factor.rows();
  if (size <= smallest_split) {
    factor = factor.transpose().lazyProduct(factor).eval();
    return;
  }
  const Index top = size / 2;
  Block first = factor.topLeftCorner(top, top);
  const Block second = factor.bottomRightCorner(size - top, size - top);
  Block corner = factor.bottomLeftCorner(size - top, top);
  square_lower(first);
  first.selfadjointView<Lower>().rankUpdate(corner.transpose());
  corner = second.triangularView<Lower>().transpose() * corner;
  square_lower(second);
}

Vector to_vector(const VectorXd& column) {
  return {column.begin(), column.end()};
}

/// The cost's derivative by a hyperparameter is tr(W dK) / 2; `w` holds the lower half of W.
Vector cost_gradient(const Matern& kernel, const MatrixXd& slopes, const MatrixXd& w,
                     const Hyperparameters& hyperparameters) {
  const Index size = w.rows();
  Vector gradient(hyperparameters.length_scales.size());
  Eigen::ArrayXd weighted(size);
  for (Index j = 0; j < size; ++j) {
    const Index below = size - j;
    weighted.head(below) = w.col(j).tail(below).array() * slopes.col(j).segment(j, below).array();
    for (std::size_t axis = 0; axis < gradient.size(); ++axis) {
      const Eigen::Map<const Eigen::ArrayXd> coordinates(kernel.axis(axis) + j, below);
      gradient[axis] += (weighted.head(below) * (coordinates - coordinates[0]).square()).sum();
    }
  }
  gradient.push_back(0.5 * hyperparameters.nugget * w.trace());
  return gradient;
}

}  // namespace

std::optional<Conditioned> condition(const Vectors& points, const Vectors& outputs,
                                     const Hyperparameters& hyperparameters) {
  const auto size = static_cast<Index>(points.size());
  const auto output_count = static_cast<Index>(outputs.size());
  const Matern kernel(points, hyperparameters.length_scales);
  MatrixXd storage(kernel.padded_size(), size);
  MatrixXd slopes(kernel.padded_size(), size);
  for (Index j = 0; j < size; ++j) kernel.correlate(points[j], j, &storage(0, j), &slopes(0, j));

  Block matrix = storage.topRows(size);
  matrix.diagonal().array() += hyperparameters.nugget;
  const Eigen::LLT<Block> cholesky(matrix);  // In place.
  if (cholesky.info() != Eigen::Success) return std::nullopt;
  const double log_determinant = 2 * matrix.diagonal().array().log().sum();

  // One solve serves the outputs and, in the last column, the constant mean.
  MatrixXd values = MatrixXd::Ones(size, output_count + 1);
  for (Index k = 0; k < output_count; ++k) values.col(k) = VectorXd::Map(outputs[k].data(), size);
  MatrixXd solved = values;
  cholesky.solveInPlace(solved);

  matrix.triangularView<Eigen::StrictlyUpper>().setZero();
  invert_lower(matrix);
  square_lower(matrix);

  Conditioned result;
  const auto count = static_cast<double>(size);
  for (Index k = 0; k < output_count; ++k) {
    const double mean = solved.col(k).sum() / solved.col(output_count).sum();
    auto weights = solved.col(k);
    weights -= mean * solved.col(output_count);
    const double variance = ((values.col(k).array() - mean) * weights.array()).sum() / count;
    if (!(variance > 0)) return std::nullopt;
    result.cost += 0.5 * (count * (std::log(2 * std::numbers::pi * variance) + 1) + log_determinant);
    result.means.push_back(mean);
    result.weights.push_back(to_vector(weights));
    result.leave_one_out.push_back(to_vector(weights.cwiseQuotient(matrix.diagonal())));
    weights /= std::sqrt(variance);
  }

  MatrixXd w = matrix * static_cast<double>(output_count);
  w.selfadjointView<Lower>().rankUpdate(solved.leftCols(output_count), -1);
  result.gradient = cost_gradient(kernel, slopes, w, hyperparameters);
  return result;
}

}  // namespace shoal::surrogate
