// The one SQLite file that the parts of a single node's metadata store share.
#pragma once

#include <mutex>
#include <string>

#include "meta/sql_database.h"
#include "meta/sqlite.h"

namespace tarn {

class SqliteFile final : public SqlDatabase {
 public:
  /// Creates or migrates it. It throws, and changes nothing, if a later release of Tarn wrote it,
  /// or if it has moved to PostgreSQL.
  explicit SqliteFile(std::string path, const std::vector<Secret>& keys = {});

  SqlRows query(std::string_view sql, SqlParameters parameters = {}) override;
  bool changeUnsynced(const Change& apply) override;

 private:
  void onSnapshot(const std::function<void(SqlConnection&)>& work) override;
  void transact(const Change& apply) override;
  bool commit(const Change& apply, Sqlite::Access access);

  std::mutex mutex_;
  Sqlite database_;
};

}  // namespace tarn
