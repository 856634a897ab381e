#pragma once

#include <array>

#include "core/vectors.hpp"

namespace shoal::infer {

struct Moments {
  double mean;
  double sd;
};

struct Estimate {
  double mean;
  double mcse;
};

Moments moments(const Vector& values);
/// By linear interpolation between the sorted values.
double quantile_of_sorted(const Vector& sorted, double probability);

double median(Vector values);

/// The rank-normalised, split-chain measures of Vehtari, Gelman, Simpson, Carpenter and Bürkner
/// (2021), as ArviZ computes them. They are NaN for fewer than four draws a chain, or if no chain
/// ever moved.
struct Mixing {
  double r_hat;
  double ess_bulk;
};

struct Diagnostics {
  Moments moments;
  Mixing mixing;
  double ess_tail;
  double ess_mean;
  double mcse;                      ///< The standard error of the mean.
  std::array<double, 3> quantiles;  ///< At 2.5%, 50% and 97.5%.
};

/// `chains` holds one parameter's draws, equally many in each chain.
Mixing measure_mixing(const Vectors& chains);
Diagnostics diagnose(const Vectors& chains);
/// Whether two chains that both move are farther apart than they are wide.
bool lie_apart(const Vectors& chains);
/// The standard error of the mean alone, which needs no sorting. It is 0 for a constant.
double standard_error(const Vectors& chains);

}  // namespace shoal::infer
