#include "jobs/holding.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace shoal::jobs {

using State = Tracked::State;

void Tracked::fail(std::string why) {
  state = State::stopped;
  fault = std::move(why);
  is_final = true;
}

Holding::Holding(Batch taken, Stage first)
    : batch(std::make_shared<const Batch>(std::move(taken))), stage(first) {
  for (const Job& job : batch->jobs) jobs[job.id].job = &job;
  for (const std::string& id : batch->withdrawn) {
    if (const auto found = jobs.find(id); found != jobs.end()) found->second.withdrawn = true;
  }
}

// A line is "<event> <job> .", or "started <job> <time> <jobs before it in its lane> <lane> .". The full stop
// shows that it is whole.
bool Holding::read_journal(std::string_view text, TimePoint now) {
  text = text.substr(0, text.rfind('\n') + 1);
  journal_bytes += text.size();
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> words = split(line, ' ');
    if (words.size() < 3 || words.back() != ".") continue;
    has_started = true;
    if (words[0] != "ended") met_full_disk = words[0] == "full";
    const auto found = jobs.find(words[1]);
    if (found == jobs.end() || !found->second.is_out()) continue;
    Tracked& job = found->second;
    if (words[0] == "started" && words.size() == 6) {
      job.state = State::running;
      job.started_at = std::atof(std::string(words[2]).c_str());
      job.opened_lane = words[3] == "0";
      job.lane = words[4];
      job.seen_at = now;
    } else if (words[0] == "ended") {
      job.state = State::stopped;
      if (job.fault.empty()) job.fault = "its _status.json was lost";
    } else if (words[0] == "full") {
      job.fault = "its directory could not be written, as on a full disk";
    } else if (words[0] == "overran") {
      job.fault = "it needs more than the wall time of its allocation";
      job.is_final = job.opened_lane;
    }
  }
  return !text.empty();
}

void Holding::apply(const Seal& seal, const std::string& fault) {
  if (seal.is_over) stage = Stage::over;
  for (auto& [id, job] : jobs) {
    if (!job.is_out()) continue;
    if (job.state == State::unstarted && !seal.claimed.contains(id)) {
      job.state = State::recalled;
    } else if (seal.is_over) {
      job.state = State::stopped;
      if (job.fault.empty()) job.fault = fault;
    }
  }
}

std::size_t Holding::count(State state) const {
  return std::ranges::count(jobs, state, [](const auto& entry) { return entry.second.state; });
}

void Holding::add_to(Load& load, TimePoint now) const {
  ++load.batches;
  load.queued_batches += has_started ? 0 : 1;
  for (const auto& [id, job] : jobs) {
    load.held += job.is_out() ? 1 : 0;
    load.unstarted += job.state == State::unstarted ? 1 : 0;
    if (job.state == State::running) load.running_for.push_back(seconds(now - job.seen_at));
  }
}

std::vector<std::string> Holding::last_unstarted(std::size_t most) const {
  std::vector<std::string> ids;
  for (auto job = batch->jobs.rbegin(); job != batch->jobs.rend() && ids.size() < most; ++job) {
    const auto found = jobs.find(job->id);
    if (found != jobs.end() && found->second.state == State::unstarted) ids.push_back(job->id);
  }
  return ids;
}

}  // namespace shoal::jobs
