#include "surrogate/hyperparameter_search.hpp"

#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>
#include <memory>

#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "core/portable_math.hpp"

namespace shoal::surrogate {
namespace {

/// A length scale as a multiple of the points' extent on its axis, and a nugget.
struct Guess {
  double length_scale;
  double nugget;
};

constexpr Guess lowest{1e-3, 1e-10};
constexpr Guess highest{1e3, 1e3};
constexpr std::size_t few_points = 128;

/// Works on the logarithms of the length scales and the nugget, and remembers the best it has seen.
class Search {
 public:
  Search(Family family, const Vectors& points, const Vectors& outputs)
      : family_(family), points_(points), outputs_(outputs) {
    for (std::size_t axis = 0; axis < points.front().size(); ++axis) {
      const auto [least, most] =
          std::ranges::minmax_element(points, {}, [&](const Vector& x) { return x[axis]; });
      const double extent = (*most)[axis] - (*least)[axis];
      extents_.push_back(extent > 0 ? extent : 1);
    }
    nlopt_set_min_objective(optimiser_.get(), objective, this);
    nlopt_set_lower_bounds(optimiser_.get(), logarithms(lowest).data());
    nlopt_set_upper_bounds(optimiser_.get(), logarithms(highest).data());
    nlopt_set_ftol_abs(optimiser_.get(), 1e-5);
    nlopt_set_maxeval(optimiser_.get(), 100);
  }

  void descend_from(Guess guess) {
    double cost = 0;
    // Any way that NLopt stops, round-off included, leaves a usable best point.
    nlopt_optimize(optimiser_.get(), logarithms(guess).data(), &cost);
    if (failure_) std::rethrow_exception(failure_);
  }

  Hyperparameters best() const {
    if (best_.length_scales.empty()) throw Error("no Gaussian process fits these values");
    return best_;
  }

 private:
  Vector logarithms(Guess guess) const {
    Vector values;
    for (const double extent : extents_) values.push_back(portable::log(extent * guess.length_scale));
    values.push_back(portable::log(guess.nugget));
    return values;
  }

  double cost_at(const double* logs, double* gradient) {
    throw_if_interrupted();
    Hyperparameters trial{.family = family_, .nugget = portable::exp(logs[extents_.size()])};
    for (std::size_t axis = 0; axis < extents_.size(); ++axis)
      trial.length_scales.push_back(portable::exp(logs[axis]));
    const std::optional<Conditioned> process = likelihood_.condition(trial);
    // The cost per value keeps the optimiser's first step, which is the gradient itself, modest.
    const auto values = static_cast<double>(points_.size() * outputs_.size());
    if (gradient) {
      std::ranges::transform(process ? likelihood_.gradient(*process) : Vector(extents_.size() + 1), gradient,
                             [&](double slope) { return slope / values; });
    }
    if (!process) return infeasible;
    if (process->cost < least_cost_) {
      least_cost_ = process->cost;
      best_ = trial;
    }
    return process->cost / values;
  }

  static double objective(unsigned /*size*/, const double* logs, double* gradient, void* data) {
    auto& search = *static_cast<Search*>(data);
    try {
      return search.cost_at(logs, gradient);
    } catch (...) {  // An exception must not unwind through NLopt's C.
      search.failure_ = std::current_exception();
      nlopt_force_stop(search.optimiser_.get());
      return infeasible;
    }
  }

  static constexpr double infeasible = 1e4;  // Above the cost per value of any finite data.

  Family family_;
  const Vectors& points_;
  const Vectors& outputs_;
  MarginalLikelihood likelihood_{points_, outputs_};
  std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> optimiser_{
      nlopt_create(NLOPT_LD_LBFGS, points_.front().size() + 1), nlopt_destroy};
  Vector extents_;
  Hyperparameters best_;
  double least_cost_ = std::numeric_limits<double>::infinity();
  std::exception_ptr failure_;
};

}  // namespace

Hyperparameters most_likely_hyperparameters(Family family, const Vectors& points, const Vectors& outputs) {
  Search search(family, points, outputs);
  const double spread = std::sqrt(static_cast<double>(points.front().size()));
  search.descend_from({0.3 * spread, 1e-3});
  // With few points the likelihood often has one peak for "smooth plus noise" and one for "wiggly".
  if (points.size() <= few_points) {
    search.descend_from({0.07 * spread, 1e-4});
    search.descend_from({spread, 0.1});
  }
  return search.best();
}

}  // namespace shoal::surrogate
