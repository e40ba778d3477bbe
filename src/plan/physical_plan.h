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
#include "expr/expression.h"

namespace tarn {

/// Unique within a plan. One join builds the filter, and any number of scans use it.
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

/// With a limit it is a TopN, which keeps only that many rows. The order holds through the filters,
/// projections, limits and export above it.
struct Sort {
  std::vector<SortKey> keys;
  std::optional<uint64_t> limit;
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

/// Writes its input to files, and gives one row: FileNumber, TotalRows and FileSize (BIGINT), and
/// URL.
struct Export {
  ExportTarget target;
};

using Operator = std::variant<Scan, Values, Filter, Project, Expand, Join, Aggregate, Sort, Limit,
                              UnionAll, Share, SharedScan, Export>;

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
