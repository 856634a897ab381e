#include "explore/valley.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <numeric>

namespace shoal::explore {

Vectors valley_axes(const Vectors& points, const Vector& values, const Vector& units) {
  Sizes order(points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return values[i]; });
  const auto size = std::ssize(units);
  const auto column = [&](const Vector& x) { return Eigen::Map<const Eigen::VectorXd>(x.data(), size); };
  Eigen::MatrixXd spread = Eigen::MatrixXd::Zero(size, size);
  for (std::size_t rank = 1; rank <= points.size() / 2; ++rank) {
    const Eigen::VectorXd gap =
        (column(points[order[rank]]) - column(points[order[0]])).cwiseQuotient(column(units));
    spread.noalias() += gap * gap.transpose();
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(spread);
  Vectors axes;
  for (Eigen::Index k = 0; k < size; ++k) {
    const Eigen::VectorXd axis = solver.eigenvectors().col(k).cwiseQuotient(column(units));
    axes.emplace_back(axis.begin(), axis.end());
  }
  return axes;
}

}  // namespace shoal::explore
