// The Python and Ruby packages work through this command, so that they hold no logic of their own.
#include <csignal>
#include <set>

#include "api/owner.hpp"
#include "cli/commands.hpp"
#include "cli/form.hpp"
#include "core/evaluator.hpp"
#include "core/printable.hpp"
#include "core/terminal.hpp"
#include "scripting/columns.hpp"
#include "scripting/models.hpp"

namespace shoal::cli {
namespace {

using scripting::Channel;
using scripting::Message;

class Session {
 public:
  Session(Channel& script, bool keep_environment)
      : script_(script), options_{.may_create = true, .keep_environment = keep_environment} {}

  Message answer(const Message& message) {
    const std::string& call = message.head.at("call").string();
    const Json& request = message.head.at("request");
    if (call == "evaluate") return scripting::evaluate_points(request, message.bytes);
    if (call == "serve") {
      Channel questions(static_cast<int>(request.at("questions").integer()));
      scripting::serve_models(request, script_, questions);
    }
    connect(message.head.find("goes_on") != nullptr);
    if (call == "wait") return {wait(request.object())};
    if (call == "columns") {
      scripting::Columns columns;
      Json::Object selection = request.object();
      field(selection, "format") = "json";
      owner_->call("results", selection, [&](std::string_view piece) { columns.add(piece); });
      return std::move(columns).finish();
    }
    if (!api::route_named(call).stream) return {owner_->call(call, request.object())};
    Message table;
    owner_->call(call, request.object(), [&](std::string_view piece) { table.bytes += piece; });
    return table;
  }

 private:
  /// After `shoal stop` a new call starts an owner, as a new command does, but a wait that goes on ends.
  void connect(bool goes_on) {
    const std::filesystem::path workspace = chosen_workspace();
    const bool was_stopped = api::was_stopped(workspace);
    if (was_stopped && goes_on)
      throw Error("the workspace's owner was stopped; the next call resumes its work");
    if (was_stopped || !owner_) owner_.emplace(workspace, options_);
  }

  /// Takes the keys of a watch, and a "timeout" in seconds.
  Json wait(Json::Object request) {
    const Json timeout = std::exchange(field(request, "timeout"), Json());
    std::erase_if(request, [](const auto& member) { return member.first == "timeout"; });
    const TimePoint start = Clock::now();
    const auto seconds_left = [&] {
      const std::chrono::duration<double> spent = Clock::now() - start;
      return timeout.is_null() ? 1 : timeout.number() - spent.count();
    };
    std::set<std::string> told;
    for (Json watch;;) {
      if (watch.is_null()) watch = owner_->call("add_watch", request).at("watch");
      try {
        Json state = owner_->call("await_watch",
                                  {{"watch", watch}, {"seconds", std::clamp(seconds_left(), 0.0, 1.0)}});
        if (state.at("done").boolean() || seconds_left() <= 0) return state;
        for (const Json& trouble : state.at("troubles").array()) {
          if (told.insert(trouble.string()).second) print_note("Held up: " + printable(trouble.string()));
        }
      } catch (const campaign::NotFound&) {
        watch = Json();  // It went with its owner.
      }
    }
  }

  Channel& script_;
  api::Connection::Options options_;
  std::optional<api::Connection> owner_;
};

/// Call it while handling an exception.
Json refusal() {
  const auto as = [](const char* type, const std::exception& error) {
    return Json::Object{{"type", type}, {"message", error.what()}};
  };
  try {
    throw;
  } catch (const campaign::NotFound& error) {
    return as("NotFound", error);
  } catch (const campaign::NeedsConfirmation& error) {
    return as("NeedsConfirmation", error);
  } catch (const InputError& error) {
    return as("InvalidInput", error);
  } catch (const std::exception& error) {
    return as("Failed", error);
  }
}

ExitStatus answer_script(bool keep_environment) {
  // Ctrl-C is the script's to handle. Unlike SIG_IGN, a handler is not passed on to an owner and its runs.
  std::signal(SIGINT, [](int) {});
  Channel script(STDIN_FILENO);
  script.leave_with_script();
  Session session(script, keep_environment);
  for (;;) {
    try {
      const std::optional<Message> message = script.receive();
      if (!message) return success;
      Message answer = session.answer(*message);
      Json::Object head;
      head.emplace_back("reply", std::move(answer.head));
      script.send(std::move(head), answer.bytes);
    } catch (const std::exception&) {
      script.send({{"error", refusal()}});
    }
  }
}

}  // namespace

void add_pipe(Command program) {
  const Command command = program.subcommand("pipe", "Answer the Python or Ruby package that started this");
  const auto keep_environment = std::make_shared<bool>();
  add_workspace_flag(command);
  command.flag("--keep-environment", *keep_environment, "As for a sweep");
  command.on_run([keep_environment] { return answer_script(*keep_environment); });
}

}  // namespace shoal::cli
