// The part of the metadata store that lists materialized views. Each is also a table, whose
// definition has its Materialization. Times are microseconds since 1970, and zero stands for none.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "meta/table_records.h"

namespace tarn {

class SecretBox;
class SqlConnection;
class SqlDatabase;

struct ViewRefresh {
  int64_t startedAt = 0;
  int64_t endedAt = 0;
  /// What it computed, in a few words.
  std::string extent;
  /// Empty if it succeeded.
  std::string error;
};

struct ViewEntry {
  /// Of the table that holds its rows.
  int64_t id = 0;
  std::string database;
  std::string table;
  /// As in Materialization.
  int64_t base = 0;
  std::vector<std::string> sources;
  RefreshPolicy refresh;
  /// The name that the base table has now; empty without one.
  std::string baseTable;
  ViewRefresh lastRefresh;
};

/// Thread-safe. Each call is one transaction.
class ViewStore {
 public:
  /// `database` must outlive it.
  explicit ViewStore(SqlDatabase& database) : database_(database) {}

  /// In order of id, so a view comes after those that it read when it was made.
  std::vector<ViewEntry> list();
  /// Does nothing if the view has been forgotten.
  void noteRefresh(int64_t view, const ViewRefresh& refresh);

 private:
  SqlDatabase& database_;
};

/// These two are for a transaction that stores or reads a table's definition.
void insertMaterialization(SqlConnection& database, const SecretBox& secrets, int64_t table,
                           const Materialization& view);
std::optional<Materialization> selectMaterialization(SqlConnection& database,
                                                     const SecretBox& secrets, int64_t table);

}  // namespace tarn
