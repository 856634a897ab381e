#include "surrogate/gaussian_process.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace shoal::surrogate {
namespace {

using Indices = std::vector<std::size_t>;

Indices varying_outputs(const Vectors& columns) {
  Indices varying;
  for (std::size_t output = 0; output < columns.size(); ++output) {
    if (std::ranges::adjacent_find(columns[output], std::not_equal_to<>{}) != columns[output].end())
      varying.push_back(output);
  }
  return varying;
}

/// The typical error must halve, and the worst must not double: the logarithm may gain on small values what
/// it loses on large ones.
bool is_clearly_better(Vector errors, Vector rivals) {
  for (Vector* each : {&errors, &rivals}) {
    for (double& error : *each) error = std::abs(error);
    std::ranges::sort(*each);
  }
  return errors[errors.size() / 2] < rivals[rivals.size() / 2] / 2 && errors.back() < 2 * rivals.back();
}

/// One group for these outputs, or two if some of them do better on a logarithmic scale.
std::vector<KernelGroup> fit_together(const Vectors& points, const Vectors& columns, const Indices& outputs,
                                      Family family) {
  const auto fit = [&](GroupChoice choice) {
    choice.hyperparameters.family = family;
    return KernelGroup::fit(points, columns, std::move(choice));
  };
  std::vector<KernelGroup> groups;
  groups.push_back(fit({outputs, Vector(outputs.size())}));
  GroupChoice wide;
  for (const std::size_t output : outputs) {
    if (const std::optional<double> knee = OutputScale::knee_for(columns[output])) {
      wide.outputs.push_back(output);
      wide.knees.push_back(*knee);
    }
  }
  if (wide.outputs.empty()) return groups;

  KernelGroup rival = fit(wide);
  GroupChoice plain;
  GroupChoice warped;
  for (std::size_t k = 0, next = 0; k < outputs.size(); ++k) {
    const bool tried = next < wide.outputs.size() && wide.outputs[next] == outputs[k];
    const bool won = tried && is_clearly_better(rival.leave_one_out()[next], groups[0].leave_one_out()[k]);
    (won ? warped : plain).outputs.push_back(outputs[k]);
    (won ? warped : plain).knees.push_back(won ? wide.knees[next] : 0);
    next += tried ? 1 : 0;
  }
  if (warped.outputs.empty()) return groups;
  groups.clear();
  groups.push_back(warped.outputs == wide.outputs ? std::move(rival) : fit(warped));
  if (!plain.outputs.empty()) groups.push_back(fit(plain));
  return groups;
}

}  // namespace

GaussianProcess::GaussianProcess(const Vectors& values)
    : constants_(values.front()), leave_one_out_(constants_.size(), Vector(values.size())) {
  if (values.size() > max_points) {
    throw InputError("a Gaussian process takes at most {} points, not {}", max_points, values.size());
  }
}

GaussianProcess::GaussianProcess(const Vectors& points, const Vectors& values, const FitOptions& options)
    : GaussianProcess(values) {
  const Vectors columns = transposed(values);
  const Indices varying = varying_outputs(columns);
  const bool shared = options.shared_kernel || varying.size() > max_separate_kernels;
  for (std::size_t first = 0; first < varying.size(); first += shared ? varying.size() : 1) {
    const Indices outputs = shared ? varying : Indices{varying[first]};
    for (KernelGroup& group : fit_together(points, columns, outputs, options.family)) add(std::move(group));
  }
}

GaussianProcess GaussianProcess::restore(const Vectors& points, const Vectors& values,
                                         const std::vector<GroupChoice>& choices) {
  GaussianProcess process(values);
  const Vectors columns = transposed(values);
  const auto is_size = [](double value) { return std::isfinite(value) && value > 0; };
  Indices covered;
  for (const auto& [outputs, knees, hyperparameters] : choices) {
    covered.insert(covered.end(), outputs.begin(), outputs.end());
    if (outputs.empty() || knees.size() != outputs.size() ||
        !std::ranges::all_of(knees, [&](double knee) { return knee == 0 || is_size(knee); }) ||
        hyperparameters.length_scales.size() != points.front().size() ||
        !std::ranges::all_of(hyperparameters.length_scales, is_size) || !is_size(hyperparameters.nugget)) {
      throw InputError("a kernel needs a knee per output, and a positive nugget and length scale per input");
    }
  }
  std::ranges::sort(covered);
  if (covered != varying_outputs(columns) || choices.size() > max_separate_kernels)
    throw InputError("each output that varies needs one of at most {} kernels", max_separate_kernels);
  for (const GroupChoice& choice : choices) process.add({points, columns, choice});
  return process;
}

void GaussianProcess::add(KernelGroup group) {
  for (std::size_t k = 0; const std::size_t output : group.choice().outputs) {
    constants_[output] = 0;
    leave_one_out_[output] = group.leave_one_out()[k++];
  }
  groups_.push_back(std::move(group));
}

void GaussianProcess::add_prediction(std::span<const double> x, std::span<double> sums,
                                     std::span<double> variances) const {
  std::ranges::fill(variances, 0);
  for (std::size_t output = 0; output < outputs(); ++output) sums[output] += constants_[output];
  for (const KernelGroup& group : groups_) group.add_prediction(x, sums, variances);
}

void GaussianProcess::add_gradient(std::span<const double> x, std::span<const double> sens,
                                   std::span<double> gradient) const {
  for (const KernelGroup& group : groups_) group.add_gradient(x, sens, gradient);
}

void GaussianProcess::add_slopes(std::span<const double> x, std::span<const double> direction,
                                 std::span<double> sums) const {
  for (const KernelGroup& group : groups_) group.add_slopes(x, direction, sums);
}

double GaussianProcess::log_likelihood() const {
  double sum = 0;
  for (const KernelGroup& group : groups_) sum += group.log_likelihood();
  return sum;
}

}  // namespace shoal::surrogate
