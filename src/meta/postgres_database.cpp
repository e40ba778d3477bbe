#include "meta/postgres_database.h"

#include <chrono>
#include <thread>

#include "base/random_name.h"
#include "meta/cluster_migrations.h"
#include "meta/migrations.h"

namespace tarn {
namespace {

/// At most one of them writes, so readers never wait behind the writers' lock.
constexpr size_t kMostConnections = 8;
/// The key of an advisory lock: "tarnmeta" in ASCII, which is far above any table's id.
constexpr int64_t kMigrationLock = 0x7461726e6d657461;
/// Minutes of commits at the highest rate.
constexpr int64_t kReceiptsKept = 200'000;
constexpr int kMostCommitAttempts = 2;
constexpr std::chrono::milliseconds kInquiryPause{100};

bool lacksTable(SqlConnection& database, std::string_view table) {
  return database
      .run(
          "SELECT 1 FROM pg_tables WHERE schemaname = 'tarn' "
          "AND tablename = convert_from(?, 'UTF8')",
          {table})
      .empty();
}

void migrateSchema(SqlConnection& database) {
  database.script(fmt::format("BEGIN; SELECT pg_advisory_xact_lock({})", kMigrationLock));
  // Even with IF NOT EXISTS, this would take a privilege that the schema's owner may lack.
  if (database.run("SELECT 1 FROM pg_namespace WHERE nspname = 'tarn'").empty()) {
    database.script("CREATE SCHEMA tarn");
  }
  migrate(database, "store", lacksTable(database, "store"), kMigrations);
  migrate(database, "cluster_store", lacksTable(database, "cluster_store"), kClusterMigrations);
  database.script("COMMIT");
}

/// Returns the change's number.
int64_t beginChange(SqlConnection& database, std::string_view token) {
  database.run("BEGIN");
  const SqlRow counted =
      database
          .run(
              "WITH counted AS (UPDATE store SET change_count = change_count + 1 RETURNING *), "
              "added AS (INSERT INTO receipts SELECT change_count, ? FROM counted), "
              "expired AS (DELETE FROM receipts "
              "WHERE change_count = (SELECT change_count FROM counted) - ?) "
              "SELECT change_count, counted.format_version, c.format_version "
              "FROM counted, cluster_store c",
              {token, kReceiptsKept})
          .at(0);
  // A later release may have joined the cluster since this node started.
  requireKnownFormat(database, counted.integer(1), kFormatVersion);
  requireKnownFormat(database, counted.integer(2), std::ssize(kClusterMigrations));
  return counted.integer(0);
}

}  // namespace

PostgresDatabase::PostgresDatabase(const PostgresAddress& address, const std::vector<Secret>& keys)
    : SqlDatabase(keys), pool_(address, kMostConnections) {
  pool_.use(migrateSchema);
}

void PostgresDatabase::onSnapshot(const std::function<void(SqlConnection&)>& work) {
  pool_.use([&](SqlConnection& database) {
    database.run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    work(database);
    database.run("COMMIT");
  });
}

void PostgresDatabase::transact(const Change& apply) {
  for (int attempts = 0; attempts < kMostCommitAttempts; ++attempts) {
    const std::optional<Receipt> doubtful = attempt(apply);
    if (!doubtful || wasCommitted(*doubtful)) {
      return;
    }
  }
  throw postgresError(pool_.address(), "the connection keeps breaking, and nothing was committed");
}

std::optional<PostgresDatabase::Receipt> PostgresDatabase::attempt(const Change& apply) {
  std::optional<Receipt> doubtful;
  pool_.use([&](SqlConnection& database) {
    const std::string token = randomName();
    const int64_t change = beginChange(database, token);
    if (!apply(database)) {
      return;
    }
    try {
      database.script("COMMIT");
    } catch (const ConnectionLost&) {
      doubtful = {change, token};
    }
  });
  return doubtful;
}

bool PostgresDatabase::wasCommitted(const Receipt& receipt) {
  // That is time enough for a restart.
  const auto deadline = std::chrono::steady_clock::now() + pool_.address().patience;
  while (true) {
    try {
      return isStored(receipt);
    } catch (const Error& error) {
      if (std::chrono::steady_clock::now() > deadline) {
        throw error.within(
            "The answer to a commit was lost, so it is unknown whether the change was made");
      }
    }
    std::this_thread::sleep_for(kInquiryPause);
  }
}

bool PostgresDatabase::isStored(const Receipt& receipt) {
  pool_.query("SELECT 1 FROM store FOR SHARE");
  const SqlRow found = pool_
                           .query(
                               "SELECT change_count, EXISTS (SELECT 1 FROM receipts r "
                               "WHERE r.change_count = ? AND token = ?) FROM store",
                               {receipt.change, receipt.token})
                           .at(0);
  if (found.integer(0) - receipt.change >= kReceiptsKept) {
    throw postgresError(pool_.address(), "it has made too many changes since");
  }
  return found.integer(1) != 0;
}

}  // namespace tarn
