// Zero stands for "not yet" in `hidden_since`, `removed_in` and `removed_at`.
#include "meta/sqlite_table_store.h"

#include <algorithm>

#include "base/error.h"
#include "meta/sqlite_definitions.h"

namespace tarn {
namespace {

using Rows = std::vector<Sqlite::Row>;

std::optional<int64_t> firstNumber(const Rows& rows) {
  return rows.empty() ? std::nullopt : std::optional(rows.front().integer(0));
}

std::vector<int64_t> numbers(const Rows& rows) {
  return std::ranges::to<std::vector>(
      rows | std::views::transform([](const Sqlite::Row& row) { return row.integer(0); }));
}

std::vector<std::string> texts(const Rows& rows) {
  return std::ranges::to<std::vector>(
      rows | std::views::transform([](const Sqlite::Row& row) { return row.text(0); }));
}

/// The rows have the members of FileRecord, in order.
std::vector<FileRecord> fileRecords(const Rows& rows) {
  std::vector<FileRecord> files;
  for (const Sqlite::Row& row : rows) {
    const auto fileAt = [&](size_t column) {
      return WarehouseFile{.path = row.text(column),
                           .bytes = static_cast<uint64_t>(row.integer(column + 1)),
                           .rows = static_cast<uint64_t>(row.integer(column + 2))};
    };
    files.push_back({row.integer(0), row.integer(1), fileAt(2), fileAt(5)});
  }
  return files;
}

void requireKnown(Sqlite& database, int64_t table) {
  if (database.run("SELECT 1 FROM tables WHERE id = ?", {table}).empty()) {
    throwUser(ErrorCode::UnknownTable, "A table was dropped while the statement was using it");
  }
}

bool isNameTaken(Sqlite& database, int64_t databaseId, std::string_view name) {
  return !database
              .run("SELECT 1 FROM tables WHERE database_id = ? AND name = ? AND hidden_since = 0",
                   {databaseId, name})
              .empty();
}

/// The new version; nothing if the table is hidden.
std::optional<int64_t> nextVersion(Sqlite& database, int64_t table) {
  return firstNumber(database.run(
      "UPDATE tables SET version = version + 1 WHERE id = ? AND hidden_since = 0 RETURNING version",
      {table}));
}

Publication reveal(Sqlite& database, int64_t table) {
  const Rows found = database.run(
      "SELECT d.id, t.name FROM tables t JOIN databases d ON d.id = database_id WHERE t.id = ?",
      {table});
  if (found.empty()) {
    return Publication::Gone;
  }
  if (isNameTaken(database, found.front().integer(0), found.front().text(1))) {
    return Publication::Conflict;
  }
  database.run("UPDATE tables SET hidden_since = 0 WHERE id = ?", {table});
  return Publication::Done;
}

void addFile(Sqlite& database, TableVersion version, const FileRecord& file) {
  const auto number = [](uint64_t value) { return static_cast<int64_t>(value); };
  const int64_t id = newId(database);
  database.run(
      "INSERT INTO data_files (id, table_id, position, path, bytes, row_count, deletes_path, "
      "deletes_bytes, deleted_rows, added_in, removed_in, removed_at) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0)",
      {id, version.table, file.position == 0 ? id : file.position, file.data.path,
       number(file.data.bytes), number(file.data.rows), file.deletes.path,
       number(file.deletes.bytes), number(file.deletes.rows), version.version});
}

Publication apply(Sqlite& database, const WriteRecord& write, int64_t now) {
  if (database.run("DELETE FROM writes WHERE id = ? AND aborted = 0 RETURNING id", {write.id})
          .empty()) {
    return Publication::Gone;
  }
  const Publication revealed =
      write.revealsTable ? reveal(database, write.table) : Publication::Done;
  if (revealed != Publication::Done) {
    return revealed;
  }
  const std::optional<int64_t> version = nextVersion(database, write.table);
  if (!version) {
    return Publication::Gone;
  }
  if (write.requiredVersion && *write.requiredVersion + 1 != *version) {
    return Publication::Conflict;
  }
  if (write.removesAll) {
    database.run(
        "UPDATE data_files SET removed_in = ?, removed_at = ? "
        "WHERE table_id = ? AND removed_in = 0",
        {*version, now, write.table});
  }
  for (const int64_t file : write.removed) {
    const Rows removed = database.run(
        "UPDATE data_files SET removed_in = ?, removed_at = ? "
        "WHERE id = ? AND removed_in = 0 RETURNING id",
        {*version, now, file});
    if (removed.empty()) {
      return Publication::Conflict;
    }
  }
  for (const FileRecord& file : write.added) {
    addFile(database, {write.table, *version}, file);
  }
  return Publication::Done;
}

class SqliteTableStore final : public TableStore {
 public:
  explicit SqliteTableStore(SqliteFile& file) : file_(file) {}

  std::vector<std::string> databases() override {
    return texts(file_.query("SELECT name FROM databases ORDER BY name"));
  }

  bool addDatabase(std::string_view name, int64_t now) override {
    return file_.change([&](Sqlite& database) {
      return !database
                  .run(
                      "INSERT INTO databases (id, name, created_at) VALUES (?, ?, ?) "
                      "ON CONFLICT DO NOTHING RETURNING id",
                      {newId(database), name, now})
                  .empty();
    });
  }

  bool removeDatabase(std::string_view name, int64_t hiddenSince) override {
    return file_.change([&](Sqlite& database) {
      const std::optional<int64_t> id =
          firstNumber(database.run("DELETE FROM databases WHERE name = ? RETURNING id", {name}));
      if (id) {
        database.run("UPDATE tables SET hidden_since = ? WHERE database_id = ?",
                     {hiddenSince, *id});
      }
      return id.has_value();
    });
  }

  std::vector<TableEntry> tables(std::string_view database) override {
    std::vector<TableEntry> entries;
    for (const Sqlite::Row& row :
         file_.query("SELECT t.name, t.id IN (SELECT table_id FROM views) "
                     "FROM tables t JOIN databases d ON d.id = database_id "
                     "WHERE d.name = ? AND hidden_since = 0 ORDER BY t.name",
                     {database})) {
      entries.push_back({.name = row.text(0), .isView = row.integer(1) != 0});
    }
    return entries;
  }

  std::optional<TableVersion> find(std::string_view database, std::string_view name) override {
    const Rows found = file_.query(
        "SELECT t.id, version FROM tables t JOIN databases d ON d.id = database_id "
        "WHERE d.name = ? AND t.name = ? AND hidden_since = 0",
        {database, name});
    if (found.empty()) {
      return std::nullopt;
    }
    return TableVersion{found.front().integer(0), found.front().integer(1)};
  }

  std::optional<int64_t> addTable(std::string_view databaseName, std::string_view name,
                                  const TableRecord& table, NameClaim claim, int64_t now) override {
    std::optional<int64_t> id;
    file_.change([&](Sqlite& database) {
      const std::optional<int64_t> databaseId =
          firstNumber(database.run("SELECT id FROM databases WHERE name = ?", {databaseName}));
      if (databaseId && claim == NameClaim::ReplacingView) {
        database.run(
            "UPDATE tables SET hidden_since = ? WHERE database_id = ? AND name = ? "
            "AND hidden_since = 0 AND id IN (SELECT table_id FROM views)",
            {now, *databaseId, name});
      }
      if (!databaseId || isNameTaken(database, *databaseId, name)) {
        return false;
      }
      id = newId(database);
      database.run(
          "INSERT INTO tables (id, database_id, name, comment, version, created_at, hidden_since) "
          "VALUES (?, ?, ?, ?, 0, ?, ?)",
          {*id, *databaseId, name, table.options.comment, now,
           claim == NameClaim::Later ? now : 0});
      insertDefinition(database, *id, table);
      return true;
    });
    return id;
  }

  void hideTable(int64_t table, int64_t since) override {
    file_.change([&](Sqlite& database) {
      database.run(
          "UPDATE tables SET hidden_since = ?1 "
          "WHERE id = ?2 AND hidden_since NOT BETWEEN 1 AND ?1",
          {since, table});
      return true;
    });
  }

  bool addIndex(int64_t table, const TableKey& index) override {
    return file_.change([&](Sqlite& database) {
      requireKnown(database, table);
      if (!database
               .run("SELECT 1 FROM table_keys WHERE table_id = ? AND lower(name) = lower(?)",
                    {table, index.name})
               .empty()) {
        return false;
      }
      insertKey(database, table, index);
      nextVersion(database, table);
      return true;
    });
  }

  bool removeIndex(int64_t table, std::string_view name) override {
    return file_.change([&](Sqlite& database) {
      nextVersion(database, table);
      return !database
                  .run(
                      "DELETE FROM table_keys WHERE table_id = ? AND lower(name) = lower(?) "
                      "RETURNING id",
                      {table, name})
                  .empty();
    });
  }

  TableRecord definition(int64_t table) override {
    return file_.read([&](Sqlite& database) {
      requireKnown(database, table);
      return selectDefinition(database, table);
    });
  }

  std::vector<FileRecord> files(TableVersion version) override {
    return file_.read([&](Sqlite& database) {
      requireKnown(database, version.table);
      return fileRecords(database.run(
          "SELECT id, position, path, bytes, row_count, deletes_path, deletes_bytes, deleted_rows "
          "FROM data_files WHERE added_in <= ?2 AND (table_id = ?1 AND removed_in = 0 "
          "OR table_id = ?1 AND removed_in > ?2) ORDER BY position, id",
          {version.table, version.version}));
    });
  }

  std::vector<FileRecord> newestFiles(int64_t table, int64_t most) override {
    std::vector<FileRecord> files = fileRecords(file_.query(
        "SELECT id, position, path, bytes, row_count, deletes_path, deletes_bytes, deleted_rows "
        "FROM data_files WHERE table_id = ? AND removed_in = 0 ORDER BY position DESC LIMIT ?",
        {table, most}));
    std::ranges::reverse(files);
    return files;
  }

  int64_t beginWrite(int64_t table, int64_t now) override {
    int64_t id = 0;
    file_.change([&](Sqlite& database) {
      requireKnown(database, table);
      id = newId(database);
      database.run("INSERT INTO writes (id, table_id, begun_at, aborted) VALUES (?, ?, ?, 0)",
                   {id, table, now});
      return true;
    });
    return id;
  }

  bool abortWrite(int64_t write) override {
    return file_.change([&](Sqlite& database) {
      return !database.run("UPDATE writes SET aborted = 1 WHERE id = ? RETURNING id", {write})
                  .empty();
    });
  }

  Publication publish(std::span<const WriteRecord> writes, int64_t now) override {
    Publication outcome = Publication::Done;
    file_.change([&](Sqlite& database) {
      return std::ranges::all_of(writes, [&](const WriteRecord& write) {
        outcome = apply(database, write, now);
        return outcome == Publication::Done;
      });
    });
    return outcome;
  }

  std::vector<int64_t> expire(int64_t cutoff) override {
    std::vector<int64_t> tables;
    file_.change([&](Sqlite& database) {
      database.run("UPDATE writes SET aborted = 1 WHERE begun_at < ?", {cutoff});
      tables = numbers(database.run(
          "SELECT table_id FROM writes WHERE aborted = 1 "
          "UNION SELECT id FROM tables WHERE hidden_since > 0 AND hidden_since < ?1 "
          "UNION SELECT table_id FROM data_files WHERE removed_at > 0 AND removed_at < ?1",
          {cutoff}));
      return !tables.empty();
    });
    return tables;
  }

  std::optional<FilesInUse> filesInUse(int64_t table, int64_t cutoff) override {
    return file_.read([&](Sqlite& database) -> std::optional<FilesInUse> {
      const Rows kept = database.run(
          "SELECT 1 FROM tables WHERE id = ? AND (hidden_since = 0 OR hidden_since >= ?)",
          {table, cutoff});
      if (kept.empty()) {
        return std::nullopt;
      }
      return FilesInUse{
          .paths = texts(database.run("WITH kept AS (SELECT path, deletes_path FROM data_files "
                                      "WHERE table_id = ? AND (removed_at = 0 OR removed_at >= ?)) "
                                      "SELECT path FROM kept UNION SELECT deletes_path FROM kept",
                                      {table, cutoff})),
          .writes = numbers(
              database.run("SELECT id FROM writes WHERE table_id = ? AND aborted = 0", {table}))};
    });
  }

  void forget(int64_t table, int64_t cutoff) override {
    file_.change([&](Sqlite& database) {
      database.run("DELETE FROM writes WHERE table_id = ? AND aborted = 1", {table});
      database.run(
          "DELETE FROM data_files WHERE table_id = ? AND removed_at > 0 AND removed_at < ?",
          {table, cutoff});
      database.run("DELETE FROM tables WHERE id = ? AND hidden_since > 0 AND hidden_since < ?",
                   {table, cutoff});
      return true;
    });
  }

 private:
  SqliteFile& file_;
};

}  // namespace

std::unique_ptr<TableStore> makeSqliteTableStore(SqliteFile& file) {
  return std::make_unique<SqliteTableStore>(file);
}

}  // namespace tarn
