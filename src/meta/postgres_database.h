// The transactions of a cluster's metadata store.
//
// A writer first moves the change counter, and so holds the lock on its row to the end. Each of its
// later statements then sees all earlier writers and no later one, as on SQLite. With the new count
// it stores a random token. If the answer to COMMIT is lost, it waits for that lock on a new
// connection, by when the transaction has ended one way or the other, and looks for its token.
// (PostgreSQL's own pg_xact_status() will not do: after a crash, a transaction's id can come
// again.)
#pragma once

#include <string>

#include "meta/postgres_pool.h"
#include "meta/sql_database.h"

namespace tarn {

class PostgresDatabase final : public SqlDatabase {
 public:
  /// Creates or migrates the schema. It throws, and changes nothing, if a later release of Tarn
  /// wrote it.
  explicit PostgresDatabase(const PostgresAddress& address, const std::vector<Secret>& keys = {});

  SqlRows query(std::string_view sql, SqlParameters parameters = {}) override {
    return pool_.query(sql, parameters);
  }

 private:
  struct Receipt {
    int64_t change = 0;
    std::string token;
  };

  void onSnapshot(const std::function<void(SqlConnection&)>& work) override;
  void transact(const Change& apply) override;

  /// Gives the receipt only if the answer to COMMIT was lost.
  std::optional<Receipt> attempt(const Change& apply);
  /// Throws if it cannot tell.
  bool wasCommitted(const Receipt& receipt);
  bool isStored(const Receipt& receipt);

  PostgresPool pool_;
};

}  // namespace tarn
