#include "core/model.hpp"

#include "core/error.hpp"

namespace shoal {

Vector Model::differentiate(Operation /*operation*/, const Derivative& /*derivative*/,
                            const Vectors& /*inputs*/, const Json& /*config*/) const {
  throw Error("the model \"{}\" has no derivatives", name());
}

}  // namespace shoal
