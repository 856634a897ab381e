#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace shoal::store {

struct Blob {
  std::string_view bytes;
};

/// What stands for a question mark. It does not own text.
struct Value {
  Value() = default;  ///< NULL.
  Value(std::integral auto whole) : held(static_cast<std::int64_t>(whole)) {}
  Value(double real) : held(real) {}
  Value(const std::convertible_to<std::string_view> auto& text) : held(std::string_view(text)) {}
  Value(Blob blob) : held(blob) {}
  template <class T>
  Value(const std::optional<T>& value) : Value(value ? Value(*value) : Value()) {}

  std::variant<std::monostate, std::int64_t, double, std::string_view, Blob> held;
};

/// A prepared statement. It must not outlive its database.
class Statement {
 public:
  /// Starts afresh with these values for the question marks.
  Statement& bind(std::initializer_list<Value> values);
  /// Runs up to the next row, and returns false if there is none.
  bool step();

  bool is_null(int column) const;
  std::int64_t integer(int column) const;
  double real(int column) const;
  std::string_view text(int column) const;  ///< Or a blob's bytes. Valid until the next step.

 private:
  friend class Database;
  Statement(sqlite3* database, std::string_view sql);

  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

/// A connection, for one thread at a time, to an SQLite file that this process alone has open. Commits are
/// durable. Further connections of this process read snapshots while one writes.
class Database {
 public:
  /// Entry n of `migrations` takes the format from version n to n + 1; a new file has version 0.
  /// Throws if another process has the file open, or if a later release wrote it.
  Database(const std::filesystem::path& file, std::span<const char* const> migrations);
  /// A further connection to a file that is open already.
  explicit Database(const std::filesystem::path& file);

  void execute(const char* sql);
  Statement prepare(std::string_view sql) { return {database_.get(), sql}; }
  /// The statement for a string literal, prepared once and now bound to these values.
  Statement& query(const char* sql, std::initializer_list<Value> values = {});
  /// Runs such a statement to its end.
  void run(const char* sql, std::initializer_list<Value> values = {});
  /// The first column of its first row, unless there is none or that is NULL.
  std::optional<std::int64_t> integer(const char* sql, std::initializer_list<Value> values = {});

  /// By the last INSERT, UPDATE or DELETE.
  std::int64_t changed_rows() const;

  /// Throws if the transaction cannot be made durable.
  void commit();
  /// Ends the transaction, if there is one, and all queries in progress.
  void roll_back() noexcept;

 private:
  void reset_statements() noexcept;

  std::shared_ptr<void> ownership_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
  std::unordered_map<const char*, Statement> statements_;
};

}  // namespace shoal::store
