#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace shoal::store {

/// A prepared statement. It must not outlive its database.
class Statement {
 public:
  using Value = std::variant<std::int64_t, double, std::string_view>;

  /// Starts afresh with these values for the question marks.
  Statement& bind(std::initializer_list<Value> values);
  /// Runs up to the next row, and returns false if there is none.
  bool step();

  std::int64_t integer(int column) const;
  double real(int column) const;
  std::string_view text(int column) const;  ///< Valid until the next step.

 private:
  friend class Database;
  Statement(sqlite3* database, std::string_view sql);

  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

/// An SQLite file that this process alone has open, for one thread at a time. Commits are durable.
class Database {
 public:
  /// Entry n of `migrations` takes the format from version n to n + 1; a new file has version 0.
  /// Throws if another process has the file open, or if a later release wrote it.
  Database(const std::filesystem::path& file, std::span<const char* const> migrations);

  void execute(const char* sql);
  Statement prepare(std::string_view sql) { return {database_.get(), sql}; }

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace shoal::store
