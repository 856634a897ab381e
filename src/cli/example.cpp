#include <fmt/ranges.h>

#include <memory>
#include <set>

#include "cli/commands.hpp"
#include "core/embedded_file.hpp"
#include "core/error.hpp"
#include "core/files.hpp"

namespace shoal::embedded {
std::span<const EmbeddedFile> examples();
}

namespace shoal::cli {
namespace {

namespace fs = std::filesystem;

bool holds(const fs::path& path, std::string_view content) {
  return fs::is_regular_file(path) && fs::file_size(path) == content.size() &&
         read_file(path, content.size()) == content;
}

ExitStatus run(const std::string& name) {
  std::set<std::string> known;
  std::vector<EmbeddedFile> files;
  for (const EmbeddedFile& file : embedded::examples()) {
    const std::string example = *fs::path(file.name).begin();
    known.insert(example);
    if (example == name) files.push_back(file);
  }
  if (name.empty()) {
    fmt::print("{}\n", fmt::join(known, "\n"));
    return success;
  }
  if (files.empty())
    throw InputError("there is no example \"{}\"; choose from: {}", name, fmt::join(known, ", "));

  for (const EmbeddedFile& file : files) {
    if (fs::exists(file.name) && !holds(file.name, file.content)) {
      throw InputError("{} exists and differs from the example, so nothing was copied", file.name);
    }
  }
  for (const EmbeddedFile& file : files) {
    fs::create_directories(fs::path(file.name).parent_path());
    write_file(file.name, file.content);
  }
  if (fs::exists(fs::path(name) / "problem.toml") && !fs::exists(fs::path(name) / "simulator.json")) {
    fmt::print("Copied the example into {0}/. Run it with:\n  shoal infer {0}/problem.toml --out {0}/out\n",
               name);
  } else {
    fmt::print("Copied the example into {0}/. The commands to run there are in {0}/README.md.\n", name);
  }
  return success;
}

}  // namespace

void add_example(Command program) {
  const Command command = program.subcommand("example", "Copy a shipped example into a folder of its name");
  const auto name = std::make_shared<std::string>();
  command.optional("name", *name, "The example; without it, they are listed");
  command.on_run([name] { return run(*name); });
}

}  // namespace shoal::cli
