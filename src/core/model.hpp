#pragma once

#include <cstddef>
#include <string>

#include "core/json.hpp"
#include "core/vectors.hpp"

namespace shoal {

enum class Operation { evaluate, gradient, apply_jacobian, apply_hessian };

/// Which derivative is wanted, in UM-Bridge's terms. Each operation reads only the fields it needs.
struct Derivative {
  std::size_t out_wrt = 0;
  std::size_t in_wrt = 0;
  std::size_t in_wrt2 = 0;  ///< The Hessian's second input.
  Vector sens;              ///< Weights on output `out_wrt`, for the gradient and the Hessian.
  Vector vec;               ///< The vector that the Jacobian or the Hessian is applied to.
};

/// A synchronous function from a list of vectors to a list of vectors: what a user implements.
/// Any member may be called from several threads at once. Throw InputError for a bad input or
/// config, and any other exception for a failed solve.
class Model {
 public:
  virtual ~Model() = default;

  virtual std::string name() const = 0;
  virtual Sizes input_sizes(const Json& config) const = 0;
  virtual Sizes output_sizes(const Json& config) const = 0;
  virtual Vectors evaluate(const Vectors& inputs, const Json& config) const = 0;

  virtual bool supports(Operation operation) const { return operation == Operation::evaluate; }
  /// Computes any operation but `evaluate` that `supports` admits.
  virtual Vector differentiate(Operation operation, const Derivative& derivative, const Vectors& inputs,
                               const Json& config) const;
};

}  // namespace shoal
