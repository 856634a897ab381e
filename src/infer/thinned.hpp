#pragma once

#include <cstddef>
#include <vector>

namespace shoal::infer {

/// An evenly spaced sample of a series of any length, in bounded memory.
template <class T>
class Thinned {
 public:
  explicit Thinned(std::size_t capacity) : capacity_(capacity) {}

  void add(const T& item) {
    if (seen_++ % stride_ != 0) return;
    items_.push_back(item);
    if (items_.size() <= capacity_) return;
    for (std::size_t i = 1; 2 * i < items_.size(); ++i) items_[i] = std::move(items_[2 * i]);
    items_.resize((items_.size() + 1) / 2);
    stride_ *= 2;
  }

  const std::vector<T>& items() const { return items_; }

 private:
  std::size_t capacity_;
  std::size_t seen_ = 0;
  std::size_t stride_ = 1;
  std::vector<T> items_;
};

}  // namespace shoal::infer
