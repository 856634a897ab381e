#pragma once

#include <filesystem>
#include <functional>
#include <map>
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

/// Turns an executable's cells back into results, and looks up each column only once.
class ResultReader {
 public:
  using Filter = std::function<bool(const std::string& key)>;

  /// With a filter, results have only those of their outermost keys that it takes.
  ResultReader(store::Database& database, Key executable, Filter filter = nullptr)
      : database_(database), executable_(executable), filter_(std::move(filter)) {}

  /// The result as it was written.
  Json read(std::string_view cells);

 private:
  /// Empty if the column is left out.
  const std::vector<std::string>& path_of(std::size_t column);

  store::Database& database_;
  Key executable_;
  Filter filter_;
  std::unordered_map<std::size_t, std::vector<std::string>> paths_;
};

}  // namespace shoal::campaign
