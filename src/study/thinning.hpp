#pragma once

#include <algorithm>
#include <vector>

namespace shoal::study {

/// The least stride that leaves at most `most` of `count` items.
inline std::size_t stride_for(std::size_t count, std::size_t most) {
  return std::max<std::size_t>(1, (count + most - 1) / most);
}

template <class T>
std::vector<T> every(std::size_t stride, const std::vector<T>& items) {
  std::vector<T> kept;
  for (std::size_t i = 0; i < items.size(); i += stride) kept.push_back(items[i]);
  return kept;
}

}  // namespace shoal::study
