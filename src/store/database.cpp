#include "store/database.hpp"

#include <sqlite3.h>

#include <map>
#include <mutex>

#include "core/error.hpp"

namespace shoal::store {
namespace {

void check(sqlite3* database, int code) {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
  const char* file = sqlite3_db_filename(database, "main");
  if (code == SQLITE_BUSY) throw Error("{} is in use by another process", file);
  throw Error("{}: {}", file, sqlite3_errmsg(database));
}

sqlite3* open(const std::filesystem::path& file) {
  // Counting its memory would take a lock for each allocation.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3* database = nullptr;
  // An absolute path is never taken for a file: URI.
  // With unix-excl the write-ahead log needs no shared memory, which NFS and Lustre cannot give.
  const int code =
      sqlite3_open_v2(std::filesystem::absolute(file).c_str(), &database,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, "unix-excl");
  if (code == SQLITE_OK) return database;
  sqlite3_close(database);
  throw Error("cannot open {}: {}", file.string(), sqlite3_errstr(code));
}

/// The lock on the file keeps only other processes out.
std::shared_ptr<void> own_within_process(const std::filesystem::path& file) {
  static std::mutex mutex;
  static std::map<std::filesystem::path, std::weak_ptr<void>> owners;
  const std::scoped_lock lock(mutex);
  std::weak_ptr<void>& owner = owners[std::filesystem::canonical(file)];
  if (!owner.expired()) throw Error("{} is in use by another part of this process", file.string());
  const auto ownership = std::make_shared<char>();
  owner = ownership;
  return ownership;
}

}  // namespace

Statement::Statement(sqlite3* database, std::string_view sql) : statement_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  check(database, sqlite3_prepare_v2(database, sql.data(), static_cast<int>(sql.size()), &prepared, nullptr));
  statement_.reset(prepared);
}

Statement& Statement::bind(std::initializer_list<Value> values) {
  sqlite3_stmt* const statement = statement_.get();
  sqlite3_reset(statement);
  int place = 0;
  for (const Value& value : values) {
    ++place;
    int code = SQLITE_OK;
    // SQLite takes a null pointer for NULL, and an empty view may hold one.
    const auto start = [](std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); };
    if (const auto* text = std::get_if<std::string_view>(&value.held)) {
      code = sqlite3_bind_text64(statement, place, start(*text), text->size(), SQLITE_TRANSIENT, SQLITE_UTF8);
    } else if (const auto* blob = std::get_if<Blob>(&value.held)) {
      code = sqlite3_bind_blob64(statement, place, start(blob->bytes), blob->bytes.size(), SQLITE_TRANSIENT);
    } else if (const auto* real = std::get_if<double>(&value.held)) {
      code = sqlite3_bind_double(statement, place, *real);
    } else if (const auto* whole = std::get_if<std::int64_t>(&value.held)) {
      code = sqlite3_bind_int64(statement, place, *whole);
    } else {
      code = sqlite3_bind_null(statement, place);
    }
    check(sqlite3_db_handle(statement), code);
  }
  return *this;
}

bool Statement::step() {
  const int code = sqlite3_step(statement_.get());
  check(sqlite3_db_handle(statement_.get()), code);
  return code == SQLITE_ROW;
}

bool Statement::is_null(int column) const {
  return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL;
}

std::int64_t Statement::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

double Statement::real(int column) const {
  return sqlite3_column_double(statement_.get(), column);
}

std::string_view Statement::text(int column) const {
  sqlite3_value* const value = sqlite3_column_value(statement_.get(), column);
  const auto* bytes = static_cast<const char*>(sqlite3_value_blob(value));
  return {bytes, static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

Database::Database(const std::filesystem::path& file) : database_(open(file), sqlite3_close) {
  sqlite3_busy_timeout(database_.get(), 100);  // Another connection may be starting the log afresh.
  execute("PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 16777216");
}

Database::Database(const std::filesystem::path& file, std::span<const char* const> migrations)
    : Database(file) {
  ownership_ = own_within_process(file);
  execute("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA cache_size = -32768; BEGIN EXCLUSIVE");
  std::int64_t version = 0;
  for (Statement query = prepare("PRAGMA user_version"); query.step();) version = query.integer(0);
  if (version < 0 || version > std::ssize(migrations)) {
    throw InputError("{} has format {}, but this release of shoal reads only up to format {}", file.string(),
                     version, migrations.size());
  }
  for (const char* migration : migrations.subspan(version)) execute(migration);
  // A file that is up to date opens without a write, and so on a full disk.
  if (version < std::ssize(migrations))
    execute(fmt::format("PRAGMA user_version = {}", migrations.size()).c_str());
  commit();
}

void Database::execute(const char* sql) {
  check(database_.get(), sqlite3_exec(database_.get(), sql, nullptr, nullptr, nullptr));
}

Statement& Database::query(const char* sql, std::initializer_list<Value> values) {
  auto found = statements_.find(sql);
  if (found == statements_.end()) found = statements_.emplace(sql, prepare(sql)).first;
  return found->second.bind(values);
}

void Database::run(const char* sql, std::initializer_list<Value> values) {
  for (Statement& statement = query(sql, values); statement.step();) continue;
}

std::optional<std::int64_t> Database::integer(const char* sql, std::initializer_list<Value> values) {
  Statement& statement = query(sql, values);
  const auto found =
      statement.step() && !statement.is_null(0) ? std::optional(statement.integer(0)) : std::nullopt;
  check(database_.get(), sqlite3_reset(statement.statement_.get()));
  return found;
}

std::int64_t Database::changed_rows() const {
  return sqlite3_changes(database_.get());
}

void Database::commit() {
  reset_statements();
  execute("COMMIT");
}

void Database::roll_back() noexcept {
  reset_statements();
  if (!sqlite3_get_autocommit(database_.get()))
    sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Database::reset_statements() noexcept {
  for (const auto& [sql, statement] : statements_) sqlite3_reset(statement.statement_.get());
}

}  // namespace shoal::store
