#include "meta/sqlite_file.h"

#include <utility>

#include "meta/departure.h"
#include "meta/migrations.h"

namespace tarn {

SqliteFile::SqliteFile(std::string path, const std::vector<Secret>& keys)
    : SqlDatabase(keys), database_(std::move(path)) {
  Sqlite::Transaction transaction(database_, Sqlite::Access::Write);
  if (const std::optional<Departure> departure = findDeparture(database_)) {
    throwDeparted(database_, *departure);
  }
  migrate(database_, "store", database_.run("SELECT 1 FROM sqlite_schema").empty(), kMigrations);
  transaction.commit();
  if (secrets().bringUpToDate(*this)) {
    // Free pages would keep what has just been encrypted.
    database_.script("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
  }
  database_.useWriteAheadLog();
}

SqlRows SqliteFile::query(std::string_view sql, SqlParameters parameters) {
  const std::scoped_lock lock(mutex_);
  return database_.run(sql, parameters);
}

void SqliteFile::onSnapshot(const std::function<void(SqlConnection&)>& work) {
  const std::scoped_lock lock(mutex_);
  const Sqlite::Transaction transaction(database_, Sqlite::Access::Read);
  work(database_);
}

bool SqliteFile::changeUnsynced(const Change& apply) {
  return commit(apply, Sqlite::Access::UnsyncedWrite);
}

void SqliteFile::transact(const Change& apply) {
  commit(apply, Sqlite::Access::Write);
}

bool SqliteFile::commit(const Change& apply, Sqlite::Access access) {
  const std::scoped_lock lock(mutex_);
  Sqlite::Transaction transaction(database_, access);
  if (!apply(database_)) {
    return false;
  }
  database_.run("UPDATE store SET change_count = change_count + 1");
  transaction.commit();
  return true;
}

}  // namespace tarn
