#include <memory>

#include "api/connection.hpp"
#include "api/owner.hpp"
#include "cli/commands.hpp"
#include "core/printable.hpp"
#include "core/terminal.hpp"
#include "oacis/cli.hpp"

namespace shoal::cli {
namespace {

oacis::Api connect(const oacis::WorkspaceChoice& choice) {
  const std::filesystem::path workspace = api::locate_workspace(choice.folder);
  // Scripts change directory freely, since OACIS has only one database.
  if (choice.may_create && !campaign::is_workspace(workspace))
    print_note(printable(
        fmt::format("oacis_cli: making the workspace {}; SHOAL_WORKSPACE chooses it.", workspace.string())));
  const auto owner = std::make_shared<api::Connection>(
      workspace,
      api::Connection::Options{.may_create = choice.may_create, .keep_environment = choice.keep_environment});
  return [owner](std::string_view route, Json::Object request) {
    return owner->call(route, std::move(request));
  };
}

}  // namespace

int run_as_oacis_cli(std::span<char*> arguments) try {
  oacis::run_cli(std::vector<std::string>(arguments.begin() + 1, arguments.end()), connect);
  if (std::fflush(stdout) != 0) throw Error("cannot write the result to standard output");
  return success;
} catch (const std::exception& error) {
  fmt::print(stderr, "oacis_cli: {}\n", printable(error.what()));
  return dynamic_cast<const InputError*>(&error) ? wrong_input : failure;
}

}  // namespace shoal::cli
