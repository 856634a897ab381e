#pragma once

#include <functional>
#include <span>

#include "core/json.hpp"

namespace shoal::tsunami {

/// Makes maps small enough for a page: at most 512 pixels a side, with a whole number in each.
class Sketcher {
 public:
  Sketcher(int columns, int rows);

  int width() const { return width_; }
  int height() const { return height_; }

  /// Runs of equal pixels from the south-west, as [code, length, code, length, ...]. A pixel has the
  /// code of the mean of its cells, or null if most of them are NaN.
  Json sketch(std::span<const float> cells, const std::function<double(double)>& code) const;
  /// With the code 0 throughout.
  Json blank() const { return Json::Array{0, width_ * height_}; }

 private:
  int columns_, rows_;
  int width_, height_;
};

}  // namespace shoal::tsunami
