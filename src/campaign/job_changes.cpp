#include <algorithm>

#include "campaign/analyses.hpp"
#include "campaign/confirmation.hpp"
#include "campaign/edits.hpp"
#include "campaign/order.hpp"
#include "campaign/selection.hpp"

namespace shoal::campaign {
namespace {

/// Applies a request to the orders of jobs, once for each order.
class Amender {
 public:
  Amender(Change& change, const Fields& request) : change_(change), request_(request) {}

  Key operator()(const JobRef& job) {
    Key& amended = known_[job.order];
    if (amended != 0) return amended;
    const Executable& executable = change_.catalog().executable(job.executable);
    const Order order =
        Order::load(change_.database(), job.order).amended(change_.catalog(), executable, request_);
    return amended = order.save(change_.database(), executable);
  }

 private:
  Change& change_;
  const Fields& request_;
  std::map<Key, Key> known_;
};

std::vector<JobRef> chosen_jobs(const View& view, const Fields& request,
                                std::initializer_list<Status> statuses) {
  std::vector<JobRef> jobs;
  for (Selection& selection : Selection::all_in(view, request)) {
    selection.keep_only(statuses);
    const std::vector<JobRef> refs = selection.refs();
    jobs.insert(jobs.end(), refs.begin(), refs.end());
  }
  return jobs;
}

void ask_before_erasing(const View& view, const Fields& request, const std::vector<JobRef>& jobs) {
  if (request.flag("confirmed")) return;
  Counts runs, analyses;
  for (const JobRef& job : jobs) {
    // A retry that still waits has the files of the attempts before it.
    const bool has_files = job.status == Status::created && job_row(view, job.id).has(JobRow::earlier);
    ++(view.catalog().executable(job.executable).is_analyzer()
           ? analyses
           : runs)[has_files ? Status::failed : job.status];
    for (auto& row = view.database().query("SELECT status FROM jobs WHERE run_id = ?", {job.id});
         row.step();) {
      ++analyses[static_cast<Status>(row.integer(0))];
    }
  }
  ask_before_erasing(request, runs, analyses);
}

enum class Seeds { kept, kept_if_chosen, renewed };

std::int64_t seed_for(const View& view, const JobRef& run) {
  if (!view.catalog().executable(run.executable).sequential_seed) return seed_from(run.id);
  std::int64_t lowest = 1;
  auto& row = view.database().query("SELECT seed FROM jobs WHERE executable = ? AND set_id = ? ORDER BY seed",
                                    {run.executable, run.set});
  while (row.step()) lowest += row.integer(0) == lowest ? 1 : 0;
  return lowest;
}

/// A study that resumes orders a cancelled or failed run again, with the same seed.
bool has_twin(const View& view, const JobRef& run) {
  return view.database()
      .integer(
          "SELECT 1 FROM jobs run CROSS JOIN jobs twin WHERE run.id = ? AND run.request_key IS NOT NULL AND "
          "twin.executable = run.executable AND twin.set_id = run.set_id AND twin.seed = run.seed AND "
          "twin.id <> run.id",
          {run.id})
      .has_value();
}

enum class OldFiles { kept, kept_until_finished };

/// Puts a waiting job in the place of one that has ended.
void replace(Change& change, const JobRef& old, Key order, OldFiles files, Seeds seeds) {
  const JobRow row = job_row(change, old.id);
  const JobRef job{
      .executable = old.executable, .set = old.set, .id = change.new_id(), .run = old.run, .order = order};
  JobContent content;
  if (row.has(JobRow::seed)) {
    // A seed that did not come from the id was chosen, and stays.
    const std::int64_t seed = row.integer(JobRow::seed);
    const bool stays = seeds == Seeds::kept || (seeds == Seeds::kept_if_chosen && seed != seed_from(old.id));
    content.seed = stays && !has_twin(change, old) ? seed : seed_for(change, job);
  } else {
    content.parameters = row.text(JobRow::parameters);
  }
  if (row.has(JobRow::earlier)) content.earlier = row.text(JobRow::earlier);
  if (row.has(JobRow::launch)) content.earlier = content.earlier.value_or("") + old.id.text();
  content.replaces = files == OldFiles::kept
                         ? row.integer(JobRow::replaces)
                         : static_cast<std::int64_t>(content.earlier.value_or("").size() / Id::digits);
  change.set_aside(old);
  change.add_job(job, content);
}

Json::Object reply_for(const Selection& selection, const std::vector<JobRef>& jobs, const char* verb) {
  const Executable& executable = selection.executable();
  return {{"simulator", selection.simulator().name},
          {"analyzer", executable.is_analyzer() ? Json(executable.name) : Json()},
          {"sets", sets_of(jobs)},
          {verb, jobs.size()}};
}

std::optional<std::string> latest_version(const View& view, const Executable& executable) {
  // Hosts report starts in whole seconds, so they often tie.
  auto& row = view.database().query(
      "SELECT version FROM jobs WHERE executable = ? AND status = ? AND version IS NOT NULL "
      "ORDER BY coalesce(started_at, included_at) DESC, included_at DESC, id DESC LIMIT 1",
      {executable.key, number(Status::finished)});
  return row.step() ? std::optional(std::string(row.text(0))) : std::nullopt;
}

/// Where the host does not tell the present version, that of the latest job stands for it. `remark` gets what
/// the choice went by.
std::vector<JobRef> outdated_in(Selection& selection, Edits& edits, std::string& remark) {
  const Executable& executable = selection.executable();
  const std::optional<std::string> latest = latest_version(selection.view(), executable);
  selection.keep_only({Status::finished, Status::failed});
  std::vector<JobRef> jobs;
  bool is_blind = !latest, has_any = false;
  selection.for_each(Selection::Detail::whole, [&](const SetRow&, const JobRow& job) {
    const Edits::Verdict& verdict = edits.judge(executable, job);
    const bool is_behind =
        latest && !verdict.knows_version && !verdict.is_vouched_for && job.text(JobRow::version) != *latest;
    if (is_behind && remark.empty())
      remark = fmt::format(", and keeps those of the version \"{:.100}\"", *latest);
    if (is_behind || !verdict.changes.empty()) jobs.push_back(job.ref());
    is_blind = is_blind && !verdict.knows_files && !verdict.is_vouched_for;
    has_any = true;
    return true;
  });
  if (is_blind && has_any && jobs.empty()) {
    throw InputError(
        "cannot tell which jobs of {} are outdated: no host shows its files, and none has a version from a "
        "print_version_command",
        executable.name);
  }
  if (const std::string changes = edits.changes(); !changes.empty())
    remark = ", from before a change of " + changes;
  return jobs;
}

Json redo_in(Change& change, Edits& edits, const Fields& fields) {
  if (fields.flag("keep_seeds") && fields.flag("new_seeds")) throw InputError("give keep_seeds or new_seeds");
  const Seeds seeds = fields.flag("keep_seeds")  ? Seeds::kept
                      : fields.flag("new_seeds") ? Seeds::renewed
                                                 : Seeds::kept_if_chosen;
  Selection selection = Selection::only_in(change, fields);
  selection.keep_only({Status::finished, Status::failed, Status::cancelled});
  selection.leave_out_superseded();
  std::string remark;
  const std::vector<JobRef> jobs =
      fields.flag("outdated") ? outdated_in(selection, edits, remark) : selection.refs();
  Amender amend(change, fields);
  for (const JobRef& job : jobs) amend(job);  // Whatever is wrong comes before the question.
  try {
    ask_before_erasing(change, fields, jobs);
  } catch (const NeedsConfirmation& question) {
    throw NeedsConfirmation("{}{}", question.what(), remark);
  }
  for (const JobRef& job : jobs) replace(change, job, amend(job), OldFiles::kept_until_finished, seeds);
  Json reply = reply_for(selection, jobs, "redone");
  change.commit();
  return reply;
}

}  // namespace

Json edit_jobs(Workspace& workspace, const Json& request) {
  const Fields fields(request, joined({Selection::keys(), Order::keys()}));
  if (!Order::is_given_in(fields)) throw InputError("say what to change, such as the host or the priority");
  Change change(workspace);
  std::vector<JobRef> jobs = chosen_jobs(change, fields, {Status::created});
  Amender amend(change, fields);
  for (JobRef& job : jobs) change.reorder(job, amend(job));
  const std::size_t with_hosts = chosen_jobs(change, fields, {Status::submitted}).size();
  change.commit();
  return Json::Object{{"edited", jobs.size()}, {"with_hosts", with_hosts}};
}

Json cancel_jobs(Workspace& workspace, const Json& request) {
  const Fields fields(request, Selection::keys());
  Change change(workspace);
  const auto jobs = chosen_jobs(change, fields, {Status::created, Status::submitted, Status::running});
  for (const JobRef& job : jobs) change.cancel(job);
  change.commit();
  return Json::Object{{"cancelled", jobs.size()}};
}

Json retry_jobs(Workspace& workspace, const Json& request) {
  const Fields fields(request, joined({Selection::keys(), Order::keys()}));
  Change change(workspace);
  Selection selection = Selection::only_in(change, fields);
  selection.keep_only({Status::failed, Status::cancelled});
  selection.leave_out_superseded();
  const std::vector<JobRef> jobs = selection.refs();
  Amender amend(change, fields);
  for (const JobRef& job : jobs) replace(change, job, amend(job), OldFiles::kept, Seeds::kept);
  Json reply = reply_for(selection, jobs, "retried");
  change.commit();
  return reply;
}

Json redo_jobs(Workspace& workspace, const Json& request) {
  const Fields fields(
      request,
      joined({Selection::keys(), Order::keys(), {"outdated", "keep_seeds", "new_seeds", "confirmed"}}));
  return Edits::with(workspace, [&](Change& change, Edits& edits) { return redo_in(change, edits, fields); });
}

Json remove_jobs(Workspace& workspace, const Json& request) {
  const Fields fields(request, joined({Selection::keys(), {"confirmed"}}));
  Change change(workspace);
  const auto jobs = chosen_jobs(change, fields,
                                {Status::created, Status::submitted, Status::running, Status::finished,
                                 Status::failed, Status::cancelled});
  ask_before_erasing(change, fields, jobs);
  for (const JobRef& job : jobs) {
    // An analysis may have gone with its run.
    if (!job.run || JobRow::find(change.database(), job.id)) change.remove(job, Change::Files::erase);
  }
  Id last_set;
  for (const JobRef& job : jobs) {
    const Executable& executable = change.catalog().executable(job.executable);
    if (executable.is_analyzer() || job.status != Status::finished ||
        std::exchange(last_set, job.set) == job.set)
      continue;
    if (change.counts(executable, job.set)[Status::finished] > 0) analyze_set_if_settled(change, job);
  }
  change.commit();
  workspace.empty_trash();
  return Json::Object{{"removed", jobs.size()}};
}

}  // namespace shoal::campaign
