#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace shoal {

/// A failure whose message is a sentence for the user. The program exits with status 1.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// A wrong call or a wrong input, which trying again cannot fix. The program exits with status 2,
/// and a model server answers InvalidInput.
class InputError : public Error {
 public:
  using Error::Error;
};

}  // namespace shoal
