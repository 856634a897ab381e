#include "store/database.hpp"

#include <sqlite3.h>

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
  sqlite3* database = nullptr;
  // An absolute path is never taken for a file: URI.
  const int code = sqlite3_open(std::filesystem::absolute(file).c_str(), &database);
  if (code == SQLITE_OK) return database;
  sqlite3_close(database);
  throw Error("cannot open {}: {}", file.string(), sqlite3_errstr(code));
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
    if (const auto* text = std::get_if<std::string_view>(&value)) {
      code = sqlite3_bind_text64(statement, place, text->data(), text->size(), SQLITE_TRANSIENT, SQLITE_UTF8);
    } else if (const auto* real = std::get_if<double>(&value)) {
      code = sqlite3_bind_double(statement, place, *real);
    } else {
      code = sqlite3_bind_int64(statement, place, std::get<std::int64_t>(value));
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

std::int64_t Statement::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

double Statement::real(int column) const {
  return sqlite3_column_double(statement_.get(), column);
}

std::string_view Statement::text(int column) const {
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

Database::Database(const std::filesystem::path& file, std::span<const char* const> migrations)
    : database_(open(file), sqlite3_close) {
  // In exclusive mode the write-ahead log needs no shared memory, which NFS and Lustre cannot give.
  execute(
      "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; BEGIN "
      "EXCLUSIVE");
  std::int64_t version = 0;
  for (Statement query = prepare("PRAGMA user_version"); query.step();) version = query.integer(0);
  if (version < 0 || version > std::ssize(migrations)) {
    throw InputError("{} has format {}, but this release of shoal reads only up to format {}", file.string(),
                     version, migrations.size());
  }
  for (const char* migration : migrations.subspan(version)) execute(migration);
  execute(fmt::format("PRAGMA user_version = {}; COMMIT", migrations.size()).c_str());
}

void Database::execute(const char* sql) {
  check(database_.get(), sqlite3_exec(database_.get(), sql, nullptr, nullptr, nullptr));
}

}  // namespace shoal::store
