#include "oacis/session.hpp"

#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "campaign/fields.hpp"
#include "core/files.hpp"
#include "core/json_file.hpp"
#include "core/json_parts.hpp"
#include "core/terminal.hpp"
#include "core/text.hpp"
#include "oacis/record.hpp"

namespace shoal::oacis {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_file_bytes = 256 << 20;
constexpr std::size_t page_size = 10'000;

bool names_file(const std::string& text) {
  std::error_code too_long;
  return fs::exists(text, too_long);
}

}  // namespace

Json Session::call(std::string_view route, Json::Object request) {
  if (!api_) api_ = connect_();
  if (given.has("verbose")) print_note(fmt::format("{} {:.500}", route, Json(request).dump()));
  return api_(route, std::move(request));
}

Json::Array Session::list(std::string_view route, const Json::Object& request) {
  Json::Array items;
  Json::Object paged = request;
  put(paged, "limit", page_size);
  for (;;) {
    const Json page = call(route, paged);
    items.insert(items.end(), page.at("items").array().begin(), page.at("items").array().end());
    if (page.at("next").is_null()) return items;
    put(paged, "after", page.at("next"));
  }
}

Json Session::input(std::string_view option) const {
  const std::string value = given[option];
  const std::string_view start = trimmed(value).substr(0, 1);
  if (!names_file(value) && (start == "{" || start == "["))
    return campaign::within(fmt::format("--{}", option), [&] { return Json::parse_with_comments(value); });
  return parse_json_file(value, read_file(value, most_file_bytes));
}

std::vector<std::string> Session::ids(std::string_view option, std::string_view key) const {
  const Json items = input(option);
  const auto refuse = [&] {
    throw InputError("--{} takes a list such as [{{\"{}\": \"...\"}}]", option, key);
  };
  if (!items.is_array()) refuse();
  std::vector<std::string> ids;
  for (const Json& item : items.array()) {
    if (!field_of(item, key).is_string()) refuse();
    ids.push_back(Id::parse(item.at(key).string()).text());
  }
  return ids;
}

Json Session::simulator() {
  return definition("simulator", "simulator");
}

Json Session::analyzer() {
  return definition("analyzer_id", "analyzer");
}

Json Session::definition(std::string_view option, const std::string& kind) {
  std::string name = given[option];
  if (name.empty()) throw InputError("--{} is empty", option);
  std::error_code too_long;
  if (!campaign::is_plain_name(name) || fs::is_regular_file(name, too_long)) {
    const Json file = input(option);
    if (!field_of(file, kind + "_id").is_string())
      throw InputError("{:.200} must hold {{\"{}_id\": \"...\"}}", name, kind);
    name = file.at(kind + "_id").string();
  }
  return call("show_" + kind, {{"name", name}, {"versions", false}});
}

bool Session::agrees(std::string_view question) const {
  if (given.has("yes")) return true;
  fmt::print(stderr, "{} [y/N] ", question);
  std::string answer;
  std::getline(std::cin, answer);
  answer = lower_case(trimmed(answer));
  const bool is_yes = answer == "y" || answer == "yes";
  if (!is_yes) fmt::print(stderr, "Taken as no. With -y every answer is yes.\n");
  return is_yes;
}

void Session::expect_writable() const {
  const fs::path path = given["output"];
  if (path.empty()) throw InputError("--output is empty");
  std::error_code unknown;
  if (fs::is_directory(path, unknown)) throw InputError("cannot write {}: it is a folder", path.string());
  const fs::path changed = names_file(path) ? path : fs::absolute(path).parent_path();
  if (access(changed.c_str(), W_OK) != 0)
    throw InputError("cannot write {}: {}", path.string(), std::strerror(errno));
}

bool Session::may_overwrite() const {
  return !fs::is_regular_file(given["output"]) || agrees(fmt::format("Overwrite {}?", given["output"]));
}

void Session::write(std::string_view text) const {
  std::ofstream file(given["output"]);  // In place, since it may be /dev/null or a pipe.
  file << text << (text.ends_with('\n') ? "" : "\n");
  file.close();
  if (!file) throw Error("cannot write {}: {}", given["output"], std::strerror(errno));
}

void Session::write_list(const Json::Array& items) const {
  if (!may_overwrite()) return;
  std::string text = "[";
  for (const Json& item : items) text += (&item == items.data() ? "\n  " : ",\n  ") + item.dump();
  write(text + "\n]");
}

void Session::write_ids(std::string_view key, const std::vector<std::string>& ids) const {
  Json::Array items;
  for (const std::string& id : ids) items.emplace_back(Json::Object{{std::string(key), id}});
  write_list(items);
}

}  // namespace shoal::oacis
