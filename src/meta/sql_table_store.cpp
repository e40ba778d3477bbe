// Zero stands for "not yet" in `hidden_since`, `removed_in` and `removed_at`.
#include "meta/sql_table_store.h"

#include <algorithm>

#include "base/error.h"
#include "meta/sql_definitions.h"
#include "meta/sql_publication.h"
#include "meta/sql_stamps.h"
#include "meta/sql_writes.h"
#include "meta/statistics_store.h"

namespace tarn {
namespace {

std::vector<std::string> textsIn(const SqlRows& rows) {
  return std::ranges::to<std::vector>(
      rows | std::views::transform([](const SqlRow& row) { return row.text(0); }));
}

/// The rows have the members of FileRecord, in order.
std::vector<FileRecord> fileRecords(const SqlRows& rows) {
  std::vector<FileRecord> files;
  for (const SqlRow& row : rows) {
    const auto fileAt = [&](size_t column) {
      return WarehouseFile{.path = row.text(column),
                           .bytes = static_cast<uint64_t>(row.integer(column + 1)),
                           .rows = static_cast<uint64_t>(row.integer(column + 2))};
    };
    files.push_back({row.integer(0),
                     row.integer(1),
                     fileAt(2),
                     fileAt(5),
                     {row.integer(8), row.integer(9), row.text(10), row.integer(11) != 0}});
  }
  return files;
}

[[noreturn]] void throwDropped() {
  throwUser(ErrorCode::UnknownTable, "A table was dropped while the statement was using it");
}

/// Of the columns id, version and definition_count.
TableState stateIn(const SqlRow& row) {
  return {{row.integer(0), row.integer(1)}, row.integer(2)};
}

constexpr std::string_view kSelectState =
    "SELECT id, version, definition_count FROM tables WHERE id = ?";

TableState onlyStateIn(const SqlRows& found) {
  if (found.empty()) {
    throwDropped();
  }
  return stateIn(found.front());
}

TableState stateOf(SqlConnection& database, int64_t table) {
  return onlyStateIn(database.run(kSelectState, {table}));
}

/// Its database's id and its name.
SqlRow placeOf(SqlConnection& database, int64_t table) {
  const SqlRows found = database.run(
      "SELECT database_id, name FROM tables WHERE id = ? AND hidden_since = 0", {table});
  if (found.empty()) {
    throwDropped();
  }
  return found.front();
}

void setName(SqlConnection& database, int64_t table, std::string_view name, int64_t hiddenSince) {
  database.run(
      "UPDATE tables SET name = ?, hidden_since = ?, definition_count = definition_count + 1 "
      "WHERE id = ?",
      {name, hiddenSince, table});
}

void hide(SqlConnection& database, int64_t table, int64_t since) {
  database.run(
      "UPDATE tables SET hidden_since = ?1 WHERE hidden_since NOT BETWEEN 1 AND ?1 "
      "AND (id = ?2 OR id IN (SELECT table_id FROM materialized_views WHERE base_id = ?2))",
      {since, table});
}

class SqlTableStore final : public TableStore {
 public:
  SqlTableStore(SqlDatabase& store, WriteOwner* owner) : store_(store), owner_(owner) {}

  std::vector<std::string> databases() override {
    return textsIn(store_.query("SELECT name FROM databases ORDER BY name"));
  }

  bool addDatabase(std::string_view name, int64_t now) override {
    return store_.change([&](SqlConnection& database) {
      return !database
                  .run(
                      "INSERT INTO databases (id, name, created_at) VALUES (?, ?, ?) "
                      "ON CONFLICT DO NOTHING RETURNING id",
                      {newId(database), name, now})
                  .empty();
    });
  }

  bool removeDatabase(std::string_view name, int64_t hiddenSince) override {
    return store_.change([&](SqlConnection& database) {
      const std::optional<int64_t> id =
          firstNumberIn(database.run("DELETE FROM databases WHERE name = ? RETURNING id", {name}));
      if (id) {
        database.run("UPDATE tables SET hidden_since = ? WHERE database_id = ?",
                     {hiddenSince, *id});
      }
      return id.has_value();
    });
  }

  std::vector<TableEntry> tables(std::string_view database) override {
    std::vector<TableEntry> entries;
    for (const SqlRow& row : store_.query("SELECT t.name, t.id IN (SELECT table_id FROM views) "
                                          "FROM tables t JOIN databases d ON d.id = database_id "
                                          "WHERE d.name = ? AND hidden_since = 0 AND t.id NOT IN "
                                          "(SELECT table_id FROM materialized_views "
                                          "WHERE base_id > 0) ORDER BY t.name",
                                          {database})) {
      entries.push_back({.name = row.text(0), .isView = row.integer(1) != 0});
    }
    return entries;
  }

  std::optional<TableState> find(std::string_view database, std::string_view name) override {
    const SqlRows found = store_.query(
        "SELECT t.id, version, definition_count FROM tables t "
        "JOIN databases d ON d.id = database_id "
        "WHERE d.name = ? AND t.name = ? AND hidden_since = 0",
        {database, name});
    return found.empty() ? std::nullopt : std::optional(stateIn(found.front()));
  }

  std::optional<int64_t> addTable(std::string_view databaseName, std::string_view name,
                                  const TableRecord& table, NameClaim claim, int64_t now) override {
    std::optional<int64_t> id;
    const bool isAdded = store_.change([&](SqlConnection& database) {
      const std::optional<int64_t> databaseId =
          firstNumberIn(database.run("SELECT id FROM databases WHERE name = ?", {databaseName}));
      if (databaseId && claim == NameClaim::ReplacingView) {
        database.run(
            "UPDATE tables SET hidden_since = ? WHERE database_id = ? AND name = ? "
            "AND hidden_since = 0 AND id IN (SELECT table_id FROM views)",
            {now, *databaseId, name});
      }
      if (!databaseId || isNameTaken(database, *databaseId, name)) {
        return false;
      }
      if (const auto& view = table.options.materialization; view && view->base != 0) {
        placeOf(database, view->base);
      }
      id = newId(database);
      database.run(
          "INSERT INTO tables (id, database_id, name, comment, version, last_field_id, created_at, "
          "hidden_since) VALUES (?, ?, ?, '', 0, 0, ?, ?)",
          {*id, *databaseId, name, now, claim == NameClaim::Later ? now + kLongestWrite : 0});
      if (claim != NameClaim::Later) {
        database.run("INSERT INTO table_versions VALUES (?, 0, ?, 'create')", {*id, now});
      }
      storeDefinition(database, store_.secrets(), *id, table);
      for (const PartitionRecord& partition : table.partitions) {
        insertPartition(database, *id, partition);
      }
      return true;
    });
    return isAdded ? id : std::nullopt;
  }

  void hideTable(int64_t table, int64_t since) override {
    store_.change([&](SqlConnection& database) {
      hide(database, table, since);
      return true;
    });
  }

  bool redefine(TableState state, const TableRecord& table, int64_t now) override {
    const int64_t id = state.current.table;
    return store_.change([&](SqlConnection& database) {
      const std::optional<TableVersion> next = addVersion(database, id, "alter", now);
      if (!next || stateOf(database, id).definitionCount != state.definitionCount) {
        return false;
      }
      storeDefinition(database, store_.secrets(), id, table);
      changePartitions(database, *next, table.partitions, now);
      return true;
    });
  }

  bool addPartitions(TableState state, std::span<const PartitionRecord> partitions) override {
    return store_.change([&](SqlConnection& database) {
      for (const PartitionRecord& partition : partitions) {
        insertPartition(database, state.current.table, partition);
      }
      return !database
                  .run(
                      "UPDATE tables SET definition_count = ?2 + 1 "
                      "WHERE id = ?1 AND definition_count = ?2 RETURNING id",
                      {state.current.table, state.definitionCount})
                  .empty();
    });
  }

  bool rename(int64_t table, std::string_view name) override {
    return store_.change([&](SqlConnection& database) {
      if (isNameTaken(database, placeOf(database, table).integer(0), name)) {
        return false;
      }
      setName(database, table, name, 0);
      return true;
    });
  }

  void replace(int64_t table, int64_t other, int64_t hiddenSince) override {
    store_.change([&](SqlConnection& database) {
      const std::string name = placeOf(database, table).text(1);
      const std::string otherName = placeOf(database, other).text(1);
      // Visible names are unique after every statement, so one table steps aside.
      setName(database, table, otherName, kLongAgo);
      setName(database, other, name, 0);
      setName(database, table, otherName, hiddenSince);
      if (hiddenSince != 0) {
        hide(database, table, hiddenSince);
      }
      return true;
    });
  }

  TableRecord definition(int64_t table) override {
    return store_.read([&](SqlConnection& database) {
      stateOf(database, table);
      return selectDefinition(database, store_.secrets(), table);
    });
  }

  TableState state(int64_t table) override {
    return onlyStateIn(store_.query(kSelectState, {table}));
  }

  std::vector<FileRecord> files(TableVersion version) override {
    return store_.read([&](SqlConnection& database) {
      stateOf(database, version.table);
      if (database
              .run("SELECT 1 FROM table_versions WHERE table_id = ? AND version = ?",
                   {version.table, version.version})
              .empty()) {
        throwUser(ErrorCode::General,
                  "The version of a table that the statement was reading has passed --retention");
      }
      return fileRecords(database.run(
          "SELECT id, position, path, bytes, row_count, deletes_path, deletes_bytes, deleted_rows, "
          "partition_id, bucket, bucket_scheme, holds_tombstones "
          "FROM data_files WHERE added_in <= ?2 AND (table_id = ?1 AND removed_in = 0 "
          "OR table_id = ?1 AND removed_in > ?2) ORDER BY position, id",
          {version.table, version.version}));
    });
  }

  TableStamps stamps(int64_t table) override {
    return store_.read([&](SqlConnection& database) {
      stateOf(database, table);
      return selectStamps(database, table);
    });
  }

  std::optional<std::string> anyPath() override {
    const SqlRows found = store_.query(
        "SELECT path FROM data_files f JOIN tables t ON t.id = table_id "
        "WHERE removed_in = 0 AND hidden_since = 0 ORDER BY f.id DESC LIMIT 1");
    return found.empty() ? std::nullopt : std::optional(found.front().text(0));
  }

  std::vector<VersionRecord> versions(int64_t table, int64_t cutoff) override {
    std::vector<VersionRecord> versions;
    for (const SqlRow& row : store_.query(
             "SELECT version, committed_at, operation FROM table_versions WHERE table_id = ?1 "
             "AND version >= (SELECT coalesce(max(version), 0) FROM table_versions "
             "WHERE table_id = ?1 AND committed_at < ?2) ORDER BY version",
             {table, cutoff})) {
      versions.push_back({row.integer(0), row.integer(1), row.text(2)});
    }
    return versions;
  }

  std::optional<int64_t> beginWrite(int64_t table, std::string_view label, WritePurpose purpose,
                                    int64_t now) override {
    std::optional<int64_t> id;
    try {
      store_.changeUnsynced([&](SqlConnection& database) {
        stateOf(database, table);
        id = insertWrite(database, table, label, now);
        if (id && owner_ != nullptr) {
          owner_->adopt(database, *id, purpose);
        }
        return id.has_value();
      });
    } catch (const Error&) {
      if (id) {
        disown(*id, now);
      }
      throw;
    }
    return id;
  }

  bool prepareWrite(const WriteRecord& write) override {
    return store_.change([&](SqlConnection& database) { return storePrepared(database, write); });
  }

  std::optional<WriteRecord> preparedWrite(int64_t write) override {
    return store_.read([&](SqlConnection& database) { return selectPrepared(database, write); });
  }

  std::optional<LabelRecord> findLabel(std::string_view databaseName, std::string_view label,
                                       int64_t write) override {
    return store_.read(
        [&](SqlConnection& database) { return selectLabel(database, databaseName, label, write); });
  }

  void abortRunningWrites() override {
    store_.change([&](SqlConnection& database) {
      return !database
                  .run(
                      "UPDATE writes SET aborted = 1 WHERE aborted = 0 AND prepared = 0 RETURNING "
                      "id")
                  .empty();
    });
  }

  bool abortWrite(int64_t write) override {
    try {
      return store_.change([&](SqlConnection& database) {
        return !database.run("UPDATE writes SET aborted = 1 WHERE id = ? RETURNING id", {write})
                    .empty();
      });
    } catch (const Error&) {
      disown(write, std::nullopt);
      throw;
    }
  }

  Publication publish(std::span<const WriteRecord> writes, int64_t now) override {
    Publication outcome = Publication::Done;
    store_.change([&](SqlConnection& database) {
      const auto isAdmitted = [&](const WriteRecord& write) {
        return owner_ == nullptr || owner_->admit(database, write.id);
      };
      outcome = std::ranges::all_of(writes, isAdmitted) ? publishWrites(database, writes, now)
                                                        : Publication::Gone;
      return outcome == Publication::Done;
    });
    return outcome;
  }

  std::vector<int64_t> expire(int64_t cutoff, int64_t now) override {
    std::vector<int64_t> tables;
    store_.change([&](SqlConnection& database) {
      database.run("UPDATE writes SET aborted = 1 WHERE begun_at < ?", {now - kLongestWrite});
      tables = numbersIn(database.run(
          "SELECT table_id FROM writes WHERE aborted = 1 "
          "UNION SELECT id FROM tables WHERE hidden_since > 0 AND hidden_since < ?1 "
          "UNION SELECT table_id FROM data_files WHERE removed_at > 0 AND removed_at < ?1",
          {cutoff}));
      return !tables.empty();
    });
    return tables;
  }

  bool hasForgotten(int64_t table) override {
    return store_.read([&](SqlConnection& database) {
      return !database
                  .run(
                      "SELECT 1 FROM store WHERE last_id >= ?1 "
                      "AND NOT EXISTS (SELECT 1 FROM tables WHERE id = ?1)",
                      {table})
                  .empty();
    });
  }

  std::optional<FilesInUse> filesInUse(int64_t table, int64_t cutoff) override {
    return store_.read([&](SqlConnection& database) -> std::optional<FilesInUse> {
      const SqlRows kept = database.run(
          "SELECT 1 FROM tables WHERE id = ? AND (hidden_since = 0 OR hidden_since >= ?)",
          {table, cutoff});
      if (kept.empty()) {
        return std::nullopt;
      }
      return FilesInUse{.paths = textsIn(database.run(
                            "WITH kept AS (SELECT path, deletes_path FROM data_files "
                            "WHERE table_id = ? AND (removed_at = 0 OR removed_at >= ?)) "
                            "SELECT path FROM kept UNION SELECT deletes_path FROM kept",
                            {table, cutoff})),
                        .writes = numbersIn(database.run(
                            "SELECT id FROM writes WHERE table_id = ? AND aborted = 0", {table}))};
    });
  }

  void forget(int64_t table, int64_t cutoff) override {
    store_.change([&](SqlConnection& database) {
      database.run(
          "DELETE FROM labels WHERE committed = 0 "
          "AND write_id IN (SELECT id FROM writes WHERE table_id = ? AND aborted = 1)",
          {table});
      database.run("DELETE FROM writes WHERE table_id = ? AND aborted = 1", {table});
      // Only the versions that have all their files stay.
      database.run(
          "DELETE FROM table_versions WHERE table_id = ?1 AND version < (SELECT max(removed_in) "
          "FROM data_files WHERE table_id = ?1 AND removed_at > 0 AND removed_at < ?2)",
          {table, cutoff});
      database.run(
          "DELETE FROM data_files WHERE table_id = ? AND removed_at > 0 AND removed_at < ?",
          {table, cutoff});
      database.run("DELETE FROM tables WHERE id = ? AND hidden_since > 0 AND hidden_since < ?",
                   {table, cutoff});
      forgetStatisticsIfGone(database, table);
      return true;
    });
  }

 private:
  void disown(int64_t write, std::optional<int64_t> begunAt) {
    if (owner_ != nullptr) {
      owner_->disown(write, begunAt);
    }
  }

  SqlDatabase& store_;
  WriteOwner* owner_;
};

}  // namespace

std::unique_ptr<TableStore> makeSqlTableStore(SqlDatabase& store, WriteOwner* owner) {
  return std::make_unique<SqlTableStore>(store, owner);
}

}  // namespace tarn
