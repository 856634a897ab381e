#include "campaign/watches.hpp"

#include <algorithm>

#include "campaign/operations.hpp"

namespace shoal::campaign {
namespace {

bool covers(const Watch& watch, const Move& move) {
  return (!watch.executables || std::ranges::count(*watch.executables, move.executable) > 0) &&
         (!watch.sets || watch.sets->contains(move.set));
}

bool is_settled(const Watch& watch) {
  return watch.runs.pending() + watch.analyses.pending() == 0;
}

}  // namespace

void Watches::add(const Id& id, Watch watch) {
  const std::scoped_lock lock(mutex_);
  expire();
  if (entries_.size() >= most) entries_.erase(entries_.begin());  // Its client, if it has one, adds it again.
  entries_[id] = std::make_shared<Entry>(Entry{std::move(watch), Clock::now() + lifetime});
}

bool Watches::empty() {
  const std::scoped_lock lock(mutex_);
  expire();
  return entries_.empty();
}

void Watches::apply(std::span<const Move> moves) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, entry] : entries_) {
    Watch& watch = entry->watch;
    for (const Move& move : moves) {
      Counts& counts = move.is_analysis ? watch.analyses : watch.runs;
      if (covers(watch, move)) counts[move.status] += move.change;
    }
    if (is_settled(watch)) settled_.notify_all();
  }
}

std::pair<Counts, Counts> Watches::await(const Id& id, Clock::duration patience) {
  std::unique_lock lock(mutex_);
  const auto found = entries_.find(id);
  if (found == entries_.end()) throw NotFound("the watch has expired; add it again");
  const std::shared_ptr<Entry> entry = found->second;
  entry->expires = Clock::now() + patience + lifetime;
  settled_.wait_for(lock, patience, [&] { return is_settled(entry->watch); });
  return {entry->watch.runs, entry->watch.analyses};
}

void Watches::expire() {
  std::erase_if(entries_, [now = Clock::now()](const auto& entry) { return entry.second->expires < now; });
}

}  // namespace shoal::campaign
