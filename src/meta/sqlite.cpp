#include "meta/sqlite.h"

#include <utility>

#include <sqlite3.h>

#include "base/error.h"
#include "base/overloaded.h"

namespace tarn {
namespace {

/// How long to wait for another program's transaction, such as a backup's.
constexpr int kBusyMilliseconds = 30'000;

int bindParameter(sqlite3_stmt* statement, int index, const SqlParameter& parameter) {
  return std::visit(
      Overloaded{[&](int64_t number) { return sqlite3_bind_int64(statement, index, number); },
                 [&](std::string_view text) {
                   // A null pointer would bind NULL.
                   return sqlite3_bind_text64(statement, index, text.empty() ? "" : text.data(),
                                              text.size(), SQLITE_STATIC, SQLITE_UTF8);
                 }},
      parameter);
}

SqlRow currentRow(sqlite3_stmt* statement) {
  SqlRow row;
  for (int column = 0; column < sqlite3_column_count(statement); ++column) {
    if (sqlite3_column_type(statement, column) == SQLITE_INTEGER) {
      row.cells.emplace_back(sqlite3_column_int64(statement, column));
    } else {
      const unsigned char* text = sqlite3_column_text(statement, column);
      row.cells.emplace_back(std::string(text, text + sqlite3_column_bytes(statement, column)));
    }
  }
  return row;
}

}  // namespace

Sqlite::Transaction::Transaction(Sqlite& database, Access access) : database_(database) {
  if (access != Access::Read) {
    // In a write-ahead log, NORMAL leaves the sync to the next commit that makes one.
    database_.script(access == Access::Write ? "PRAGMA synchronous = EXTRA"
                                             : "PRAGMA synchronous = NORMAL");
  }
  database_.run(access == Access::Read ? "BEGIN" : "BEGIN IMMEDIATE");
}

Sqlite::Transaction::~Transaction() {
  // After a commit, and after some errors, no transaction is open.
  if (sqlite3_get_autocommit(database_.handle_.get()) == 0) {
    sqlite3_exec(database_.handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

void Sqlite::Transaction::commit() {
  database_.run("COMMIT");
}

Sqlite::Sqlite(std::string path) : path_(std::move(path)), handle_(nullptr, sqlite3_close) {
  const int status = sqlite3_open(path_.c_str(), std::out_ptr(handle_));
  require(status, SQLITE_OK);
  sqlite3_busy_timeout(handle_.get(), kBusyMilliseconds);
  script("PRAGMA foreign_keys = ON");
}

void Sqlite::useWriteAheadLog() {
  script("PRAGMA journal_mode = WAL");
}

void Sqlite::script(std::string_view sql) {
  require(sqlite3_exec(handle_.get(), std::string(sql).c_str(), nullptr, nullptr, nullptr),
          SQLITE_OK);
}

sqlite3_stmt* Sqlite::prepare(std::string_view sql) {
  if (const auto found = prepared_.find(sql); found != prepared_.end()) {
    return found->second.get();
  }
  Statement statement(nullptr, sqlite3_finalize);
  const int status = sqlite3_prepare_v2(handle_.get(), sql.data(), static_cast<int>(sql.size()),
                                        std::out_ptr(statement), nullptr);
  require(status, SQLITE_OK);
  return prepared_.emplace(sql, std::move(statement)).first->second.get();
}

SqlRows Sqlite::execute(std::string_view sql, std::span<const SqlParameter> parameters) {
  const Statement statement(prepare(sql), sqlite3_reset);
  int index = 0;
  for (const SqlParameter& parameter : parameters) {
    require(bindParameter(statement.get(), ++index, parameter), SQLITE_OK);
  }
  SqlRows rows;
  int status = sqlite3_step(statement.get());
  for (; status == SQLITE_ROW; status = sqlite3_step(statement.get())) {
    rows.push_back(currentRow(statement.get()));
  }
  require(status, SQLITE_DONE);
  return rows;
}

void Sqlite::require(int status, int expected) const {
  if (status != expected) {
    throwError(ErrorKind::External, ErrorCode::General, "Cannot use the metadata store {}: {}",
               path_, sqlite3_errmsg(handle_.get()));
  }
}

}  // namespace tarn
