#include "cli/commands.hpp"
#include "cli/display.hpp"
#include "cli/form.hpp"
#include "core/text.hpp"

namespace shoal::cli {
namespace {

namespace fs = std::filesystem;

fs::path take_folder(Call& call) {
  const std::string folder = call.take("folder").string();
  if (folder.empty()) throw InputError("the folder's name is empty");
  return fs::absolute(folder);
}

ExitStatus back_up(Call& call) {
  call.request = {{"to", take_folder(call).string()}};
  call.print(call.send("back_up"), [](const Json& reply) {
    fmt::print("{} holds {}; copied {}.\n", cell(reply, "directory"),
               counted(reply.at("jobs").integer(), "job"), counted(reply.at("files").integer(), "file"));
    if (reply.at("earlier").is_null()) return;
    fmt::print("Results have been removed since the last backup. {} still restores them.\n",
               cell(reply, "earlier"));
  });
  return success;
}

ExitStatus restore(Call& call) {
  const fs::path workspace = chosen_workspace();
  campaign::restore(take_folder(call), workspace);
  call.print(Json::Object{{"workspace", workspace.string()}},
             [](const Json& reply) { fmt::print("Restored into {}.\n", cell(reply, "workspace")); });
  return success;
}

}  // namespace

void add_backup(Command program) {
  const Form backing_up(program, "backup", "Copy the workspace, even while work goes on");
  backing_up.text({"folder", "", "A new folder, or an earlier backup to bring up to date"},
                  Command::Times::once);
  backing_up.on_run(back_up);

  const Form restoring(program, "restore", "Make a new workspace from a backup");
  restoring.text({"folder", "", "The backup, or one of its before-*.sqlite files"}, Command::Times::once);
  restoring.on_run(restore);
}

}  // namespace shoal::cli
