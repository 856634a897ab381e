#include "api/onlooker.hpp"

#include <sys/stat.h>

#include <fstream>

#include "api/connection.hpp"
#include "api/log.hpp"
#include "api/scratch.hpp"
#include "api/service.hpp"
#include "campaign/workspace.hpp"

namespace shoal::api {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using campaign::Workspace;

class IdleRunner final : public jobs::Runner {
  void wake() override {}
  void withdraw(std::vector<std::string> /*jobs*/) override {}
  std::string peek(const std::string& /*job*/, const std::string& /*file*/, std::size_t /*bytes*/) override {
    return {};
  }
};

fs::path log_of(fs::path database) {
  return database += "-wal";
}

std::string stamp_of(const fs::path& file) {
  struct stat facts{};
  stat(file.c_str(), &facts);
  return fmt::format("{} {} {}.{};", facts.st_ino, facts.st_size, facts.st_mtim.tv_sec,
                     facts.st_mtim.tv_nsec);
}

/// While this stays the same, SQLite has at most appended to its log, and any start of that log is a state
/// that the database once had. The log's header changes when it is begun afresh.
std::string epoch_of(const fs::path& database) {
  std::string header(32, '\0');
  std::ifstream(log_of(database), std::ios::binary).read(header.data(), std::ssize(header));
  return header + stamp_of(database);
}

bool copy_database(const fs::path& from, const fs::path& to) {
  const std::string epoch = epoch_of(from);
  for (const auto& [source, target] : {std::pair(from, to), std::pair(log_of(from), log_of(to))}) {
    fs::remove(target);
    std::error_code fault;
    if (fs::copy_file(source, target, fault)) {
      fs::permissions(target, fs::perms::owner_read | fs::perms::owner_write);
    } else if (source == from || fault != std::errc::no_such_file_or_directory) {
      throw Error("cannot copy {} to {}: {}", source.string(), to.parent_path().string(), fault.message());
    }
  }
  return epoch_of(from) == epoch;
}

std::optional<Owner> reachable_owner(const fs::path& workspace) try {
  std::optional<Owner> owner = find_owner(workspace);
  return owner && owner->is_here ? owner : std::nullopt;
} catch (const Error&) {
  return std::nullopt;  // It is another user's.
}

}  // namespace

struct Onlooker::Copy {
  Copy(const fs::path& database, std::string stamp) : stamp(std::move(stamp)) {
    const fs::path file = scratch.path / Workspace::database_name;
    for (int attempts = 1; !copy_database(database, file); ++attempts) {
      if (attempts == 5) throw Error("it changes too fast; serve it on its owner's machine");
    }
    // It is to show what is pending as pending, and has nothing to erase.
    store::Database(file, campaign::migrations())
        .execute("UPDATE workspace SET location = ''; DELETE FROM trash");
    // Pools and studies report in files, which routes that read only read.
    create_directory_symlink(database.parent_path() / "activities", scratch.path / "activities");
    workspace.emplace(scratch.path, [](auto&&...) { return std::make_unique<IdleRunner>(); });
  }

  std::string stamp;
  Scratch scratch{fs::temp_directory_path()};
  std::optional<Workspace> workspace;
};

Onlooker::Onlooker(const fs::path& folder)
    : Source(folder),
      database_(folder /
                (campaign::is_workspace(folder) ? Workspace::database_name : Workspace::backup_name)) {
  if (std::error_code unknown; !exists(database_, unknown))
    throw InputError("there is no workspace at {}; --workspace names another", folder.string());
}

Json Onlooker::perform(const Route& route, const Json& request, const Writer& write) {
  if (route.privilege != Privilege::read) throw Forbidden("this server is read-only");
  auto& places = route.stream ? tables_ : queries_;
  if (!places.try_acquire_for(30s)) throw Error("too many visitors wait their turn");
  const std::unique_ptr<std::counting_semaphore<>, void (*)(std::counting_semaphore<>*)> place(
      &places, [](std::counting_semaphore<>* held) { held->release(); });
  if (std::optional<Json> reply = ask_owner(route, request, write)) return std::move(*reply);
  return perform_on(*current_copy()->workspace, route, request, write);
}

std::string Onlooker::revision() {
  const std::optional<Json> reply = ask_owner(route_named("revision"), Json::Object{}, nullptr);
  return reply ? reply->dump() : current_copy()->stamp;
}

std::optional<Json> Onlooker::ask_owner(const Route& route, const Json& request, const Writer& write) {
  const std::optional<Owner> owner = reachable_owner(folder());
  if (!owner) return std::nullopt;

  const http::Request message = encode(route, request.object());
  http::Url url = http::Url::loopback(owner->port);
  url.bearer = owner->token;
  http::Headers headers;
  headers.add(onlooker_header, "1");
  http::Loop loop;
  http::Client client(loop, std::move(url));
  http::Timer patience(loop);
  const auto wait_anew = [&] {
    patience.after(60s, [] { throw Error("the workspace's owner does not answer"); });
  };
  bool has_written = false;
  const Writer noting = [&](std::string_view piece) {
    has_written = true;
    write(piece);
    wait_anew();
  };
  http::Answer answer;
  const auto done = [&](http::Answer& given) {
    answer = std::move(given);
    loop.stop();
  };
  client.fetch(message.method, message.target, message.body, route.stream ? noting : nullptr, done, headers);
  wait_anew();
  loop.run();

  if (answer.fault != http::Fault::none) {
    if (has_written) throw Error("the table broke off: {}", answer.cause);
    return std::nullopt;
  }
  if (answer.response.status == 200) return route.stream ? Json() : Json::parse(answer.response.body);
  if (Json::parse(answer.response.body).at("error").at("type").string() == leaving_error) return std::nullopt;
  throw_refusal(answer.response);
}

std::shared_ptr<Onlooker::Copy> Onlooker::current_copy() {
  const std::scoped_lock lock(mutex_);
  const auto start = std::chrono::steady_clock::now();
  std::string stamp = stamp_of(database_) + stamp_of(log_of(database_));
  if (copy_ && (copy_->stamp == stamp || start < next_copy_)) return copy_;
  try {
    copy_ = std::make_shared<Copy>(database_, std::move(stamp));
  } catch (const Error& error) {
    if (!copy_) throw Error("cannot read a copy of {}: {}", database_.string(), error.what());
    log(fmt::format("showing an earlier state: {}", error.what()));
  }
  next_copy_ = start + 10 * (std::chrono::steady_clock::now() - start);  // Copying gets a tenth of the time.
  return copy_;
}

}  // namespace shoal::api
