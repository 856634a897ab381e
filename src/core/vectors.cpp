#include "core/vectors.hpp"

#include <numeric>

namespace shoal {

Vectors split(const Vector& numbers, const Sizes& sizes) {
  Vectors vectors;
  const double* next = numbers.data();
  for (const std::size_t size : sizes) {
    vectors.emplace_back(next, next + size);
    next += size;
  }
  return vectors;
}

Vector join(const Vectors& vectors) {
  Vector numbers;
  for (const Vector& vector : vectors) numbers.insert(numbers.end(), vector.begin(), vector.end());
  return numbers;
}

Vectors transposed(const Vectors& rows) {
  Vectors columns(rows.empty() ? 0 : rows.front().size());
  for (const Vector& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) columns[i].push_back(row[i]);
  }
  return columns;
}

std::size_t total(const Sizes& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::size_t{0});
}

Vectors to_vectors(const Json& lists) {
  Vectors vectors;
  for (const Json& list : lists.array()) {
    Vector& vector = vectors.emplace_back();
    for (const Json& number : list.array()) vector.push_back(number.number());
  }
  return vectors;
}

}  // namespace shoal
