#include "targets.hpp"

#include <fstream>
#include <stdexcept>

#include "core/settings.hpp"
#include "http/url.hpp"
#include "support/fixtures.hpp"

namespace shoal::fuzz {

const Targets& targets() {
  static const Targets all = [] {
    Targets merged;
    for (const auto group : {wire_targets, job_targets, file_targets, campaign_targets})
      merged.merge(group());
    return merged;
  }();
  return all;
}

std::map<std::string, std::vector<std::string>> kept_inputs() {
  std::map<std::string, std::vector<std::string>> inputs;
  for (const char* name : {"seeds.toml", "finds.toml"}) {
    const Settings file = Settings::load(std::filesystem::path(SHOAL_SOURCE_DIR) / "tests/fuzz" / name);
    for (const std::string& target : file.keys()) {
      for (const std::string& text : file.texts(target))
        inputs[target].push_back(http::percent_decoded(text));
    }
  }
  return inputs;
}

const std::filesystem::path& folder() {
  static const testing::TemporaryFolder made;
  return made.path();
}

std::filesystem::path saved(const std::string& name, std::string_view content) {
  std::filesystem::path path = folder() / name;
  std::filesystem::remove(path);  // Some file systems sync a file that is overwritten.
  expect((std::ofstream(path, std::ios::binary) << content).good());
  return path;
}

void expect(bool holds, std::source_location place) {
  if (!holds) throw std::logic_error(fmt::format("{}:{} does not hold", place.file_name(), place.line()));
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

}  // namespace shoal::fuzz
