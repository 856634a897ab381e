#include "campaign/edits.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "campaign/evaluators.hpp"
#include "core/random.hpp"

namespace shoal::campaign {
namespace {

constexpr std::chrono::seconds brief_patience{5};
constexpr std::chrono::seconds full_patience{300};
constexpr std::size_t most_named = 5;
constexpr std::string_view only_a_time = "the time of a file among ";

struct LookNeeded : std::exception {
  LookNeeded(Host its_host, jobs::Program its_program)
      : host(std::move(its_host)), program(std::move(its_program)) {}
  Host host;
  jobs::Program program;
};

/// Where a program lies, and how it tells its version, do not change what it computes.
jobs::Program essence_of(jobs::Program program) {
  program.source_dir.clear();
  program.version_command.clear();
  return program;
}

std::string fingerprint(const jobs::Program& program, const Json& files = {}, std::string_view version = "") {
  const Json all = Json::Array{Json(to_json(essence_of(program))), files, Json(std::string(version))};
  return fmt::format("{:016x}", hash_bytes(all.dump()));
}

std::string listed(const std::set<std::string>& names) {
  const auto end = std::next(names.begin(), static_cast<std::ptrdiff_t>(std::min(names.size(), most_named)));
  return fmt::format("{}{}", fmt::join(names.begin(), end, ", "), end == names.end() ? "" : ", ...");
}

void add_differences(const TextMap& files, const TextMap& others, std::set<std::string>& names) {
  for (const auto& [name, sum] : files) {
    if (const auto other = others.find(name); other == others.end() || other->second != sum)
      names.insert(name);
  }
}

}  // namespace

Json Edits::with(Workspace& workspace, const std::function<Json(Change&, Edits&)>& attempt) {
  for (Edits edits;; edits.found_ = {}) {
    try {
      Change change(workspace);
      edits.change_ = &change;
      return attempt(change, edits);
    } catch (const LookNeeded& need) {
      edits.take_look(workspace, need.host, need.program);
    }
  }
}

void Edits::take_look(Workspace& workspace, const Host& host, const jobs::Program& program) {
  const bool is_brief = only_ && !host.spec.ssh.empty();
  auto seen =
      workspace.evaluators().witness.look(host.key, program, is_brief ? brief_patience : full_patience);
  Look& look = looks_[host.name];
  if (++look.times == 1) {
    look.sighting = std::move(seen);
  } else if (seen && look.sighting && seen->edition.version != look.sighting->edition.version) {
    look.sighting->edition.version.clear();  // It never prints the same twice.
  }
}

void Edits::ask_only(const std::vector<const Host*>& hosts) {
  only_.emplace();
  for (const Host* host : hosts) only_->insert(host->key);
}

const Sighting* Edits::present(const Executable& simulator, const std::string& name) {
  if (const auto look = looks_.find(name); look != looks_.end())
    return look->second.sighting ? &*look->second.sighting : nullptr;
  const std::vector<Host>& hosts = change_->catalog().hosts;
  const auto host = std::ranges::find(hosts, name, &Record::name);
  const jobs::Program& program = simulator.program;
  if (host == hosts.end() || (program.command.empty() && program.version_command.empty())) return nullptr;
  const bool is_in_use = host->enabled && host->spec.max_jobs != 0 && (!only_ || only_->contains(host->key));
  if (host->spec.ssh.empty() || is_in_use) throw LookNeeded(*host, program);
  return nullptr;
}

const Edits::Verdict& Edits::judge(const Executable& simulator, const JobRow& run) {
  static const Verdict unknown;
  if (!run.has(JobRow::launch) || simulator.is_analyzer()) return unknown;
  const Key launch = run.integer(JobRow::launch);
  if (!found_.launches.contains(launch)) {
    const Launch loaded = Launch::load(change_->database(), launch);
    found_.launches[launch] = {loaded.host, loaded.program};
    if (!found_.sightings.contains(loaded.host))
      found_.sightings[loaded.host] = Sighting::load(*change_, simulator.key, loaded.host);
  }
  const Making& made = found_.launches.at(launch);
  const Sighting* now = present(simulator, made.host);
  const std::vector<Sighting>& past = found_.sightings.at(made.host);
  const double sent_at = run.real(JobRow::submitted_at);
  const auto then = std::ranges::lower_bound(past, sent_at, {}, &Sighting::at);
  const bool was_seen = then != past.end() && then->edition.changed_at < sent_at;
  const bool is_older = now && sent_at <= now->edition.changed_at;
  const std::string version(run.text(JobRow::version));
  const auto [entry, is_new] =
      found_.verdicts.try_emplace({launch, then - past.begin(), was_seen, is_older, version});
  Verdict& verdict = entry->second;
  if (!is_new) return verdict;

  if (essence_of(made.program) != essence_of(simulator.program)) {
    verdict.changes.insert(made.program.command == simulator.program.command ? "its definition"
                                                                             : "its command");
  } else if (now && was_seen) {
    add_differences(then->edition.files, now->edition.files, verdict.changes);
    add_differences(now->edition.files, then->edition.files, verdict.changes);
  } else if (is_older) {
    std::set<std::string> names;
    add_differences(now->edition.files, {}, names);
    verdict.changes.insert(std::string(only_a_time) + listed(names));
  } else if (now && made.program.source_dir != simulator.program.source_dir) {
    verdict.changes.insert("its source folder");
  }
  verdict.knows_files = now && !now->edition.files.empty();
  verdict.knows_version = now && !now->edition.version.empty() && !version.empty();
  if (verdict.knows_version && version != now->edition.version) {
    if (looks_.at(made.host).times == 1)
      throw LookNeeded(change_->catalog().host(made.host), simulator.program);
    verdict.changes.insert(
        fmt::format(R"(its version from "{:.60}" to "{:.60}")", version, now->edition.version));
  }
  if (verdict.changes.empty()) return verdict;

  // Files that nobody saw are known by the sighting that went before them.
  Json files = then == past.begin() ? 0 : std::prev(then)->at;
  if (was_seen || (now && !is_older)) files = to_json(was_seen ? then->edition.files : now->edition.files);
  const Vouch vouch{fingerprint(made.program, files, version),
                    now ? fingerprint(simulator.program, to_json(now->edition.files), now->edition.version)
                        : fingerprint(simulator.program)};
  verdict.is_vouched_for =
      change_->database()
          .integer("SELECT 1 FROM vouches WHERE simulator = ? AND same_as = ? AND made_by = ?",
                   {simulator.key, vouch.same_as, vouch.made_by})
          .has_value();
  if (verdict.is_vouched_for) {
    verdict.changes.clear();
  } else {
    // The second holds while the host cannot be asked.
    found_.wanted.insert({vouch, {vouch.made_by, fingerprint(simulator.program)}});
  }
  return verdict;
}

void Edits::accept(const Executable& simulator) {
  for (const auto& [made_by, same_as] : found_.wanted) {
    change_->database().run(
        "INSERT OR IGNORE INTO vouches SELECT ?1, ?2, ?3 UNION SELECT ?1, ?2, made_by FROM vouches WHERE "
        "simulator = ?1 AND same_as = ?3",
        {simulator.key, same_as, made_by});
  }
  for (const auto& [host, look] : looks_) {
    if (look.sighting) look.sighting->save(*change_, simulator.key, host);
  }
}

std::string Edits::changes() const {
  std::set<std::string> all;
  for (const auto& [key, verdict] : found_.verdicts)
    all.insert(verdict.changes.begin(), verdict.changes.end());
  std::set<std::string> certain = all;
  std::erase_if(certain, [](const std::string& each) { return each.starts_with(only_a_time); });
  return listed(certain.empty() ? all : certain);
}

Json Edits::silent_hosts() const {
  Json::Array names;
  for (const auto& [host, look] : looks_) {
    if (!look.sighting) names.emplace_back(host);
  }
  return names;
}

}  // namespace shoal::campaign
