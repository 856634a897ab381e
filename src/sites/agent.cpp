#include "sites/agent.hpp"

#include "core/embedded_file.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/plain_number.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "hosts/script.hpp"

namespace shoal::embedded {
std::span<const EmbeddedFile> agent_scripts();
}

namespace shoal::sites {

std::string orders_text(std::size_t pulse, std::size_t seats, const Orders& orders) {
  std::string lives = ",";
  for (const auto& [seat, life] : orders) lives += fmt::format("{}={},", seat, life);
  return fmt::format("{0} {1} {2} {0}\n", pulse, seats, lives);
}

std::optional<Report> read_report(std::string_view text) {
  Report report;
  for (const std::string_view line : split(text, '\n')) {
    const std::string_view key = line.substr(0, line.find(' '));
    const std::string_view value = line.substr(std::min(key.size() + 1, line.size()));
    if (key == "beat") report.beat = leading_number<std::size_t>(value);
    if (key == "node") report.node = value;
    if (key == "own_address") report.own_address = value;
    if (key == "log") report.log = value;
    if (key == "left") report.left = value;
    if (key == "life") report.life = leading_number<std::size_t>(value);
    if (key == "address") report.address = trimmed(value);
    if (key == "port") report.port = leading_number<std::uint16_t>(value);
    if (key == "token") report.token = value;
    if (key == "cpu_ms") report.cpu_ms = leading_number<std::size_t>(value);
    if (key == "bytes") report.bytes = leading_number<std::size_t>(value);
    if (key == "sockets") report.sockets = read_sockets(value);
    if (key == "ended") report.ended = value;
    if (key == "output") report.output.append(value).append("\n");
    if (key == "end") return value == std::to_string(report.beat) ? std::optional(report) : std::nullopt;
  }
  return std::nullopt;
}

JobScript JobScript::read(const std::filesystem::path& file) {
  const std::string text = read_file(file, 4 << 20);
  if (text.starts_with("\xEF\xBB\xBF"))
    throw InputError("{} has a byte order mark, which sbatch refuses; convert it with dos2unix",
                     file.string());
  if (!text.starts_with("#!")) throw InputError("{} must begin with #! and its interpreter", file.string());
  const std::vector<std::string_view> lines = split(text, '\n');
  if (lines[0].ends_with('\r'))
    throw InputError("{} has DOS line breaks, which sbatch refuses; convert it with dos2unix", file.string());

  // As the kernel would, but like sbatch it does not ask that the file be executable.
  JobScript script;
  const std::string_view first = trimmed(lines[0].substr(2));
  const std::string_view interpreter = first.substr(0, first.find_first_of(" \t"));
  script.command.emplace_back(interpreter);
  if (interpreter != first) script.command.emplace_back(trimmed(first.substr(interpreter.size())));
  script.command.push_back(std::filesystem::absolute(file));

  for (std::size_t i = 1; i < lines.size(); ++i) {
    const std::string_view line = trimmed(lines[i]);
    if (!line.empty() && !line.starts_with('#')) break;
    script.directives.append(lines[i]).append("\n");
  }
  return script;
}

std::string agent_script(const SiteOptions& site, const AgentSettings& settings) {
  const std::initializer_list<std::pair<const char*, std::string>> variables{
      {"folder", settings.folder},
      {"first_seat", std::to_string(settings.first_seat)},
      {"first_port", std::to_string(settings.first_port)},
      {"lease", std::to_string(site.lease.count())},
      {"start_timeout", std::to_string(site.start_timeout.count())},
      {"listen", settings.on_node ? "0.0.0.0" : "127.0.0.1"},
      {"address_command", settings.on_node ? site.node_address : "echo 127.0.0.1"},
      {"url_folder", site.job_script.empty() ? "" : "urls"},
      {"guardian_script", guardian_script},
      {"server_script", hosts::command_after(site.setup, settings.command)}};
  std::string script;
  for (const auto& [name, value] : variables) script += fmt::format("{}={}\n", name, hosts::word(value));
  // In a function, so that bash reads all of it before the pool's folder, with this file, can go.
  return fmt::format("{}agent() {{\n{}}}\nagent\n", script, embedded::agent_scripts()[0].content);
}

}  // namespace shoal::sites
