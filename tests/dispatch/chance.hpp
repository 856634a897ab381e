#pragma once

#include <rapidcheck.h>

namespace shoal::dispatch {

/// Within a property: an even choice from 0 to bound - 1.
inline std::size_t below(std::size_t bound) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, bound));
}

}  // namespace shoal::dispatch
