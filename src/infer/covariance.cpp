#include "infer/covariance.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/portable_math.hpp"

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

Matrix stacked(const Vectors& rows) {
  Matrix matrix(rows.size(), rows.front().size());
  for (std::size_t i = 0; i < rows.size(); ++i) std::ranges::copy(rows[i], &matrix(i, 0));
  return matrix;
}

/// In whitened coordinates the covariance is the identity, whatever the parameters' units.
Matrix whitened_mean_square(const Covariance& covariance, const Vectors& deviations) {
  Matrix rows = stacked(deviations);
  for (Eigen::Index i = 0; i < rows.rows(); ++i) covariance.whiten({&rows(i, 0), covariance.size()});
  return rows.transpose() * rows / rows.rows();
}

}  // namespace

double dot(std::span<const double> a, std::span<const double> b) {
  return Eigen::VectorXd::Map(a.data(), std::ssize(a)).dot(Eigen::VectorXd::Map(b.data(), std::ssize(a)));
}

void add_multiple(double factor, std::span<const double> x, std::span<double> sums) {
  Eigen::VectorXd::Map(sums.data(), std::ssize(x)) += factor * Eigen::VectorXd::Map(x.data(), std::ssize(x));
}

Vector mean_of(const Vectors& points) {
  Vector mean(points.front().size());
  for (const Vector& point : points) add_multiple(1 / static_cast<double>(points.size()), point, mean);
  return mean;
}

Vectors deviations_from(const Vector& centre, Vectors points) {
  for (Vector& point : points) add_multiple(-1, centre, point);
  return points;
}

std::vector<Axis> principal_axes(const Vectors& deviations, double least) {
  const Matrix rows = stacked(deviations);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> gram(rows * rows.transpose() / rows.rows());
  std::vector<Axis> axes;
  if (gram.info() != Eigen::Success) return axes;
  least = std::max(least, 1e-10 * gram.eigenvalues().maxCoeff());  // The rest is round-off.
  for (Eigen::Index k = 0; k < rows.rows(); ++k) {
    if (!(gram.eigenvalues()[k] > least)) continue;
    const Eigen::VectorXd direction = (rows.transpose() * gram.eigenvectors().col(k)).normalized();
    axes.push_back({Vector(direction.begin(), direction.end()), gram.eigenvalues()[k]});
  }
  return axes;
}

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
  return dot(row(index, index + 1), row(index, index + 1));
}

double Covariance::log_volume() const {
  double sum = 0;
  for (std::size_t i = 0; i < size_; ++i) sum += portable::log(pivot(i));
  return sum;
}

void Covariance::colour(std::span<double> x) const {
  for (std::size_t i = size_; i-- > 0;) x[i] = is_diagonal() ? factor_[i] * x[i] : dot(row(i, i + 1), x);
}

void Covariance::colour_transposed(std::span<double> x) const {
  for (std::size_t i = 0; i < size_; ++i) {
    if (!is_diagonal()) add_multiple(x[i], row(i, i), x);
    x[i] *= pivot(i);
  }
}

void Covariance::whiten(std::span<double> x) const {
  if (is_diagonal()) {
    Eigen::ArrayXd::Map(x.data(), size_) /= Eigen::ArrayXd::Map(factor_.data(), size_);
  } else {
    for (std::size_t i = 0; i < size_; ++i) x[i] = (x[i] - dot(row(i, i), x)) / pivot(i);
  }
}

void Covariance::whiten_transposed(std::span<double> x) const {
  for (std::size_t i = size_; i-- > 0;) {
    x[i] /= pivot(i);
    if (!is_diagonal()) add_multiple(-x[i], row(i, i), x);
  }
}

void Covariance::draw(const Vector& mean, RandomStream& random, Vector& x, double stretch) const {
  x.resize(size_);
  for (double& z : x) z = stretch * random.normal();
  colour(x);
  add_multiple(1, mean, x);
}

double Covariance::distance_squared(const Vector& x, const Vector& centre) const {
  thread_local Vector deviation;
  deviation = x;
  add_multiple(-1, centre, deviation);
  whiten(deviation);
  return dot(deviation, deviation);
}

Covariance Covariance::scaled(double factor) const {
  Covariance result = *this;
  for (double& entry : result.factor_) entry *= std::sqrt(factor);
  return result;
}

Covariance Covariance::blended(const Vectors& deviations, double weight) const {
  const Matrix blend =
      weight * whitened_mean_square(*this, deviations) + (1 - weight) * Matrix::Identity(size_, size_);
  const Eigen::LLT<Matrix> cholesky(blend);
  if (cholesky.info() != Eigen::Success) return *this;
  return {size_, pack(unpack(factor_, size_) * Matrix(cholesky.matrixL()))};
}

Covariance Covariance::matched(const Vectors& deviations, Vectors gradients, bool in_full) const {
  // Along an axis that the points leave open, nothing changes.
  const Matrix nudge = 1e-5 * Matrix::Identity(size_, size_);
  for (Vector& gradient : gradients) colour_transposed(gradient);
  const Matrix pulls = stacked(gradients);
  const Matrix curvature = pulls.transpose() * pulls / pulls.rows() + nudge;
  const Matrix spread = whitened_mean_square(*this, deviations) + nudge;
  Matrix factor =
      (spread.diagonal().array() / curvature.diagonal().array()).sqrt().sqrt().matrix().asDiagonal();
  if (const Eigen::LLT<Matrix> root(curvature); in_full && root.info() == Eigen::Success) {
    // The shape S solves S curvature S = spread.
    const Matrix lower = root.matrixL();
    const Matrix middle =
        Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(lower.transpose() * spread * lower).operatorSqrt();
    const Matrix inverse = lower.triangularView<Eigen::Lower>().solve(Matrix::Identity(size_, size_));
    const Eigen::LLT<Matrix> shape(inverse.transpose() * middle * inverse);
    if (shape.info() == Eigen::Success && middle.allFinite()) factor = shape.matrixL();
  }
  if (!factor.allFinite() || !(factor.diagonal().minCoeff() > 0)) return *this;
  return {size_, pack(unpack(factor_, size_) * factor)};
}

Covariance Covariance::reshaped(const Vectors& deviations, double weight) const {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> axes(whitened_mean_square(*this, deviations));
  if (axes.info() != Eigen::Success) return *this;
  Eigen::ArrayXd stretches = axes.eigenvalues().array().max(0);
  stretches = weight * stretches + (1 - weight) * std::min(stretches.mean(), 1.0);
  if (!std::isnormal(stretches.minCoeff())) return *this;
  const Eigen::ArrayXd held = stretches.min(free_stretch * stretches.minCoeff());
  stretches /= portable::exp(held.unaryExpr([](double stretch) { return portable::log(stretch); }).mean());
  stretches = stretches.min(max_stretch);
  const Matrix shape =
      axes.eigenvectors() * stretches.matrix().asDiagonal() * axes.eigenvectors().transpose();
  return {size_, pack(unpack(factor_, size_) * cholesky_factor(shape))};
}

}  // namespace shoal::infer
