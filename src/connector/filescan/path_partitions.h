// Columns whose values are in the names of folders, as in sales/year=2024/city=New%20York/.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "connector/filescan/file_groups.h"
#include "expr/filter_chain.h"
#include "io/file_system.h"

namespace tarn {

inline constexpr std::string_view kFilesPruned = "files pruned by partition";

/// Writes as %XX the bytes that Hive does in a folder's name.
std::string escapeForPath(std::string_view text);

/// Adds "key=value" to the name of a partition, after a slash unless it is the first.
void extendPartitionName(std::string& name, std::string_view key, const Value& value);
/// Of rows that each have one of these values.
ColumnBounds boundsOfAny(std::span<const Value> values);

/// They come last in their table's schema. A plain, serializable value.
struct PathPartitions {
  Schema columns;
  /// For each column, the value of each file.
  std::vector<std::vector<Value>> values;
  /// The same for the keys that are also stored columns, by their positions among those.
  std::map<uint64_t, std::vector<Value>> valuesOfStored;

  bool hasKeys() const { return !columns.empty() || !valuesOfStored.empty(); }
  /// For the files at these positions.
  PathPartitions only(std::span<const size_t> files) const;
  /// The name of a file's partition, and the file's version together with what its path says.
  GroupMember describe(size_t file, const FileVersion& version, const Schema& stored) const;

  /// Gives up the columns that files hold themselves.
  void yieldTo(const Schema& stored);
  /// What a stored column is in a file that lacks it: the value in its path, or else NULL.
  Value standInFor(size_t column, const Field& field, size_t file) const;

  /// False if the filters reject all of a file's rows. `first` is the table's id of columns[0].
  bool mayMatch(size_t file, ColumnId first, FilterChain& filters) const;
};

/// A column for each `key=value` folder that follows `root` in the files' paths. It is BIGINT or
/// DATE if all its values are written as those print, and else STRING.
PathPartitions detectPartitions(std::span<const FileVersion> files, std::string_view root);

/// As Doris's path_partition_keys: a STRING column for each key, which every path must have.
PathPartitions namedPartitions(std::span<const FileVersion> files,
                               std::span<const std::string> keys);

}  // namespace tarn
