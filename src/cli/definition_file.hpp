#pragma once

#include <filesystem>

#include <string>

#include "core/json.hpp"

namespace shoal::cli {

/// A simulator, an analyzer, a host or a group as a user wrote it in JSON.
class DefinitionFile {
 public:
  DefinitionFile() = default;  ///< No file, so no fields.
  /// The name - is standard input. Throws InputError.
  explicit DefinitionFile(std::string name);

  const Json::Object& fields() const { return fields_; }
  /// The message behind "file:line: ", if it is about bad JSON or an unknown key of this file.
  std::string with_line(const std::string& message) const;
  /// The file's, or the working directory if there is none.
  std::filesystem::path folder() const;

 private:
  std::string name_;
  std::string text_;
  Json::Object fields_;
};

}  // namespace shoal::cli
