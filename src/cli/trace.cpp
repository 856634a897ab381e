#include <memory>

#include "cli/commands.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "study/trace_report.hpp"

namespace shoal::cli {
namespace {

struct Arguments {
  std::string file;
  std::string out;
  bool json = false;
};

ExitStatus run(const Arguments& given) {
  if (std::error_code ignored; std::filesystem::equivalent(given.file, given.out, ignored)) {
    throw InputError("--out would overwrite the trace");
  }
  const auto trace = study::TraceFile::read(given.file);
  if (trace.earlier_runs > 0)
    fmt::print(stderr, "This is the last of {} runs in the file.\n", trace.earlier_runs + 1);
  if (trace.unreadable_lines > 0)
    fmt::print(stderr, "Lines that could not be read: {}\n", trace.unreadable_lines);
  if (!given.out.empty()) write_file(given.out, study::trace_html(trace));
  fmt::print("{}", given.json ? study::trace_summary(trace).dump_indented() : study::trace_text(trace));
  return success;
}

}  // namespace

void add_trace(Command program) {
  const Command command =
      program.subcommand("trace", "Show the idle gaps and the timeline of a balancer's trace");
  const auto given = std::make_shared<Arguments>();
  command.required("file", given->file, "The trace, as `shoal balance --trace` wrote it");
  command.optional("--out FILE", given->out, "Draw the timeline into this HTML file");
  command.flag("--json", given->json, "Print the figures as JSON, in seconds");
  command.on_run([given] { return run(*given); });
}

}  // namespace shoal::cli
