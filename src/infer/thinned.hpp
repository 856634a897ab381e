#pragma once

#include <cstddef>
#include <vector>

namespace shoal::infer {

/// An evenly spaced sample of a series of any length, in bounded memory.
template <class T>
class Thinned {
 public:
  explicit Thinned(std::size_t capacity) : capacity_(capacity) {}

  /// Calls `make` only for an item that is kept.
  void offer(const auto& make) {
    if ((seen_++ & (stride_ - 1)) != 0) return;
    items_.push_back(make());
    if (items_.size() <= capacity_) return;
    for (std::size_t i = 1; 2 * i < items_.size(); ++i) items_[i] = std::move(items_[2 * i]);
    items_.resize((items_.size() + 1) / 2);
    stride_ *= 2;
  }

  const std::vector<T>& items() const { return items_; }

 private:
  std::size_t capacity_;
  std::size_t seen_ = 0;
  std::size_t stride_ = 1;  // A power of 2.
  std::vector<T> items_;
};

}  // namespace shoal::infer
