#include "cli/study_command.hpp"

#include <memory>

#include "cli/activity.hpp"
#include "cli/simulator_models.hpp"
#include "core/error.hpp"
#include "core/interrupt.hpp"

namespace shoal::cli {
namespace {

struct Arguments {
  std::string method;
  study::DataIs data;
  StudyAction action;
  std::string problem;
  std::string out;
  std::int64_t seed = 0;
  bool same_model = false;
};

/// Its folder's own name. Readers see it, and the folders above may name the user or the project.
std::string name_of(const std::filesystem::path& out) {
  std::error_code ignored;
  const std::filesystem::path folder =
      (std::filesystem::absolute(out, ignored) / "").lexically_normal().parent_path();
  return folder.filename();
}

ExitStatus run(const Arguments& given) {
  if (given.seed < 0) throw InputError("--seed must be 0 or more");
  study::ProblemFile file = read_problem(given.problem, given.data);
  const study::Setup setup{.method = given.method,
                           .folder = given.out,
                           .seed = static_cast<std::uint64_t>(given.seed),
                           .same_model = given.same_model};
  catch_interrupts();
  try {
    return run_as_activity(given.method, name_of(setup.folder), setup.folder,
                           [&] { return given.action(file, setup); });
  } catch (const Interrupted&) {
    throw Error("interrupted; the finished solves are kept, and the same command goes on from them");
  }
}

}  // namespace

Command add_study(Command program, const std::string& method, const std::string& help, study::DataIs data,
                  StudyAction action) {
  const Command command = program.subcommand(method, help);
  const auto given = std::make_shared<Arguments>(Arguments{method, data, std::move(action)});
  command.required("problem", given->problem, "The problem file, in TOML or JSON");
  command.required("--out DIR", given->out, "The folder for the results and the log of solves");
  command.optional("--seed", given->seed, "Fixes every random number (default: 0)");
  command.flag("--same-model", given->same_model,
               "Keep the logged solves although the model's command or files have changed");
  add_activity_flag(command);
  add_simulator_flags(command);
  command.on_run([given] { return run(*given); });
  return command;
}

}  // namespace shoal::cli
