#include "cli/definition_file.hpp"

#include <algorithm>

#include "cli/form.hpp"
#include "core/files.hpp"
#include "core/json_file.hpp"
#include "core/text.hpp"

namespace shoal::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_file_bytes = 16 << 20;

/// Where in the text the fault lies that a message names, or npos. Only the owner knows the keys, and it
/// never sees the text.
std::size_t place_of_fault(std::string_view message, std::string_view text) {
  constexpr std::string_view unknown_key = "unknown key ";
  const std::size_t mark = message.find(unknown_key);
  if (mark == message.npos) return text.npos;
  message.remove_prefix(mark + unknown_key.size());
  const std::string_view quoted = message.substr(0, message.find('"', 1) + 1);
  return text.find(quoted) == text.rfind(quoted) ? text.find(quoted) : text.npos;
}

/// Lowers the keys of a definition and of its parts, but not the names that the user has chosen.
Json with_lower_keys(const Json& value) {
  if (value.is_array()) {
    Json::Array items;
    for (const Json& item : value.array()) items.push_back(with_lower_keys(item));
    return items;
  }
  if (!value.is_object()) return value;
  Json::Object members = value.object();
  for (auto& [key, member] : members) {
    key = lower_case(key);
    if (key.ends_with("parameter_definitions") || key == "umbridge") member = with_lower_keys(member);
  }
  return members;
}

}  // namespace

DefinitionFile::DefinitionFile(std::string name)
    : name_(std::move(name)), text_(read_file(name_ == "-" ? "/dev/stdin" : name_, most_file_bytes)) {
  const Json parsed = with_lower_keys(parse_json_file(name_, text_));
  if (!parsed.is_object()) throw InputError("{} must hold one JSON object", name_);
  fields_ = parsed.object();

  const Json* stated = parsed.find("source_dir");
  const std::string folder = stated && !stated->is_null() ? stated->string() : "";
  const Json* model = parsed.find("umbridge");
  const bool starts_servers =
      model && model->is_object() && parsed.find("command") && parsed.at("command").is_string();
  if (folder.empty() && !starts_servers && text_.find("SHOAL_SOURCE_DIR") == text_.npos) return;
  const fs::path base = this->folder();
  field(fields_, "source_dir") = fs::weakly_canonical(folder.empty() ? base : base / folder).string();
}

fs::path DefinitionFile::folder() const {
  return fs::is_regular_file(name_) ? fs::absolute(name_).parent_path() : fs::current_path();
}

std::string DefinitionFile::with_line(const std::string& message) const {
  const std::size_t place = name_.empty() ? text_.npos : place_of_fault(message, lower_case(text_));
  if (place == text_.npos) return message;
  return fmt::format("{}:{}: {}", name_, 1 + std::ranges::count(text_.substr(0, place), '\n'), message);
}

}  // namespace shoal::cli
