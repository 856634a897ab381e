#include "infer/covariance.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <cmath>

#include "core/error.hpp"

namespace shoal::infer {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// An axis that needs this many times the stretch of the tightest has met no wall yet. Its growth
/// must not come at the others' cost, or a drifting chain would flatten the shape onto its path.
constexpr double free_stretch = 4;
constexpr double max_stretch = 100;

Matrix unpack(const Vector& factor, Eigen::Index size) {
  if (std::ssize(factor) == size) return Eigen::VectorXd::Map(factor.data(), size).asDiagonal();
  return Matrix::Map(factor.data(), size, size);
}

Vector pack(const Matrix& factor) {
  return {factor.data(), factor.data() + factor.size()};
}

Matrix cholesky_factor(const Matrix& matrix) {
  const Eigen::LLT<Matrix> cholesky(matrix);
  if (cholesky.info() != Eigen::Success) throw InputError("the matrix is not positive definite");
  return cholesky.matrixL();
}

double dot(const double* a, const double* b, std::size_t size) {
  return Eigen::VectorXd::Map(a, size).dot(Eigen::VectorXd::Map(b, size));
}

}  // namespace

Covariance Covariance::diagonal(const Vector& variances) {
  Vector factor;
  for (const double variance : variances) factor.push_back(std::sqrt(variance));
  return {variances.size(), std::move(factor)};
}

Covariance Covariance::full(const Vectors& rows) {
  const std::size_t size = rows.size();
  for (const Vector& row : rows) {
    if (row.size() != size)
      throw InputError("the matrix has {} rows, but a row of {} numbers", size, row.size());
  }
  Matrix matrix(size, size);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) {
      if (std::abs(rows[i][j] - rows[j][i]) > 1e-9 * std::sqrt(std::abs(rows[i][i] * rows[j][j]))) {
        throw InputError("the matrix is not symmetric: row {}, column {} differs from its mirror", i + 1,
                         j + 1);
      }
      matrix(i, j) = rows[i][j];
    }
  }
  return {size, pack(cholesky_factor(matrix))};
}

double Covariance::variance(std::size_t index) const {
  if (is_diagonal()) return factor_[index] * factor_[index];
  const double* row = &factor_[index * size_];
  return dot(row, row, index + 1);
}

void Covariance::draw(const Vector& mean, RandomStream& random, Vector& x) const {
  for (double& z : x) z = random.normal();
  for (std::size_t i = size_; i-- > 0;) {
    x[i] = mean[i] + (is_diagonal() ? factor_[i] * x[i] : dot(&factor_[i * size_], x.data(), i + 1));
  }
}

void Covariance::whiten(std::span<double> x) const {
  for (std::size_t i = 0; i < size_; ++i) {
    x[i] = is_diagonal() ? x[i] / factor_[i]
                         : (x[i] - dot(&factor_[i * size_], x.data(), i)) / factor_[i * size_ + i];
  }
}

double Covariance::distance_squared(Vector x, const Vector& centre) const {
  for (std::size_t i = 0; i < size_; ++i) x[i] -= centre[i];
  whiten(x);
  return dot(x.data(), x.data(), size_);
}

Covariance Covariance::scaled(double factor) const {
  Covariance result = *this;
  for (double& entry : result.factor_) entry *= std::sqrt(factor);
  return result;
}

Covariance Covariance::plus_diagonal(const Vector& variances) const {
  if (is_diagonal()) {
    Vector sums = variances;
    for (std::size_t i = 0; i < size_; ++i) sums[i] += variance(i);
    return diagonal(sums);
  }
  const Matrix factor = unpack(factor_, size_);
  Matrix sum = factor * factor.transpose();
  sum.diagonal() += Eigen::VectorXd::Map(variances.data(), size_);
  return {size_, pack(cholesky_factor(sum))};
}

Covariance Covariance::reshaped(const Vectors& deviations, double weight) const {
  // In whitened coordinates the present shape is the identity, whatever the parameters' units.
  Matrix whitened(deviations.size(), size_);
  for (std::size_t i = 0; i < deviations.size(); ++i) {
    whitened.row(i) = Eigen::RowVectorXd::Map(deviations[i].data(), size_);
    whiten({&whitened(i, 0), size_});
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> axes(whitened.transpose() * whitened /
                                                            whitened.rows());
  if (axes.info() != Eigen::Success) return *this;
  Eigen::ArrayXd stretches = axes.eigenvalues().array().max(0);
  stretches = weight * stretches + (1 - weight) * std::min(stretches.mean(), 1.0);
  if (!std::isnormal(stretches.minCoeff())) return *this;
  stretches /= std::exp(stretches.min(free_stretch * stretches.minCoeff()).log().mean());
  stretches = stretches.min(max_stretch);
  const Matrix shape =
      axes.eigenvectors() * stretches.matrix().asDiagonal() * axes.eigenvectors().transpose();
  return {size_, pack(unpack(factor_, size_) * cholesky_factor(shape))};
}

}  // namespace shoal::infer
