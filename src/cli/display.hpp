#pragma once

#include <string>
#include <vector>

#include "core/json.hpp"

// Replies for people. No text of a user reaches the terminal as a control character.
namespace shoal::cli {

using Row = std::vector<std::string>;

/// A value on one line. Text has no quotes, null or a missing key is empty, and an object is key=value pairs.
std::string cell(const Json& value);
std::string cell(const Json& object, std::string_view key);
/// As much of that as a table shows.
std::string table_cell(const Json& object, std::string_view key);

/// As in "3 finished, 1 failed".
std::string states(const Json& counts);

/// The first row is the header. Long cells are cut.
void print_table(const std::vector<Row>& rows);
/// A line for each key that has a value.
void print_record(const Json& record);
/// Says how to get the rest, if a list has more.
void print_continuation(const Json& page);
void print_json(const Json& value);

/// Writes bytes as they are, unless the stream is a terminal. Throws Error if that fails.
void print_raw(std::FILE* stream, std::string_view text);

}  // namespace shoal::cli
