// Proven facts about a column's values, and what they prove about predicates.
#pragma once

#include <optional>
#include <span>

#include "expr/expression.h"

namespace tarn {

/// Holds for every row of some part of a table. The default claims nothing. Never an estimate.
struct ColumnBounds {
  /// No value is below `min` or above `max`, in the order of Value's <=>, where NaN is the
  /// greatest: a source that may hold NaN gives no `max`. They have the column's type, and need not
  /// occur.
  std::optional<Value> min;
  std::optional<Value> max;
  bool mayHaveNulls = true;
  bool mayHaveValues = true;
  /// Some row has `min`, and some row has `max`.
  bool extremesOccur = false;
};

/// False only if `predicate` is TRUE for no row. `bounds` is indexed by column id.
bool mayMatch(const Expr& predicate, std::span<const ColumnBounds> bounds);

/// True only if `predicate` is TRUE for every row.
bool mustMatch(const Expr& predicate, std::span<const ColumnBounds> bounds);

}  // namespace tarn
