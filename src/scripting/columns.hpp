#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scripting/channel.hpp"

namespace shoal::scripting {

/// Turns a table of results in JSON, as it streams by, into columns that NumPy takes without parsing.
class Columns {
 public:
  void add(std::string_view piece);
  /// The head lists each column's "name", "type" and "size" in bytes. The type is int64, float64 (where a
  /// missing value is NaN) or json (a list).
  Message finish() &&;

 private:
  /// Its type is the first that holds all values so far exactly.
  struct Column {
    std::string name;
    std::vector<std::int64_t> integers;
    Vector reals;
    std::vector<std::size_t> missing;  // Among the reals.
    std::string list;                  // Without its end.

    void add(const Json& value);
    bool become_reals();
    void become_list();
  };

  std::string unfinished_;
  std::vector<Column> columns_;
};

}  // namespace shoal::scripting
