// Moving a single node's metadata into PostgreSQL.
//
// No transaction spans both stores. So the old one is marked as gone just before the new one
// commits: whatever cuts the move off, the two are never both in use, and it can be run again.
#include <system_error>
#include <utility>

#include <fmt/ranges.h>

#include "meta/data_directory.h"
#include "meta/departure.h"
#include "meta/postgres_database.h"
#include "meta/postgres_store.h"
#include "meta/sqlite_file.h"
#include "meta/warehouse_holder.h"

namespace tarn {
namespace {

namespace fs = std::filesystem;

/// It is all read first, since PostgreSQL does not wait long within a transaction.
struct Contents {
  int64_t lastId = 0;
  std::string identity;
  std::string warehouse;
  /// All but `store`, each after those that it refers to.
  std::vector<std::pair<std::string, SqlRows>> tables;
};

/// In this release's format, in which both stores have the same columns in the same order.
Contents contentsOf(const fs::path& file, const std::vector<Secret>& keys) {
  SqliteFile source(file.string(), keys);
  holdNamedWarehouse(source, file);
  const SqlRow store = source.query("SELECT last_id, identity, warehouse FROM store").at(0);
  Contents contents{
      .lastId = store.integer(0), .identity = store.text(1), .warehouse = store.text(2)};
  // A store that was restored from a dump may list its tables in another order than a new one.
  for (const SqlRow& table :
       SqliteFile(":memory:")
           .query("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN "
                  "('store', 'store_key') ORDER BY rowid")) {
    contents.tables.emplace_back(table.text(0),
                                 source.query(fmt::format("SELECT * FROM {}", table.text(0))));
  }
  // The first node that has a key closes it again.
  const std::string key = source.read(std::bind_front(&SecretBox::bareKey, &source.secrets()));
  contents.tables.emplace_back("store_key", SqlRows(key.empty() ? 0 : 1, {.cells = {key}}));
  return contents;
}

/// Makes the data directory's own warehouse one that stands by itself, and returns its place.
std::string detachWarehouse(const fs::path& dataDirectory, std::string_view identity) {
  const fs::path folder = fs::canonical(dataDirectory) / kWarehouseFolder;
  std::error_code seenBelow;
  fs::create_directory(folder, seenBelow);
  writeDurably(folder / kWarehouseMarker, identity, DEFFILEMODE);
  return folder.string();
}

void insertRow(SqlConnection& target, std::string_view table, const SqlRow& row) {
  std::vector<SqlParameter> values;
  for (const auto& cell : row.cells) {
    values.push_back(std::visit([](const auto& value) { return SqlParameter(value); }, cell));
  }
  target.execute(fmt::format("INSERT INTO {} VALUES ({})", table,
                             fmt::join(std::string(values.size(), '?'), ", ")),
                 values);
}

void copyInto(SqlConnection& target, const Contents& contents) {
  const SqlRows claimed = target.run(
      "UPDATE store SET last_id = ?, identity = ?, warehouse = ? "
      "WHERE last_id = 0 AND access_count = 0 AND warehouse = '' RETURNING 1",
      {contents.lastId, contents.identity, contents.warehouse});
  if (claimed.empty()) {
    throwUser(ErrorCode::General,
              "{} is the metadata store of a cluster already. Name an empty one", target.name());
  }
  // Both have the built-in ones.
  target.run("DELETE FROM grantees");
  for (const auto& [table, rows] : contents.tables) {
    for (const SqlRow& row : rows) {
      insertRow(target, table, row);
    }
  }
  // A crash left these, and they have no node whose absence would end them.
  target.run("UPDATE writes SET aborted = 1 WHERE prepared = 0");
}

/// Whether an earlier run has committed. If it was cut off before that, its mark is taken back.
bool hasMoved(Sqlite& source, SqlDatabase& target, std::string_view destination) {
  const std::optional<Departure> departure = findDeparture(source);
  if (!departure) {
    return false;
  }
  // The lock waits for a commit that is still under way.
  if (target.query("SELECT identity FROM store FOR SHARE").at(0).text(0) == departure->identity) {
    return true;
  }
  if (departure->hasArrived || departure->destination != destination) {
    throwDeparted(source, *departure);
  }
  cancelDeparture(source);
  return false;
}

}  // namespace

std::string moveToPostgres(const fs::path& dataDirectory, const std::string& url,
                           std::vector<Secret> keys) {
  const PostgresAddress address = PostgresAddress::parse(url);
  const FolderLock lock = lockDataDirectory(dataDirectory);
  const fs::path file = storeFileIn(dataDirectory);
  if (!fs::exists(file)) {
    throwUser(ErrorCode::FileNotFound, "{} is not a data directory: it has no {}",
              dataDirectory.string(), file.filename().string());
  }
  PostgresDatabase target(address);
  Sqlite source(file.string());
  if (!hasMoved(source, target, address.name)) {
    keys.push_back(keyOfDataDirectory(dataDirectory));
    Contents contents = contentsOf(file, keys);
    if (contents.warehouse.empty()) {
      contents.warehouse = detachWarehouse(dataDirectory, contents.identity);
    }
    target.change([&](SqlConnection& database) {
      copyInto(database, contents);
      markDeparture(source, address.name);
      return true;
    });
  }
  markArrival(source);
  return fmt::format(
      "The metadata of {} is now in {}. The tables' files stay in {}, which every node must reach. "
      "Start the nodes with --metadata-url.",
      dataDirectory.string(), address.name,
      target.query("SELECT warehouse FROM store").at(0).text(0));
}

}  // namespace tarn
