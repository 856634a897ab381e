#pragma once

#include <cstdlib>

#include "core/error.hpp"
#include "core/vectors.hpp"

namespace shoal::cli {

inline Vector parse_numbers(const std::vector<std::string>& arguments) {
  Vector numbers;
  for (const std::string& text : arguments) {
    char* end = nullptr;
    numbers.push_back(std::strtod(text.c_str(), &end));
    if (text.empty() || *end != '\0') throw InputError("\"{}\" is no number", text);
  }
  return numbers;
}

}  // namespace shoal::cli
