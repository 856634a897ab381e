#include "campaign/witness.hpp"

#include <algorithm>

#include "campaign/change.hpp"
#include "core/evaluator.hpp"

namespace shoal::campaign {
namespace {

// After a first burst, looking takes a twentieth of the time at most.
constexpr std::chrono::seconds burst{10};
constexpr std::chrono::seconds least_pause{1};
constexpr int pause_per_look = 20;

}  // namespace

std::vector<Sighting> Sighting::load(Change& change, Key simulator, const std::string& host) {
  std::vector<Sighting> sightings;
  auto& row = change.database().query(
      "SELECT seen_at, changed_at, files FROM sightings WHERE simulator = ? AND host = ? ORDER BY seen_at",
      {simulator, host});
  while (row.step()) {
    Sighting sighting{{.changed_at = row.real(1)}, row.real(0)};
    const Json files = Json::parse(row.text(2));
    for (const auto& [name, sum] : files.object()) sighting.edition.files[name] = sum.string();
    sightings.push_back(std::move(sighting));
  }
  return sightings;
}

void Sighting::save(Change& change, Key simulator, const std::string& host) const {
  const std::string files = to_json(edition.files).dump();
  // Only spans that overlap are joined: between others the files may have been edited and put back.
  change.database().run(
      "UPDATE OR IGNORE sightings SET seen_at = max(seen_at, ?3) WHERE simulator = ?1 AND host = ?2 AND "
      "files = ?5 AND seen_at >= ?4 AND seen_at = (SELECT max(seen_at) FROM sightings WHERE simulator = ?1 "
      "AND host = ?2)",
      {simulator, host, at, edition.changed_at, files});
  if (change.database().changed_rows() > 0) return;
  change.database().run("INSERT OR IGNORE INTO sightings VALUES (?, ?, ?, ?, ?)",
                        {simulator, host, at, edition.changed_at, files});
}

void Witness::runs_go_out(const Host& host, const Executable& simulator) {
  if (simulator.is_analyzer() || simulator.program.command.empty()) return;
  Errand errand{host.name, simulator.program, host.spec.ssh.empty()};
  errand.program.version_command.clear();  // Each run records its own version.
  const std::scoped_lock lock(mutex_);
  if (is_stopping_) return;
  Errand& slot = errands_[{host.key, simulator.key}];
  errand.is_due |= slot.is_due;
  slot = std::move(errand);
  if (!thread_.joinable()) thread_ = std::thread([this] { work(); });
  changed_.notify_one();
}

void Witness::has_answered(Key host) {
  const std::scoped_lock lock(mutex_);
  for (auto& [keys, errand] : errands_) {
    if (keys.first == host && !std::exchange(errand.is_due, true)) changed_.notify_one();
  }
}

std::optional<Sighting> Witness::look(Key host, const jobs::Program& program, std::chrono::seconds patience) {
  auto answer = std::async(std::launch::async, [this, host, program] { return sight(host, program); });
  if (answer.wait_for(patience) == std::future_status::ready) return answer.get();
  const std::scoped_lock lock(mutex_);
  overdue_.remove_if(
      [](const auto& each) { return each.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
  overdue_.push_back(std::move(answer));
  return std::nullopt;
}

void Witness::stop() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
    changed_.notify_one();
  }
  if (thread_.joinable()) thread_.join();
  overdue_.clear();
}

std::optional<Sighting> Witness::sight(Key host, const jobs::Program& program) {
  try {
    const double asked_at = time_now();
    Sighting sighting{workspace_.crew().inspect(host, program), asked_at};
    // So it is when the host's setup ends its shell.
    if (sighting.edition.files.empty() && sighting.edition.changed_at > 0) return std::nullopt;
    return sighting;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void Witness::work() {
  const auto is_due = [](const auto& entry) { return entry.second.is_due; };
  TimePoint rested_at = Clock::now() - burst;
  std::pair<Key, Key> last;
  for (std::unique_lock lock(mutex_);;) {
    changed_.wait_until(lock, rested_at, [this] { return is_stopping_; });
    changed_.wait(lock, [&] { return is_stopping_ || std::ranges::any_of(errands_, is_due); });
    if (is_stopping_) return;
    auto next = std::find_if(errands_.upper_bound(last), errands_.end(), is_due);  // Each gets its turn.
    if (next == errands_.end()) next = std::ranges::find_if(errands_, is_due);
    last = next->first;
    const Errand errand = std::move(errands_.extract(next).mapped());
    lock.unlock();
    const TimePoint start = Clock::now();
    const std::optional<Sighting> sighting = sight(last.first, errand.program);
    rested_at = std::max(rested_at, start - burst) +
                std::max<Clock::duration>(least_pause, pause_per_look * (Clock::now() - start));
    try {
      if (sighting && !sighting->edition.files.empty()) {
        Change change(workspace_);
        sighting->save(change, last.second, errand.host);
        change.commit();
      }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the files' times then decide.
    }
    lock.lock();
  }
}

}  // namespace shoal::campaign
