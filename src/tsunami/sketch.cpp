#include "tsunami/sketch.hpp"

#include <cmath>
#include <optional>
#include <utility>

namespace shoal::tsunami {
namespace {

constexpr int max_side = 512;

int pixels_for(int cells) {
  const int cells_per_pixel = (cells + max_side - 1) / max_side;
  return cells / cells_per_pixel;
}

}  // namespace

Sketcher::Sketcher(int columns, int rows)
    : columns_(columns), rows_(rows), width_(pixels_for(columns)), height_(pixels_for(rows)) {}

Json Sketcher::sketch(std::span<const float> cells, const std::function<double(double)>& code) const {
  const auto pixel = [&](long i, long j) -> std::optional<long> {
    if (width_ == columns_ && height_ == rows_) {
      const float value = cells[j * columns_ + i];
      return std::isnan(value) ? std::nullopt : std::optional(std::lround(code(value)));
    }
    double sum = 0;
    int known = 0, unknown = 0;
    for (long row = j * rows_ / height_; row < (j + 1) * rows_ / height_; ++row) {
      for (long column = i * columns_ / width_; column < (i + 1) * columns_ / width_; ++column) {
        const float value = cells[row * columns_ + column];
        ++(std::isnan(value) ? unknown : known);
        if (!std::isnan(value)) sum += value;
      }
    }
    if (known < unknown) return std::nullopt;
    return std::lround(code(sum / known));
  };
  Json::Array runs;
  std::optional<long> current = pixel(0, 0);
  long length = 0;
  for (int j = 0; j < height_; ++j) {
    for (int i = 0; i < width_; ++i, ++length) {
      const std::optional<long> next = pixel(i, j);
      if (next == current) continue;
      runs.emplace_back(std::exchange(current, next));
      runs.emplace_back(std::exchange(length, 0));
    }
  }
  runs.emplace_back(current);
  runs.emplace_back(length);
  return runs;
}

}  // namespace shoal::tsunami
