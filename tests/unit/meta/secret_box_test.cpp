// What a start does to the secrets. tests/access has the rest, through SQL.
#include <gtest/gtest.h>

#include "meta/migrations.h"
#include "meta/sql_database.h"
#include "meta/sqlite.h"

namespace tarn {
namespace {

/// A store in memory, which counts the times that it would have kept other writers waiting.
struct CountingStore final : SqlDatabase {
  CountingStore() : SqlDatabase({}) { migrate(database, "store", true, kMigrations); }

  SqlRows query(std::string_view sql, SqlParameters parameters) override {
    return database.run(sql, parameters);
  }
  void onSnapshot(const std::function<void(SqlConnection&)>& work) override { work(database); }
  void transact(const Change& apply) override {
    ++transactions;
    apply(database);
  }

  Sqlite database{":memory:"};
  int transactions = 0;
};

TEST(SecretBox, AStartWritesOnlyIfThereIsSomethingToMend) {
  CountingStore store;
  const SecretBox box({Secret("key")});
  const auto writesInTwoStarts = [&](const SecretBox& starting) {
    starting.bringUpToDate(store);
    starting.bringUpToDate(store);
    return std::exchange(store.transactions, 0);
  };
  EXPECT_EQ(writesInTwoStarts(box), 0);
  store.database.script(R"sql(
    INSERT INTO catalogs VALUES (1, 'c', '', 0);
    INSERT INTO catalog_properties VALUES (1, 'password', 'plain');
  )sql");
  EXPECT_EQ(writesInTwoStarts(box), 1) << "a plain secret";
  EXPECT_EQ(writesInTwoStarts(SecretBox({Secret("new"), Secret("key")})), 1) << "a new key";
  store.database.script("DELETE FROM store_key");
  EXPECT_EQ(writesInTwoStarts(box), 1) << "a lost key";
}

}  // namespace
}  // namespace tarn
