#pragma once

#include "oacis/cli.hpp"
#include "oacis/options.hpp"

namespace shoal::oacis {

/// One use of oacis_cli: its arguments, its files and its questions.
class Session {
 public:
  Session(Arguments arguments, std::function<Api()> connect)
      : given(std::move(arguments)), connect_(std::move(connect)) {}

  Json call(std::string_view route, Json::Object request);
  /// The items of all pages of a list.
  Json::Array list(std::string_view route, const Json::Object& request);

  /// The option's value is a file of JSON, or JSON itself.
  Json input(std::string_view option) const;
  /// The ids in such a list of objects with one key.
  std::vector<std::string> ids(std::string_view option, std::string_view key) const;
  /// The definitions that --simulator and --analyzer_id name.
  Json simulator();
  Json analyzer();

  /// Reads the answer from stdin, unless --yes was given. The end of the input is a no.
  bool agrees(std::string_view question) const;
  /// Throws if the --output cannot be written. That is for before the work.
  void expect_writable() const;
  /// Asks if the --output exists.
  bool may_overwrite() const;
  void write(std::string_view text) const;
  /// Writes the items as a list, one a line, if it may.
  void write_list(const Json::Array& items) const;
  void write_ids(std::string_view key, const std::vector<std::string>& ids) const;

  const Arguments given;

 private:
  Json definition(std::string_view option, const std::string& kind);

  std::function<Api()> connect_;
  Api api_;
};

}  // namespace shoal::oacis
