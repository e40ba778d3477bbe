// The plan that the executor runs: an immutable tree of plain, serializable values.
//
// Column ids here, in expressions too, are positions in the node's input. A join's input is its
// left columns followed by its right columns. Nested types are never keys.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "catalog/file_sink.h"
#include "catalog/table.h"
#include "catalog/table_sink.h"
#include "expr/expression.h"

namespace tarn {

/// Unique within a plan. One join or TopN builds the filter, and any number of scans use it.
using RuntimeFilterId = uint32_t;

enum class JoinKind : uint8_t {
  Inner,
  Left,
  Right,
  Full,
  LeftSemi,  ///< The left rows that have a match.
  LeftAnti,  ///< The left rows that have none.
  RightSemi,
  RightAnti,
  Mark,    ///< Every left row, with a BOOLEAN that says whether it has a match.
  Single,  ///< A left join in which a second match is an error, as for a scalar subquery.
};

struct SortKey {
  ColumnId column = 0;
  bool descending = false;
  bool nullsFirst = true;

  bool operator==(const SortKey&) const = default;
};

namespace physical {

struct RuntimeFilterUse {
  RuntimeFilterId filter = 0;
  /// A position in the table's schema, among the handle's columns. It has the join key's type.
  ColumnId column = 0;
};

/// No inputs.
struct Scan {
  TableHandle handle;
  /// The partial and unacceptable predicates, over positions in `handle.columns`; may be null.
  ExprPtr residual;
  /// Positions in `handle.columns`.
  std::vector<ColumnId> output;
  std::vector<RuntimeFilterUse> runtimeFilters;
};

/// No inputs. Its expressions read no column. SELECT without FROM is one row of no columns.
struct Values {
  std::vector<std::vector<ExprPtr>> rows;
};

struct Filter {
  ExprPtr predicate;
  std::vector<ColumnId> output;
};

struct Project {
  std::vector<ExprPtr> expressions;
};

/// Gives each input row once for every projection; all have the same types.
struct Expand {
  std::vector<std::vector<ExprPtr>> projections;
};

struct JoinKey {
  /// Positions in the left input and in the right input. Both have one type.
  ColumnId left = 0;
  ColumnId right = 0;
  bool nullsEqual = false;
  /// The filter to build from this key's right values. It rejects NULL, so not with `nullsEqual`.
  std::optional<RuntimeFilterId> runtimeFilter;
};

/// Builds a table of the right input, and streams the left input through it. The right input runs
/// to its end before any part of the left one starts. Without keys, every pair is a candidate.
struct Join {
  JoinKind kind = JoinKind::Inner;
  std::vector<JoinKey> keys;
  /// A candidate pair matches only if this is TRUE; may be null.
  ExprPtr residual;
  /// Mark only: the mark is `left key IN (right keys)`, so it can be NULL. It needs exactly one
  /// key, and neither `residual` nor `markTest`.
  bool nullAware = false;
  /// Mark only; may be null. The mark is the three-valued OR of this over a row's matches.
  ExprPtr markTest;
  /// Semi and anti joins name only the side that they keep. A mark join names left columns, and its
  /// mark is the position after the last right column.
  std::vector<ColumnId> output;
};

struct AggregateCall {
  /// As resolveAggregate() gave it. The arguments have its parameter types.
  std::string function;
  std::vector<ColumnId> arguments;
};

/// Gives the keys, then the calls. Without keys it gives exactly one row. DISTINCT calls do not
/// reach here: the planner turns them into two of these.
struct Aggregate {
  std::vector<ColumnId> keys;
  std::vector<AggregateCall> calls;
};

/// One end of the rows that a window function sees. It never lies outside the row's partition.
struct FrameBound {
  enum class Kind : uint8_t {
    Unbounded,
    Rows,   ///< The row that lies `offset` rows later.
    Peers,  ///< The first or last row that ties with this one.
    /// The first or last row whose key is within this row's limit. `columns` are those two, of one
    /// type, and the key sorts as the window's only sort key does. A NULL key has only its peers.
    /// A NULL limit lies past all values, in the direction of `offset`.
    Value,
    /// Only an end: unbounded for a partition's first row, while the others have empty frames.
    OncePerPartition,
  };

  Kind kind = Kind::Unbounded;
  int64_t offset = 0;
  std::vector<ColumnId> columns;

  bool operator==(const FrameBound&) const = default;
};

struct WindowCall {
  /// row_number, rank, dense_rank, percent_rank, cume_dist and ntile, which look at no frame;
  /// nth_value; or an aggregate function as in AggregateCall.
  std::string function;
  std::vector<ColumnId> arguments;
  /// The tiles of ntile. For nth_value, 1 is the frame's first row and -1 its last.
  int64_t number = 0;
  /// nth_value counts only the rows whose argument is not NULL.
  bool ignoresNulls = false;
  FrameBound start;
  FrameBound end;

  bool operator==(const WindowCall&) const = default;
};

/// Gives the input's columns, then the calls, with the rows in no particular order.
struct Window {
  std::vector<ColumnId> partitionBy;
  std::vector<SortKey> orderBy;
  std::vector<WindowCall> calls;
  /// Rows of a higher rank than this may be left out. The calls then only look at earlier rows.
  std::optional<uint64_t> rankLimit = std::nullopt;

  bool operator==(const Window&) const = default;
};

/// Gives each input row once for every element of the longest of its `collections`. It adds the
/// element's position from 0, as an INT, then each ARRAY's element or MAP's key and value.
struct Unnest {
  std::vector<ColumnId> collections;
  /// A row without elements is given once, with NULLs.
  bool outer = false;
  /// Positions among the input's columns followed by the added ones.
  std::vector<ColumnId> output;
};

/// With a limit it is a TopN, which keeps only that many rows. The order holds through the filters,
/// projections, limits and export above it.
struct Sort {
  std::vector<SortKey> keys;
  std::optional<uint64_t> limit;
  /// The filter by which a TopN drops rows whose first key is worse than that of its last row.
  std::optional<RuntimeFilterId> runtimeFilter = std::nullopt;
};

struct Limit {
  uint64_t offset = 0;
  std::optional<uint64_t> count;
};

/// Any number of inputs, all with the same types.
struct UnionAll {};

/// Runs its first input to the end and keeps the rows, then gives the rows of its second input, in
/// which SharedScan nodes read them.
struct Share {
  uint32_t sharedId = 0;
};

/// No inputs.
struct SharedScan {
  uint32_t sharedId = 0;
  /// Positions in the shared rows.
  std::vector<ColumnId> output;
};

/// Gives the rows of its first input. Then it runs its second input again and again, until that
/// gives no row. There, SharedScan nodes read the rows of the round before.
struct Recursion {
  uint32_t sharedId = 0;
  /// A row that was given before is dropped.
  bool distinct = false;
};

/// Writes its input to files, and gives one row: FileNumber, TotalRows and FileSize (BIGINT), and
/// URL.
struct Export {
  ExportTarget target;
};

/// Gives its input to a write's writers, one on each worker. Each gives a row with its message.
struct TableWrite {
  WriteHandle handle;
};

using Operator =
    std::variant<Scan, Values, Filter, Project, Expand, Join, Aggregate, Window, Unnest, Sort,
                 Limit, UnionAll, Share, SharedScan, Recursion, Export, TableWrite>;

}  // namespace physical

struct PhysicalNode;
using PhysicalPlan = std::shared_ptr<const PhysicalNode>;

struct PhysicalNode {
  /// Unique within the plan; the key of its profile.
  uint32_t id = 0;
  physical::Operator operation;
  std::vector<PhysicalPlan> inputs;
  /// The names are for EXPLAIN. At the root they are the result's labels.
  Schema schema;
  double estimatedRows = 0;
};

}  // namespace tarn
