#pragma once

#include "hyperbolic/dg_kernel.hpp"
#include "shoal/pde.hpp"

namespace shoal::pde {

struct Equations::Kernels {
  hyperbolic::DgKernels makers;
};

inline Equations equations_of(hyperbolic::DgKernels makers) {
  return {std::make_shared<Equations::Kernels>(Equations::Kernels{std::move(makers)})};
}

}  // namespace shoal::pde
