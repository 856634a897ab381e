#include "dispatch/recovery.hpp"

#include <algorithm>

namespace shoal::dispatch {

Clock::duration Recovery::on_failure(TimePoint now) {
  if (failures_++ == 0) down_since_ = now;
  given_up_ = failures_ >= failures_to_give_up && now - down_since_ >= patience;
  return std::exchange(pause_, std::min<Clock::duration>(2 * pause_, longest_pause));
}

Clock::duration Recovery::on_refusal(TimePoint now) {
  on_failure(now);
  return std::exchange(refused_pause_, std::min<Clock::duration>(2 * refused_pause_, longest_refused_pause));
}

void Recovery::on_up() {
  refused_pause_ = first_refused_pause;
  failures_ = 0;
  given_up_ = false;
}

}  // namespace shoal::dispatch
