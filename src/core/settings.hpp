#pragma once

#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/json.hpp"

namespace shoal {

/// One table of a TOML file. Every fault is an InputError that gives the file and the line.
class Settings {
 public:
  using Names = std::initializer_list<std::string_view>;

  static Settings load(const std::filesystem::path& file);

  /// Refuses any other key, and names the nearest known one. Call it before reading a table.
  void allow_only(const std::vector<std::string_view>& known) const;
  bool has(std::string_view key) const;
  std::vector<std::string> keys() const;  ///< In the order written.

  /// Any value as JSON. The typed getters below also fail if the key is missing.
  Json value(std::string_view key) const;
  double number(std::string_view key) const;  ///< Finite.
  double positive(std::string_view key) const;
  std::size_t count(std::string_view key, std::size_t least, std::size_t most) const;
  std::string text(std::string_view key) const;
  std::string choice(std::string_view key, Names choices) const;  ///< In any letter case.
  std::vector<double> numbers(std::string_view key) const;
  std::pair<double, double> pair(std::string_view key) const;
  std::pair<double, double> interval(std::string_view key) const;  ///< A pair that rises.
  std::vector<std::string> texts(std::string_view key) const;
  /// An existing file, relative to the settings file.
  std::filesystem::path file(std::string_view key) const;

  Settings table(std::string_view key) const;
  std::vector<Settings> tables(std::string_view key) const;  ///< Each [[key]]; none if it is missing.

  /// "file:line" of the key, or of this table if the key is missing.
  std::string where(std::string_view key = {}) const;
  [[noreturn]] void fail(std::string_view key, std::string_view message) const;

 private:
  struct Node;
  explicit Settings(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
  template <class Convert>
  auto read(std::string_view key, Convert convert) const;

  std::shared_ptr<const Node> node_;
};

}  // namespace shoal
