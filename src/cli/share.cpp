#include "cli/commands.hpp"
#include "cli/display.hpp"
#include "cli/form.hpp"
#include "core/text.hpp"

namespace shoal::cli {
namespace {

ExitStatus update(Call& call, std::string_view route) {
  const std::string folder = call.take("folder").string();
  if (folder.empty()) throw InputError("the folder's name is empty");
  field(call.request, "to") = std::filesystem::absolute(folder).string();
  call.print(call.send(route), [](const Json& reply) {
    fmt::print("{} holds {}; copied {} and removed {}.\n", cell(reply, "directory"),
               counted(reply.at("jobs").integer(), "job"), counted(reply.at("copied").integer(), "file"),
               reply.at("removed").integer());
  });
  return success;
}

}  // namespace

void add_share(Command program) {
  const Form syncing(program, "sync", "Make or update a copy without secrets, for `shoal serve --read-only`");
  syncing.text({"folder", "", "A new folder, or an earlier copy"}, Command::Times::once);
  syncing.on_run([](Call& call) { return update(call, "sync"); });

  const Form exporting(program, "export", "Write the web pages as files that any web server can host");
  exporting.text({"folder", "", "A new folder, or an earlier export"}, Command::Times::once);
  exporting.text({"--simulator", "NAME", "Only this simulator (default: all)"});
  exporting.on_run([](Call& call) { return update(call, "export"); });
}

}  // namespace shoal::cli
