#include "cli/wait.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/display.hpp"
#include "core/interrupt.hpp"
#include "core/printable.hpp"
#include "core/terminal.hpp"
#include "study/progress_line.hpp"

namespace shoal::cli {
namespace {

using Clock = std::chrono::steady_clock;

std::int64_t count_of(const Json& state, const char* key) {
  return state.at("runs").at(key).integer() + state.at("analyses").at(key).integer();
}

std::string summary_of(const Json& state) {
  Row parts;
  for (const char* kind : {"runs", "analyses"}) {
    if (state.at(kind).at("total").integer() > 0)
      parts.push_back(fmt::format("{}: {}", kind, states(state.at(kind))));
  }
  return parts.empty() ? "nothing to wait for" : fmt::format("{}", fmt::join(parts, "; "));
}

class ProgressBar {
 public:
  void show(const Json& state) {
    const Json::Array& troubles = state.at("troubles").array();
    for (const Json& trouble : troubles) {
      if (std::ranges::find(troubles_, trouble) == troubles_.end())
        print_note("Held up: " + printable(trouble.string()));
    }
    troubles_ = troubles;

    constexpr std::int64_t width = 20;
    const std::int64_t total = std::max<std::int64_t>(1, count_of(state, "total"));
    const std::int64_t ended =
        count_of(state, "finished") + count_of(state, "failed") + count_of(state, "cancelled");
    std::string text =
        fmt::format("[{:<{}}] {}/{}", std::string(width * ended / total, '#'), width, ended, total);
    if (!ended_at_start_) ended_at_start_ = ended;
    if (!troubles.empty()) {
      text += ", held up";
    } else if (const std::int64_t seen = ended - *ended_at_start_; seen > 0) {
      const double each = std::chrono::duration<double>(Clock::now() - start_).count() / seen;
      text += fmt::format(", {} left", study::format_duration(std::max(1.0, each * (total - ended))));
    }
    line_.show(text + " | " + summary_of(state));
  }

 private:
  StatusLine line_{std::chrono::seconds(30)};
  Clock::time_point start_ = Clock::now();
  std::optional<std::int64_t> ended_at_start_;
  Json::Array troubles_;
};

/// The state at the end. A watch dies with its owner, and is then added again.
Json await(api::Connection& owner, const Json::Object& scope) try {
  ProgressBar bar;
  while (true) {
    const Json watch = owner.call("add_watch", scope).at("watch");
    try {
      while (true) {
        Json state = owner.call("await_watch", {{"watch", cell(watch)}, {"seconds", 0.25}});
        if (state.at("done").boolean()) return state;
        bar.show(state);
      }
    } catch (const campaign::NotFound&) {
      continue;
    }
  }
} catch (const Interrupted&) {
  throw Error(
      "interrupted, but the work goes on: `shoal wait` waits for it again, and `shoal cancel` stops it");
}

std::optional<Json> first_failure(api::Connection& owner, const Json& scope, const Json& state) {
  Json::Object common{{"status", "failed"}, {"limit", 1}};
  if (const Json* sets = scope.find("sets")) common.emplace_back("sets", *sets);
  const Json* simulator = scope.find("simulator");
  const Json* analyzer = scope.find("analyzer");
  const bool of_runs = !analyzer && state.at("runs").at("failed").integer() > 0;
  const Json programs = owner.call(of_runs ? "list_simulators" : "list_analyzers", {});
  for (const Json& program : programs.at("items").array()) {
    const Json& whose = program.at(of_runs ? "name" : "simulator");
    if ((simulator && whose != *simulator) || (analyzer && program.at("name") != *analyzer)) continue;
    if (!of_runs && !analyzer && scope.find("automatic") && program.at("auto_run") == Json("no")) continue;
    Json::Object selection = common;
    selection.emplace_back("simulator", whose);
    if (!of_runs) selection.emplace_back("analyzer", program.at("name"));
    const Json found = owner.call(of_runs ? "list_runs" : "list_analyses", selection).at("items");
    if (!found.array().empty()) return found.array().front();
  }
  return std::nullopt;
}

std::string last_lines(std::string text, int count) {
  text.erase(text.find_last_not_of("\n ") + 1);
  std::size_t start = text.size();
  while (count-- > 0 && start != text.npos && start > 0) start = text.rfind('\n', start - 1);
  text.erase(0, start == text.npos ? 0 : start);
  std::string quoted = text.empty() || text.starts_with('\n') ? "" : "\n  | ";
  for (const char letter : printable(text)) quoted += letter == '\n' ? "\n  | " : std::string(1, letter);
  return quoted;
}

void explain_failure(api::Connection& owner, const Json& job) {
  const std::string id = cell(job, "id");
  const std::string error = cell(job, "error");
  const std::string analyzer = cell(job, "analyzer");
  const std::string errors = owner.call("run_log", {{"id", id}, {"bytes", 2000}}).at("stderr").string();
  print_note(fmt::format("The first that failed is {} ({}): {}{}", id, cell(job, "parameters"),
                         error.empty() ? "exit code " + cell(job, "exit_code") : error,
                         last_lines(errors, 5)));
  print_note(fmt::format("`shoal logs {}` shows its output, and `shoal retry {}{}` tries again.", id,
                         cell(job, "simulator"), analyzer.empty() ? "" : " --analyzer " + analyzer));
}

/// `reply` is printed with --json, together with the final state.
Json follow(Call& call, const Json::Object& scope, Json::Object reply,
            const std::function<void(Json::Object&)>& conclude = nullptr) {
  Json state = await(call.owner(), scope);
  if (conclude) conclude(reply);
  reply.emplace_back("outcome", state);
  call.print(reply.size() > 1 ? Json(reply) : state,
             [&](const Json&) { fmt::print("Done; {}.\n", summary_of(state)); });
  std::fflush(stdout);
  if (count_of(state, "failed") > 0) {
    if (const auto job = first_failure(call.owner(), scope, state)) explain_failure(call.owner(), *job);
  }
  return state;
}

}  // namespace

void add_waiting_flags(const Form& form) {
  form.flag("--detach", "Do not wait; `shoal wait` and `shoal status` follow it later");
  form.may_start_programs();
}

ExitStatus order_and_wait(Call& call, std::string_view route,
                          const std::function<std::string(const Json&)>& describe,
                          const std::function<void(Json::Object&)>& conclude) {
  const bool waits = call.take("detach").is_null() && !call.has("dry_run");
  const Json reply = call.send(route);
  if (!waits || reply.at("sets").array().empty()) {
    call.print(reply, [&](const Json&) { fmt::print("{}\n", describe(reply)); });
    return success;
  }
  catch_interrupts();
  print_note(describe(reply));
  Json::Object scope{{"automatic", true}};
  for (const char* key : {"simulator", "analyzer", "sets"}) {
    if (const Json* value = reply.find(key); value && !value->is_null()) scope.emplace_back(key, *value);
  }
  const Json state = follow(call, scope, reply.object(), conclude);
  if (count_of(state, "cancelled") > 0) print_note("`shoal retry` runs those that were cancelled.");
  return count_of(state, "failed") + count_of(state, "cancelled") > 0 ? failure : success;
}

void add_wait(Command program) {
  const Form form(program, "wait", "Wait until nothing is pending; exit 1 if anything has failed");
  form.text({"simulator", "", "Only for this simulator (default: all)"});
  form.text({"--analyzer", "NAME", "Only for that analyzer's analyses"});
  form.list({"--in-set", "ID", "Only for this parameter set; may be repeated", "sets"});
  form.on_run([](Call& call) {
    catch_interrupts();
    return count_of(follow(call, call.request, {}), "failed") > 0 ? failure : success;
  });
}

}  // namespace shoal::cli
