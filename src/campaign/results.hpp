#pragma once

#include <filesystem>
#include <unordered_map>

#include "campaign/records.hpp"
#include "store/database.hpp"

// A result is stored as its leaves: whatever is reached through objects and is no object with members itself.
namespace shoal::campaign {

struct Leaf {
  std::string path;  ///< A JSON list of keys.
  std::string cell;  ///< Its value, in column 0.
};

/// Anything but an object is taken as {"result": value}. Throws InputError past the limits.
std::vector<Leaf> leaves_of(const Json& result);
/// The leaves of the _output.json in a job's directory, if there is one. Throws InputError if it is
/// unreadable.
std::optional<std::vector<Leaf>> read_output(const std::filesystem::path& directory);

/// Turns leaves into cells within one transaction, adding columns as needed.
class ResultWriter {
 public:
  explicit ResultWriter(store::Database& database) : database_(database) {}
  std::string cells_for(Key executable, const std::vector<Leaf>& leaves);

 private:
  struct Known {
    std::size_t number;
    bool is_numeric;
  };

  Known column_for(Key executable, const std::string& path);

  store::Database& database_;
  std::map<Key, std::unordered_map<std::string, Known>> known_;
};

struct ResultColumn {
  std::string path;
  std::string name;         ///< The keys with dots between, or the path if another column has that name.
  bool is_numeric = false;  ///< In some result.
};

/// By number.
std::vector<ResultColumn> result_columns(store::Database& database, Key executable);
/// The result as it was written.
Json result_from(store::Database& database, Key executable, std::string_view cells);

}  // namespace shoal::campaign
