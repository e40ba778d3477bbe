#pragma once

#include "expr/expression.h"

namespace tarn {

/// The value of an expression that reads no column. Throws if a function in it fails.
Value evaluateConstant(const ExprPtr& expr);

/// Replaces deterministic subtrees that read no column by their values, and drops the operands of
/// AND, OR, CASE and COALESCE that constants decide. A subtree that fails is left for run time,
/// where a row may never reach it. The type is kept.
ExprPtr foldConstants(const ExprPtr& expr);

}  // namespace tarn
