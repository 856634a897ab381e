#include "explore/descent.hpp"

#include <nlopt.h>

#include <algorithm>
#include <exception>
#include <limits>
#include <memory>

namespace shoal::explore {

Descended descend(const Smooth& function, Vector start, const Box& box, int calls, double tolerance) {
  for (std::size_t i = 0; i < start.size(); ++i) start[i] = std::clamp(start[i], box.low[i], box.high[i]);
  struct State {
    const Smooth& function;
    Descended best;
    int calls_left;
    std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> optimiser;
    std::exception_ptr failure;
  } state{function,
          {start, std::numeric_limits<double>::infinity()},
          calls,
          {nlopt_create(NLOPT_LD_LBFGS, start.size()), nlopt_destroy}};

  const auto objective = [](unsigned size, const double* at, double* slopes, void* data) {
    auto& own = *static_cast<State*>(data);
    // NLopt counts calls only between its line searches.
    if (own.calls_left-- <= 0) {
      nlopt_force_stop(own.optimiser.get());
      return own.best.value;
    }
    try {
      const Vector x(at, at + size);
      Vector gradient(size);
      const double value = own.function(x, gradient);
      if (slopes) std::ranges::copy(gradient, slopes);
      if (value < own.best.value) own.best = {x, value};
      return value;
    } catch (...) {  // An exception must not unwind through NLopt's C.
      own.failure = std::current_exception();
      own.calls_left = 0;
      return own.best.value;
    }
  };
  nlopt_opt optimiser = state.optimiser.get();
  nlopt_set_min_objective(optimiser, objective, &state);
  nlopt_set_lower_bounds(optimiser, box.low.data());
  nlopt_set_upper_bounds(optimiser, box.high.data());
  nlopt_set_ftol_abs(optimiser, tolerance);
  nlopt_set_vector_storage(optimiser, 10);
  double value = 0;
  // Any way that NLopt stops, round-off included, leaves a usable best point.
  nlopt_optimize(optimiser, start.data(), &value);
  if (state.failure) std::rethrow_exception(state.failure);
  return state.best;
}

}  // namespace shoal::explore
