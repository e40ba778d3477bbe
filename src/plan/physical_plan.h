// The plan that the executor runs: an immutable tree of plain, serializable values.
//
// Column ids here, in expressions too, are positions in the node's input. A join's input is its
// left columns followed by its right columns. Nested types are never keys.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "catalog/file_sink.h"
#include "catalog/scan_parts.h"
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

/// How the rows of a join's inputs come together in a cluster.
enum class JoinStrategy : uint8_t {
  Any,            ///< None was asked for, or the join runs on one node.
  Broadcast,      ///< Every backend gets all the right rows.
  Shuffle,        ///< Both sides go where a hash of their keys says.
  BucketShuffle,  ///< One side goes to the buckets of the other's table.
  Colocate,       ///< Both already lie in buckets that match.
};

/// Where a fragment of a plan runs. A plan that has no Exchange is one fragment, on the frontend.
enum class Site : uint8_t {
  Frontend,  ///< Once, on the node that has the statement.
  Backends,  ///< Once on each backend of the query. They are numbered from 0.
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
  /// What each backend reads. It is empty on the frontend, which reads all.
  std::vector<std::vector<ScanPart>> shares;
  /// A backend that has read its own may take over what another has not begun.
  bool helpsOthers = false;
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
  /// A hint, until the plan is cut into fragments.
  JoinStrategy strategy = JoinStrategy::Any;
  /// A guess at the largest share of the left rows that have one and the same key.
  double leftSkew = 0;
};

/// For work that several nodes begin, and another completes.
enum class Phase : uint8_t { Whole, Partial, Final };

struct AggregateCall {
  /// As resolveAggregate() gave it. The arguments have its parameter types.
  std::string function;
  std::vector<ColumnId> arguments;
  /// Only in the Final phase: those types. Its one argument is then the call's state.
  std::vector<Type> parameters;
};

/// Gives the keys, then the calls. Without keys it gives exactly one row. DISTINCT calls do not
/// reach here: the planner turns them into two of these. The Partial phase gives each call's
/// serialized state.
struct Aggregate {
  std::vector<ColumnId> keys;
  std::vector<AggregateCall> calls;
  Phase phase = Phase::Whole;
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
  /// If set, the first input is a fragment, whose rows stay on the nodes that made them.
  std::optional<Site> site = std::nullopt;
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
/// URL. The Partial phase only writes drafts, and gives a message for the Final one to publish.
struct Export {
  ExportTarget target;
  Phase phase = Phase::Whole;
};

/// Gives its input to a write's writers, one on each worker. Each gives a row with its message.
struct TableWrite {
  WriteHandle handle;
};

/// Which backend a row belongs to.
struct Routing {
  std::vector<ColumnId> keys;
  /// The backend of each bucket, as bucketsOf() counts them. Without any, a hash decides.
  std::vector<uint32_t> bucketOwners;
};

/// Gives the rows of its input, which is another fragment.
struct Exchange {
  enum class Kind : uint8_t {
    Gather,     ///< To the frontend.
    Merge,      ///< The same, keeping the `order` that each sender's rows have.
    Broadcast,  ///< To every backend.
    Partition,  ///< To the backend that `routing` names.
    Scatter,    ///< To any backend.
  };

  Kind kind = Kind::Gather;
  Site from = Site::Backends;
  Routing routing;
  std::vector<SortKey> order;

  Site to() const { return kind <= Kind::Merge ? Site::Frontend : Site::Backends; }
};

/// Keeps the rows that belong to this backend, of an input that every backend has whole.
struct OwnRows {
  Routing routing;
};

using Operator = std::variant<Scan, Values, Filter, Project, Expand, Join, Aggregate, Window,
                              Unnest, Sort, Limit, UnionAll, Share, SharedScan, Recursion, Export,
                              TableWrite, Exchange, OwnRows>;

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

  /// Null for another operator.
  template <typename Operation>
  const Operation* as() const {
    return std::get_if<Operation>(&operation);
  }
};

/// Whether `holds` is true of a plan's root or of any node below it.
bool anyNode(const PhysicalNode& plan, const auto& holds) {
  return holds(plan) || std::ranges::any_of(plan.inputs, [&](const PhysicalPlan& input) {
           return anyNode(*input, holds);
         });
}

template <typename Operation>
bool hasOperator(const PhysicalNode& plan) {
  return anyNode(plan, [](const PhysicalNode& node) { return node.as<Operation>() != nullptr; });
}

/// Of a plan's root and all the nodes below it.
inline uint32_t highestId(const PhysicalNode& node) {
  uint32_t highest = node.id;
  for (const PhysicalPlan& input : node.inputs) {
    highest = std::max(highest, highestId(*input));
  }
  return highest;
}

/// Where the fragment runs whose root is a node's first input; nothing if no fragment begins there.
inline std::optional<Site> fragmentBelow(const PhysicalNode& node) {
  if (const auto* exchange = node.as<physical::Exchange>()) {
    return exchange->from;
  }
  const auto* share = node.as<physical::Share>();
  return share != nullptr ? share->site : std::nullopt;
}

}  // namespace tarn
