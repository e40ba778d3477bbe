// A scan's filters, and the late materialization that every columnar reader shares.
//
// A reader cuts its rows into windows. For each window, the chain asks it for
// the columns of one filter at a time, only at the rows that are still alive, and for the other
// columns last. It measures what each filter costs and rejects, and moves the best to the front.
// Runtime filters join when they arrive, and leave when they reject too little.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/counters.h"
#include "base/settings.h"
#include "expr/bounds.h"
#include "expr/expression.h"
#include "vector/column.h"

namespace tarn {

class RuntimeFilterSlot;

/// A runtime filter that may arrive at any time, and the table column that it tests.
struct RuntimeFilterProbe {
  ColumnId column = 0;
  std::shared_ptr<const RuntimeFilterSlot> slot;
};

/// What a chain wants of one column in the current window.
struct ColumnRequest {
  ColumnId column = 0;
  /// Ascending positions in the window, never none. As many as the window has rows means all.
  Rows rows;
  /// A filter will test it, so a dictionary is worth keeping even for numbers.
  bool forFilter = false;
};

/// The reader's side. Within a window it is asked for a column once, or not at all.
class ColumnLoader {
 public:
  virtual ~ColumnLoader() = default;

  /// A column of the table's type, with one row for each that was asked for.
  virtual ColumnPtr load(const ColumnRequest& request) = 0;
};

/// One worker keeps one chain for all its splits of a scan. Not thread-safe.
/// Column ids are positions in the table's schema.
class FilterChain {
 public:
  /// No predicate can fail.
  FilterChain(std::span<const ExprPtr> predicates, std::vector<RuntimeFilterProbe> runtimeFilters,
              const Settings& settings);
  ~FilterChain();

  /// The columns that any filter reads, ascending, including runtime filters yet to arrive.
  std::span<const ColumnId> columns() const;

  /// Announces that the next windows lie within `bounds`, which is indexed by column id and filled
  /// in at least for columns(). Returns false if no such row can pass, so the reader should skip
  /// them. Filters that all such rows pass are left out until the next call.
  bool enter(std::span<const ColumnBounds> bounds);

  /// Whether any entry of a column's dictionary, or a NULL, can pass the filters on that column
  /// alone.
  bool mayMatchDictionary(ColumnId column, const ColumnPtr& entries);

  /// Values of which a column must equal one for its row to pass; none if the predicates list none.
  std::span<const Value> requiredValues(ColumnId column) const;

  /// For a source that passes filters on to another server: comparisons and IN lists that follow
  /// from the joins' filters that have arrived. A row that fails one is not needed.
  std::vector<ExprPtr> arrivedFilters(const Schema& schema) const;

  /// How many rows the next window should have, to give about a batch at most. It is more than a
  /// batch where few rows pass, since every batch has a fixed cost in each operator.
  size_t windowFor(size_t batchRows) const;

  /// The `output` columns at the rows of one window that pass. With no such rows it has no columns.
  Batch read(ColumnLoader& loader, size_t windowRows, std::span<const ColumnId> output);

  /// Adds how many rows the predicates and the runtime filters have rejected.
  void report(Counters& counters) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace tarn
