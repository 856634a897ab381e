#include "jobs/edition.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

#include "core/cores.hpp"
#include "hosts/host.hpp"
#include "hosts/script.hpp"

namespace shoal::jobs {
namespace {

using hosts::word;

constexpr std::size_t most_words = 500;
constexpr std::size_t longest_path = 4096;
constexpr std::string_view version_mark = "\nversion\n";

// A file's change time moves even when an older copy is put in its place.
constexpr std::string_view describe_file = R"sh(_describe() {
  local _file=$2
  [[ $_file == /* ]] || _file=$(type -P -- "$_file")
  [[ -f $_file && -s $_file && -r $_file ]] || return 0
  case $_file in *.log | *.err) return 0 ;; *.out) [[ -x $_file ]] || return 0 ;; esac
  set -- "$1" $(stat -Lc '%.9Z %s %Y' -- "$_file")
  if (($3 > 268435456)); then echo "$1 $2 $3 bytes, written at $4"; else echo "$1 $2 $(cksum <"$_file")"; fi
}
)sh";

double wall_clock() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

/// The text as a word in which bash expands ~, $NAME and ${NAME}, and nothing that could run a command.
std::string with_variables(std::string_view text) {
  constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";
  std::string expanding;
  if (text.starts_with("~/")) {
    expanding = "\"$HOME\"";
    text.remove_prefix(1);
  }
  for (std::size_t dollar = 0; (dollar = text.find('$')) != text.npos;) {
    expanding += word(text.substr(0, dollar));
    text.remove_prefix(dollar + 1);
    const bool has_braces = text.starts_with('{');
    if (has_braces) text.remove_prefix(1);
    const std::string_view name = text.substr(0, text.find_first_not_of(letters));
    text.remove_prefix(name.size());
    if (has_braces && text.starts_with('}')) text.remove_prefix(1);
    expanding += name.empty() ? word("$") : fmt::format("\"${}\"", name);
  }
  return expanding + word(text);
}

/// Adds what one machine shows. The setup may end its shell, and then nothing is known to be unchanged.
void look(hosts::Host& host, const std::string& setup, const Program& program, const std::string& commands,
          const std::string& version_command, Edition& edition) {
  std::vector<std::string> words = input_words(commands);
  std::erase_if(words, [](const std::string& each) { return each.size() > longest_path; });
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());
  std::ranges::stable_partition(words, [](const std::string& each) { return each.find('/') != each.npos; });
  words.resize(std::min(words.size(), most_words));

  std::string script = fmt::format(
      "(eval -- {} &>/dev/null\nset +aeuxCf +o pipefail\nexport LANG=${{LANG:-C}} LC_ALL=C\n"
      "{}echo \"$(date +%s.%N) $(unset ${{!OMP_@}}; nproc)\"\n",
      word(setup), describe_file);
  if (!program.source_dir.empty()) script += "export SHOAL_SOURCE_DIR=" + word(program.source_dir) + '\n';
  for (std::size_t i = 0; i < words.size(); ++i)
    script += fmt::format("_describe {} {}\n", i, with_variables(words[i]));
  script += "printf %s " + word(version_mark) + '\n';
  if (!version_command.empty()) {
    script +=
        fmt::format("_empty=$(mktemp -d) && {{ (cd \"$_empty\" && eval -- {}); rm -rf \"$_empty\"; }}\n",
                    word(version_command));
  }

  const double asked_at = wall_clock();
  const std::string answer = host.output_of(script + ") </dev/null 2>/dev/null; true");
  const double answered_at = wall_clock();
  const std::size_t mark = answer.find(version_mark);
  if (mark == answer.npos) {
    edition.changed_at = answered_at;
    return;
  }
  edition.version += answer.substr(mark + version_mark.size());
  std::istringstream lines(answer.substr(0, mark));
  double its_time = 0;
  lines >> its_time >> edition.cores;
  const double lag = asked_at <= its_time && its_time <= answered_at ? 0 : answered_at - its_time;
  std::size_t index = 0;
  for (double changed_at = 0; lines >> index >> changed_at >> std::ws;) {
    std::getline(lines, edition.files[words.at(index)]);
    edition.changed_at = std::max(edition.changed_at, changed_at + lag);
  }
}

}  // namespace

Edition inspect(hosts::Host& host, const hosts::HostSpec& spec, const Program& program) {
  Edition edition;
  if (!program.local_pre_process.empty())
    look(*hosts::make_host(""), "", program, program.local_pre_process, "", edition);
  look(host, spec.setup, program, program.command + '\n' + program.pre_process, program.version_command,
       edition);
  if (edition.version.ends_with('\n')) edition.version.pop_back();
  if (spec.ssh.empty()) edition.cores = allotted_cores();
  edition.cores = std::max<std::size_t>(1, edition.cores);
  return edition;
}

std::vector<std::string> input_words(std::string_view command) {
  std::vector<std::string> words(1);
  char quote = 0;
  bool is_output = false;
  for (const char letter : std::string(command) + ' ') {
    if (quote ? letter == quote : letter == '"' || letter == '\'') {
      quote = quote ? '\0' : letter;
    } else if (quote || std::string_view(" \t\n=;&|()<>").find(letter) == std::string_view::npos) {
      words.back() += letter;
    } else {
      if (!words.back().empty()) {
        if (std::exchange(is_output, false)) words.pop_back();
        words.emplace_back();
      }
      is_output = is_output || letter == '>';
    }
  }
  words.pop_back();
  return words;
}

}  // namespace shoal::jobs
