#include "dispatch/pace.hpp"

#include <algorithm>

namespace shoal::dispatch {

void Pace::on_done(std::size_t requests, Clock::duration took) {
  const std::size_t fitting = requests * Clock::duration(aim) / std::max(took, Clock::duration(1));
  const std::size_t proven = std::max(bundle_, most_growth * requests);
  bundle_ = std::clamp<std::size_t>(std::min(fitting, proven), 1, most);
}

}  // namespace shoal::dispatch
