#include <algorithm>
#include <set>

#include "campaign/operations.hpp"
#include "core/json_parts.hpp"
#include "core/spelling.hpp"
#include "oacis/commands.hpp"
#include "oacis/dump.hpp"
#include "oacis/record.hpp"

namespace shoal::oacis {
namespace {

using Ids = std::vector<std::string>;

constexpr std::size_t ids_per_request = 10'000;

struct Found {
  Json::Array jobs;
  Ids missing;
};

/// A list takes only ids that all exist and have one simulator or analyzer. Others are halved until they do.
void gather(Session& session, const JobKind& kind, std::span<const std::string> ids, Json::Array& jobs) {
  if (ids.empty()) return;
  if (ids.size() <= ids_per_request) {
    try {
      for (Json& job : session.list("list_" + kind.many, {{"ids", Ids(ids.begin(), ids.end())}})) {
        if ((job.find("analyzer") != nullptr) == (kind.one == "analysis"))
          jobs.push_back(picked(job, {"id", "simulator", "analyzer", "status"}));
      }
      return;
    } catch (const campaign::NotFound&) {
      if (ids.size() == 1) return;
    } catch (const InputError&) {
      if (ids.size() == 1) throw;
    }
  }
  gather(session, kind, ids.first(ids.size() / 2), jobs);
  gather(session, kind, ids.subspan(ids.size() / 2), jobs);
}

Found find_jobs(Session& session, const JobKind& kind, const Ids& given) {
  std::set<std::string> wanted(given.begin(), given.end());
  Ids ids;
  std::ranges::copy_if(wanted, std::back_inserter(ids), is_id);
  Found found;
  gather(session, kind, ids, found.jobs);
  for (const Json& job : found.jobs) wanted.erase(job.at("id").string());
  found.missing.assign(wanted.begin(), wanted.end());
  return found;
}

std::string some_of(const Ids& ids) {
  constexpr std::size_t most = 10;
  return Json(Ids(ids.begin(), ids.begin() + std::min(ids.size(), most))).dump() +
         (ids.size() > most ? " and more" : "");
}

void change(Session& session, const JobKind& kind, Verb verb, const Json::Array& jobs) {
  std::map<std::string, Ids> groups;
  for (const Json& job : jobs)
    groups[job.at("simulator").string() + ' ' + text_in(job, "analyzer").value_or("")].push_back(
        job.at("id").string());
  for (const auto& [executable, ids] : groups) {
    if (verb == Verb::destroy) {
      session.call("remove_" + kind.many, {{"ids", ids}, {"confirmed", true}});
      continue;
    }
    session.call("cancel_" + kind.many, {{"ids", ids}});
    session.call("redo_" + kind.many, {{"ids", ids}, {"new_seeds", true}, {"confirmed", true}});
  }
}

}  // namespace

void destroy_parameter_sets(Session& session) {
  const Json simulator = session.simulator();
  const std::int64_t count = simulator.at("sets").integer();
  if (count == 0) {
    fmt::print("No parameter sets are found.\n");
  } else if (session.agrees(fmt::format("Destroy {} parameter sets?", count))) {
    session.call("remove_sets", {{"simulator", simulator.at("id")}, {"all", true}, {"confirmed", true}});
  }
}

void print_status(Session& session, const JobKind& kind) {
  const Found found = find_jobs(session, kind, session.ids(kind.one + "_ids", kind.one + "_id"));
  if (kind.one == "run" && !found.missing.empty())
    throw InputError("no runs have the ids {}", some_of(found.missing));
  std::map<std::string, std::int64_t> counts;
  for (const Json& job : found.jobs) ++counts[job.at("status").string()];
  // OACIS knows no other end, and scripts wait until these two make the total.
  counts["failed"] += counts["cancelled"];
  Json::Object shown{{"total", found.jobs.size()}};
  for (const std::string status : {"created", "submitted", "running", "failed", "finished"}) {
    if (kind.one == "run" || status != "submitted") shown.emplace_back(status, counts[status]);
  }
  std::string text = Json(shown).dump_indented();
  fmt::print("{}{}", text, text.ends_with('\n') ? "" : "\n");
}

void change_by_query(Session& session, const JobKind& kind, Verb verb) {
  const std::string owner = kind.one == "run" ? "simulator" : "analyzer";
  const std::string version = owner + "_version";
  Json::Object request;
  for (const auto& [key, value] : session.given.pairs) {
    if (key == version) {
      put(request, "version", value);
    } else if (key == "status") {
      put(request, "status", value == "failed" ? Ids{"failed", "cancelled"} : Ids{value});
    } else {
      throw InputError("--query: {}", unknown_name("key", key, campaign::Keys{"status", version}));
    }
  }
  put(request, owner, (kind.one == "run" ? session.simulator() : session.analyzer()).at("id"));
  const Json::Array jobs = session.list("list_" + kind.many, request);
  if (jobs.empty() && kind.one == "analysis") throw Error("no analysis matches the query");
  if (jobs.empty()) {
    fmt::print("No runs are found.\n");
  } else if (session.agrees(fmt::format("{} {} {}?", verb == Verb::destroy ? "Destroy" : "Replace",
                                        jobs.size(), kind.many))) {
    change(session, kind, verb, jobs);
  }
}

void change_by_ids(Session& session, const JobKind& kind, Verb verb) {
  const Found found = find_jobs(session, kind, session.given.words);
  if (!found.missing.empty()) {
    fmt::print("{} {} are not found: {}\n", found.missing.size(), kind.many, some_of(found.missing));
    std::fflush(stdout);
    if (!session.agrees(fmt::format("Go on with the other {}?", kind.many))) return;
  }
  change(session, kind, verb, found.jobs);
}

}  // namespace shoal::oacis
