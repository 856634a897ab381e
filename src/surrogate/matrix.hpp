#pragma once

#include <cstddef>
#include <vector>

// Dense linear algebra whose every sum has one fixed order, so that all SIMD targets give the same bits.
namespace shoal::surrogate {

/// Every size here is a multiple of this.
constexpr std::size_t block = 16;

constexpr std::size_t padded(std::size_t size) {
  return (size + block - 1) / block * block;
}

/// Column by column, with its sizes padded, and at first zero.
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns)
      : rows_(padded(rows)), columns_(padded(columns)), lines_(stride() * columns_ / line_size) {}

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  /// An odd number of cache lines, so that the entries of a row do not evict each other.
  std::size_t stride() const { return rows_ + line_size; }

  double* column(std::size_t j) { return reinterpret_cast<double*>(lines_.data()) + j * stride(); }
  const double* column(std::size_t j) const {
    return reinterpret_cast<const double*>(lines_.data()) + j * stride();
  }
  double& operator()(std::size_t i, std::size_t j) { return column(j)[i]; }
  double operator()(std::size_t i, std::size_t j) const { return column(j)[i]; }

 private:
  static constexpr std::size_t line_size = 8;
  struct alignas(64) Line {
    double values[line_size];
  };

  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::vector<Line> lines_;
};

/// Which entries of a matrix matter. Blocks on the diagonal count whole.
enum class Shape { full, lower, upper };

struct Range {
  std::size_t begin;
  std::size_t end;
};

/// A part of the product A B^T: these columns of it, summed over these columns of A and B.
struct Product {
  Range columns;
  Range depth;
  Shape wanted = Shape::full;  ///< Full or lower.
  Shape of_a = Shape::full;    ///< Full or upper.
};

/// Subtracts that part from C, which may be A or B if the two ranges are apart.
void subtract_product(Matrix& c, const Matrix& a, const Matrix& b, const Product& part);

/// Replaces the lower half by its Cholesky factor. False if the matrix is not positive definite.
bool factorise(Matrix& matrix);
/// Replaces X, which is full or upper, by X L^-T.
void divide_by_transpose(Matrix& x, Shape shape, const Matrix& factor);

double dot(const double* a, const double* b, std::size_t size);
/// The sum of weights[i] (x[i] - centre).
double first_moment(const double* weights, const double* x, double centre, std::size_t size);
/// The sum of weights[i] (x[i] - centre)^2.
double second_moment(const double* weights, const double* x, double centre, std::size_t size);
/// Adds factor times x to y.
void add_multiple(double* y, double factor, const double* x, std::size_t size);
/// Multiplies each entry of y by that of x.
void multiply_each(double* y, const double* x, std::size_t size);
/// The squared length of U^T x, for an upper U.
double squared_image(const Matrix& upper, const double* x);

}  // namespace shoal::surrogate
