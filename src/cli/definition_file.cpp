#include "cli/definition_file.hpp"

#include <algorithm>

#include "cli/form.hpp"
#include "core/files.hpp"

namespace shoal::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_file_bytes = 16 << 20;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Where in the text the fault lies that a message names, or npos. Only the owner knows the keys, and it
/// never sees the text.
std::size_t place_of_fault(std::string_view message, std::string_view text) {
  constexpr std::string_view bad_json = "invalid JSON at byte ";
  if (message.starts_with(bad_json)) return std::stoul(std::string(message.substr(bad_json.size())));
  constexpr std::string_view unknown_key = "unknown key ";
  const std::size_t mark = message.find(unknown_key);
  if (mark == message.npos) return text.npos;
  message.remove_prefix(mark + unknown_key.size());
  const std::string_view quoted = message.substr(0, message.find('"', 1) + 1);
  return text.find(quoted) == text.rfind(quoted) ? text.find(quoted) : text.npos;
}

}  // namespace

DefinitionFile::DefinitionFile(std::string name)
    : name_(std::move(name)), text_(read_file(name_ == "-" ? "/dev/stdin" : name_, most_file_bytes)) {
  if (text_.starts_with(byte_order_mark)) text_.erase(0, byte_order_mark.size());
  Json parsed;
  try {
    parsed = Json::parse_with_comments(text_);
  } catch (const InputError& error) {
    throw InputError("{}", with_line(error.what()));
  }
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
  const std::size_t place = name_.empty() ? text_.npos : place_of_fault(message, text_);
  if (place == text_.npos) return message;
  return fmt::format("{}:{}: {}", name_, 1 + std::ranges::count(text_.substr(0, place), '\n'), message);
}

}  // namespace shoal::cli
