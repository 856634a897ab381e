#pragma once

#include "core/random.hpp"
#include "explore/descent.hpp"
#include "explore/landscape.hpp"

namespace shoal::explore {

/// How far below a latent value a solve is expected to come, times its chance of success. It is kept as a
/// logarithm, which has a slope even where the improvement underflows (Ament et al., 2023).
struct Improvement {
  const Landscape& landscape;
  double below;
  const Landscape* success = nullptr;  ///< Fitted to 0 for each failure and 1 for each value.

  /// Fills in the gradient if one is given.
  double logarithm(const Vector& x, Vector* gradient = nullptr) const;
  /// The best point of the box, sought from random points all over it and around `centre`, with its
  /// logarithm.
  Descended greatest(const Box& box, const Vector& centre, RandomStream& random) const;
};

}  // namespace shoal::explore
