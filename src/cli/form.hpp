#pragma once

#include <memory>

#include "api/connection.hpp"
#include "cli/command.hpp"

// What the commands on a workspace share. Their arguments fill a request, which the owner checks.
namespace shoal::cli {

void add_workspace_flag(const Command& command);
std::filesystem::path chosen_workspace();

/// The value of a key, which is added as null if it is missing.
Json& field(Json::Object& object, std::string_view key);

/// One use of a command.
class Call {
 public:
  Json::Object request;
  api::Connection::Options options;
  bool json = false;
  bool yes = false;

  bool has(std::string_view key) const;
  /// Removes a key that is meant for the command itself. Null if it was not given.
  Json take(std::string_view key);
  /// Moves the ids among the "targets" to "ids", and a name among them to `name_key`.
  void sort_targets(const std::string& name_key);

  api::Connection& owner();
  /// Sends the request. If that would erase results, it asks the user first.
  Json send(std::string_view route);
  /// Prints the reply if --json was given, and otherwise calls `for_people`.
  void print(const Json& reply, const std::function<void(const Json&)>& for_people) const;

 private:
  std::optional<api::Connection> owner_;
};

/// Binds a command's arguments to keys of its request. The key of --host-parameter is host_parameter.
class Form {
 public:
  using Times = Command::Times;
  struct Argument {
    std::string name;
    std::string placeholder;
    std::string help;
    std::string key;  ///< If it does not follow from the name.
  };

  /// Adds the command, with --workspace and --json.
  Form(const Command& parent, const std::string& name, const std::string& help);

  Form under(const char* heading) const;
  const Command& command() const { return command_; }

  void text(const Argument& argument, Times times = Times::optional) const;
  void list(const Argument& argument) const;
  /// Each value is KEY=TEXT, and together they make an object.
  void pairs(const Argument& argument) const;
  void flag(const std::string& name, const std::string& help) const;

  /// --yes, for a command that may erase results.
  void may_erase() const;
  /// --keep-environment, for a command that has programs started.
  void may_start_programs() const;
  /// Where and how jobs are to run.
  void order() const;
  /// Conditions on runs or analyses.
  void selection() const;
  void paging() const;

  void on_run(std::function<ExitStatus(Call&)> action) const;

 private:
  Command command_;
  std::shared_ptr<Call> call_ = std::make_shared<Call>();
};

}  // namespace shoal::cli
