#pragma once

// Functions that give the same bits on every CPU, to within a few units in the last place of the truth.
// glibc picks its own by the CPU's features, and a study that they steered could not be replayed elsewhere.
namespace shoal::portable {

double exp(double x);
double expm1(double x);
double log(double x);
double log1p(double x);
/// For a base of 0 or more. The relative error grows with the logarithm of the result.
double pow(double base, double exponent);
/// The relative error grows with the square of x, to 1e-13.
double erfc(double x);
/// For |x| up to 1e4.
double tan(double x);
double atan(double x);
double sinh(double x);
double asinh(double x);

}  // namespace shoal::portable
