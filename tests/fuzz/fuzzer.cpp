// libFuzzer's way in. $SHOAL_FUZZ_TARGET names the target, and the last argument its corpus, which gets the
// kept inputs. Without the variable, it lists the targets.
#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "targets.hpp"

namespace {
shoal::fuzz::Target chosen = nullptr;
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  const auto& targets = shoal::fuzz::targets();
  const char* name = std::getenv("SHOAL_FUZZ_TARGET");
  if (!name || !targets.contains(name)) {
    if (name) fmt::print(stderr, "There is no target {}, only these:\n", name);
    for (const auto& target : targets) fmt::print(name ? stderr : stdout, "{}\n", target.first);
    std::exit(name ? 2 : 0);
  }
  chosen = targets.at(name);
  const std::filesystem::path corpus = (*arguments)[*count - 1];
  if (!is_directory(corpus)) return 0;
  const std::vector<std::string> inputs = shoal::fuzz::kept_inputs()[name];
  for (std::size_t i = 0; i < inputs.size(); ++i)
    std::ofstream(corpus / fmt::format("kept-{}", i)) << inputs[i];
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
