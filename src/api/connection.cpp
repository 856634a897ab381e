#include "api/connection.hpp"

#include <fmt/ranges.h>

#include <cstring>
#include <thread>

#include "api/environment.hpp"
#include "api/log.hpp"
#include "api/owner.hpp"
#include "api/service.hpp"
#include "campaign/workspace.hpp"
#include "core/interrupt.hpp"
#include "core/printable.hpp"
#include "core/terminal.hpp"

namespace shoal::api {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

bool is_older_than_us(const Owner& owner) {
  if (const int order = strverscmp(owner.version.c_str(), SHOAL_VERSION); order != 0) return order < 0;
  std::error_code gone;
  const auto built = fs::last_write_time(fmt::format("/proc/{}/exe", owner.pid), gone);
  return !gone && built < fs::last_write_time("/proc/self/exe");
}

std::string some_of(const std::vector<std::string>& names) {
  constexpr std::size_t most = 8;
  const auto shown = std::span(names).first(std::min(names.size(), most));
  return printable_line(fmt::format("{}{}", fmt::join(shown, ", "), names.size() > most ? " and more" : ""));
}

std::string advice_for_missing(const fs::path& workspace) {
  if (std::error_code unknown; exists(workspace / campaign::Workspace::backup_name, unknown))
    return "It is a backup, for `shoal restore`, or a copy for `shoal serve --read-only`";
  for (fs::path above = workspace.parent_path(); above.has_relative_path(); above = above.parent_path()) {
    if (const fs::path other = above / workspace.filename(); campaign::is_workspace(other))
      return fmt::format("There is one at {}; --workspace or $SHOAL_WORKSPACE names it", other.string());
  }
  return "`shoal simulator add` makes one; --workspace names another";
}

}  // namespace

void throw_refusal(const http::Response& response) {
  const int status = response.status;
  const std::string message = Json::parse(response.body).at("error").at("message").string();
  if (status == 404) throw campaign::NotFound("{}", message);
  if (status == 409) throw campaign::NeedsConfirmation("{}", message);
  if (status / 100 == 4 && status != 403) throw InputError("{}", message);
  throw Error("{}", message);
}

Json Connection::call(std::string_view name, Json::Object request, const Writer& write) {
  const Route& route = route_named(name);
  const http::Request message = encode(route, std::move(request));
  const Route& greeting = route_named("index");
  constexpr int most_attempts = 200;  // About 20 s, which an owner that is leaving does not need.
  for (int attempts = 0; attempts < most_attempts; ++attempts) {
    if (attempts > 0) client_.reset();
    std::this_thread::sleep_for(attempts * 1ms);
    if (!options_.outlasts_signals) throw_if_interrupted();
    if (!client_ && !connect()) continue;
    if (route.starts_programs && !match_environment()) continue;
    // An idle owner may leave at any moment, but not just after a request.
    if (!route.is_repeatable() && !attempt(greeting, encode(greeting, {}), nullptr)) continue;
    if (std::optional<Json> reply = attempt(route, message, write)) return std::move(*reply);
  }
  throw Error("no owner of the workspace answers; see {}", log_file(workspace_).string());
}

bool Connection::connect() {
  std::optional<Owner> found = find_owner(workspace_);
  if (!found) {
    if (owner_ && was_stopped(workspace_)) {
      throw Error(
          "the workspace's owner was stopped; the next command, such as `shoal wait`, resumes its work");
    }
    if (options_.may_create) {
      fs::create_directories(workspace_);
    } else if (!campaign::is_workspace(workspace_)) {
      throw InputError("there is no workspace at {}. {}", workspace_.string(),
                       advice_for_missing(workspace_));
    }
    start_owner(workspace_);
    found = find_owner(workspace_);
    if (!found) return false;
  }
  if (!found->is_here) refuse_distant(workspace_, *found);
  if (is_older_than_us(*found) && std::exchange(may_renew_, false)) {
    if (found->on_demand) {
      dismiss(workspace_, *found);
      return false;
    }
    print_note(
        fmt::format("`shoal serve` (process {}) is an older build than this one; restart it.", found->pid));
  }
  owner_ = found;
  offer_agent(workspace_, false);
  http::Url url = http::Url::loopback(owner_->port);
  url.bearer = owner_->token;
  client_.emplace(loop_, std::move(url));
  return true;
}

/// An idle owner makes way for one with our environment. A busy one cannot: its waiting runs would get ours.
bool Connection::match_environment() {
  offer_agent(workspace_, true);
  const Differences found = environment_differences(owner_->pid);
  if (options_.keep_environment || (found.search_paths.empty() && found.others.empty())) return true;
  const Route& retire = route_named(retire_route);
  const std::optional<Json> reply = attempt(retire, encode(retire, {}), nullptr);
  if (!reply || reply->at("retired").boolean()) return false;
  const char* whose = owner_->on_demand ? "the work in progress" : "`shoal serve`";
  if (!found.search_paths.empty()) {
    throw InputError(
        "runs would get the environment of {}, which differs from this shell's in {}. Add --keep-environment "
        "to accept that, or run `shoal stop` first, which gives this shell's to all runs that have not "
        "started",
        whose, some_of(found.search_paths));
  }
  print_note(fmt::format("Runs get the environment of {}, which differs from this shell's in {}.", whose,
                         some_of(found.others)));
  options_.keep_environment = true;
  return true;
}

std::optional<Json> Connection::attempt(const Route& route, const http::Request& request,
                                        const Writer& write) {
  bool has_written = false;
  const Writer noting = [&](std::string_view piece) {
    has_written = true;
    write(piece);
  };
  const http::Answer answer = exchange(request, write ? noting : nullptr);
  if (answer.fault == http::Fault::unreadable) throw Error("cannot read the owner's reply: {}", answer.cause);
  if (answer.fault == http::Fault::dropped && has_written) {
    throw Error("the table broke off, and is incomplete; see {}", log_file(workspace_).string());
  }
  if (answer.fault == http::Fault::dropped && !route.is_repeatable()) {
    throw Error(
        "the workspace's owner ended before it answered, so it did all of this or nothing; see which "
        "before you repeat it");
  }
  const int status = answer.response.status;
  if (answer.fault != http::Fault::none || status == 503) return std::nullopt;
  if (status == 200) return write ? Json() : Json::parse(answer.response.body);
  throw_refusal(answer.response);
}

http::Answer Connection::exchange(const http::Request& request, const Writer& write) {
  http::Answer answer;
  client_->fetch(request.method, request.target, request.body, write, [&](http::Answer& given) {
    answer = std::move(given);
    loop_.stop();
  });
  http::Timer slow(loop_);
  if (!write)
    slow.after(15s, [&] { print_note(fmt::format("Waiting for the owner, process {}.", owner_->pid)); });
  try {
    options_.outlasts_signals ? loop_.run() : loop_.run_interruptibly();
  } catch (...) {
    client_.reset();
    throw;
  }
  return answer;
}

}  // namespace shoal::api
