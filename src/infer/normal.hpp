#pragma once

namespace shoal::infer {

double normal_cdf(double z);
/// The inverse of `normal_cdf`, for a probability strictly between 0 and 1.
double normal_quantile(double probability);

}  // namespace shoal::infer
