#include "cli/form.hpp"

#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "api/owner.hpp"
#include "cli/display.hpp"
#include "core/printable.hpp"
#include "core/text.hpp"

namespace shoal::cli {
namespace {

std::string given_workspace;  // The flag may stand before the command or after it.

constexpr auto key_of_field = &Json::Object::value_type::first;

std::string key_of(const Form::Argument& argument) {
  if (!argument.key.empty()) return argument.key;
  std::string key = argument.name.substr(argument.name.find_first_not_of('-'));
  std::ranges::replace(key, '-', '_');
  return key;
}

bool user_agrees(std::string_view question) {
  fmt::print(stderr, "{}. Go on? [y/N] ", printable(question));
  std::string answer;
  std::getline(std::cin, answer);
  return lower_case(answer) == "y" || lower_case(answer) == "yes";
}

}  // namespace

void add_workspace_flag(const Command& command) {
  const auto take = [](const std::string& folder) {
    if (folder.empty()) throw InputError("--workspace is empty");
    given_workspace = folder;
  };
  command.each("--workspace", "DIR", Command::Times::optional, take,
               "The workspace's folder (default: $SHOAL_WORKSPACE, else ./shoal-data)");
}

std::filesystem::path chosen_workspace() {
  return api::locate_workspace(given_workspace);
}

Json& field(Json::Object& object, std::string_view key) {
  const auto found = std::ranges::find(object, key, key_of_field);
  return found != object.end() ? found->second : object.emplace_back(key, Json()).second;
}

bool Call::has(std::string_view key) const {
  return std::ranges::find(request, key, key_of_field) != request.end();
}

Json Call::take(std::string_view key) {
  Json value = std::move(field(request, key));
  std::erase_if(request, [&](const auto& each) { return each.first == key; });
  return value;
}

void Call::sort_targets(const std::string& name_key) {
  constexpr std::size_t id_digits = 24;
  if (!has("targets")) return;
  const Json targets = take("targets");
  Json::Array ids;
  for (const Json& target : targets.array()) {
    const std::string& text = target.string();
    if (text.empty()) throw InputError("an argument is empty, where a name or an id should be");
    if (is_hexadecimal(text, id_digits)) {
      ids.push_back(target);
    } else if (has(name_key)) {
      throw InputError("\"{}\" is no id, and the {} is named already; a condition follows --where", text,
                       name_key);
    } else {
      field(request, name_key) = target;
    }
  }
  if (!ids.empty()) field(request, "ids") = std::move(ids);
}

api::Connection& Call::owner() {
  if (!owner_) owner_.emplace(chosen_workspace(), options);
  return *owner_;
}

Json Call::send(std::string_view route) {
  try {
    return owner().call(route, request);
  } catch (const campaign::NeedsConfirmation& loss) {
    if (!yes && (isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0)) {
      throw InputError("{}; add --yes to go on", loss.what());
    }
    if (!yes && !user_agrees(loss.what())) throw Error("nothing was changed");
  }
  field(request, "confirmed") = true;
  return owner().call(route, request);
}

void Call::print(const Json& reply, const std::function<void(const Json&)>& for_people) const {
  json ? print_json(reply) : for_people(reply);
}

Form::Form(const Command& parent, const std::string& name, const std::string& help)
    : command_(parent.subcommand(name, help)) {
  add_workspace_flag(command_);
  command_.flag("--json", call_->json, "Print the reply as JSON");
}

Form Form::under(const char* heading) const {
  Form form = *this;
  form.command_ = command_.under(heading);
  return form;
}

void Form::text(const Argument& argument, Times times) const {
  const auto take = [call = call_, key = key_of(argument)](const std::string& value) {
    field(call->request, key) = value;
  };
  command_.each(argument.name, argument.placeholder, times, take, argument.help);
}

void Form::list(const Argument& argument) const {
  const auto take = [call = call_, key = key_of(argument)](const std::string& value) {
    Json& all = field(call->request, key);
    Json::Array values = all.is_null() ? Json::Array{} : all.array();
    values.emplace_back(value);
    all = std::move(values);
  };
  command_.each(argument.name, argument.placeholder, Times::any, take, argument.help);
}

void Form::pairs(const Argument& argument) const {
  const auto take = [call = call_, key = key_of(argument),
                     shape = argument.placeholder](const std::string& pair) {
    const std::size_t equals = pair.find('=');
    if (equals == pair.npos || equals == 0) throw InputError("\"{}\" is not of the form {}", pair, shape);
    Json& all = field(call->request, key);
    const std::string name = pair.substr(0, equals);
    if (all.find(name)) throw InputError("{} is given twice", name);
    Json::Object values = all.is_null() ? Json::Object{} : all.object();
    values.emplace_back(name, pair.substr(equals + 1));
    all = std::move(values);
  };
  command_.each(argument.name, argument.placeholder, Times::any, take, argument.help);
}

void Form::flag(const std::string& name, const std::string& help) const {
  command_.flag(name, [call = call_, key = key_of({name})] { field(call->request, key) = true; }, help);
}

void Form::may_erase() const {
  command_.flag("-y,--yes", call_->yes, "Erase results without asking");
}

void Form::may_start_programs() const {
  command_.flag("--keep-environment", call_->options.keep_environment,
                "Use the PATH of the work in progress, even if this shell has another");
}

void Form::order() const {
  const Form form = under("Where and how");
  form.text({"--host", "NAME", "A host or a group (default: the simulator's first, else localhost)"});
  form.text({"--jobs", "N", "How many run at a time (default: as many as the host takes)"});
  form.pairs({"--host-parameter", "KEY=VALUE", "For the scheduler, as in partition=short; may be repeated",
              "host_parameters"});
  form.text({"--mpi-procs", "N", "MPI processes of each run"});
  form.text({"--omp-threads", "N", "OpenMP threads of each run"});
  form.text({"--priority", "LEVEL", "high, normal (default) or low"});
  form.text({"--time-limit", "TIME", "For each run, as in 90s, 10m, 2h, 1d or 1:30:00"});
  form.text(
      {"--pack", "N", "How many runs share one job of the scheduler; 1 is no packing (default: automatic)"});
}

void Form::selection() const {
  const Form form = under("Which");
  form.list({"--where", "TEST",
             "On a parameter or a result, as in 'n>=2', 'r.energy<0' or 'name~^ab'; may be repeated"});
  form.text({"--filter", "NAME", "The conditions of a saved filter"});
  form.list(
      {"--status", "STATE", "created, submitted, running, finished, failed or cancelled; may be repeated"});
  form.list({"--in-set", "ID", "Of this parameter set; may be repeated", "sets"});
  form.text({"--version", "TEXT", "Made by this version of the program"});
  form.text({"--not-version", "TEXT", "Made by any version but this"});
}

void Form::paging() const {
  text({"--sort", "KEY",
        "By a parameter or a result, as n or r.energy; --sort=-r.energy puts the largest first"});
  text({"--limit", "N", "How many to list (default: 100, at most 10000)"});
  text({"--after", "CURSOR", "Go on where an earlier list ended; it prints the cursor"});
}

void Form::on_run(std::function<ExitStatus(Call&)> action) const {
  command_.on_run([call = call_, action = std::move(action)] { return action(*call); });
}

}  // namespace shoal::cli
