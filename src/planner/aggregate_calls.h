// Making aggregate calls, and what rules need to know to take them apart.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "function/aggregate_signature.h"
#include "plan/logical_plan.h"
#include "planner/workspace.h"

namespace tarn::planner {

/// Resolves the function, casts the arguments and adds the result's column. Throws a user error if
/// the function does not take such arguments.
logical::AggregateCall makeAggregateCall(std::string_view name, std::vector<ExprPtr> arguments,
                                         bool distinct, Workspace& workspace);

AggregateSignature signatureOf(const logical::AggregateCall& call);

/// Throws a user error unless the call's settings, such as percentile()'s fraction, are constants.
void requireConstantSettings(const logical::AggregateCall& call);

/// Whether the call's results over parts of its rows are enough for combineResults().
bool hasCombinableResults(const logical::AggregateCall& call);
/// The call that makes one result of `results`, which are such a call's. Over no rows it is NULL.
logical::AggregateCall combineResults(const logical::AggregateCall& call, const ExprPtr& results,
                                      Workspace& workspace);

/// Some calls, such as count, have a value over no rows where a missing group leaves NULL. This
/// gives those new columns, and returns the assignments that restore the old ones further up.
std::vector<logical::Assignment> deferValuesOverNoRows(std::span<logical::AggregateCall> calls,
                                                       Workspace& workspace);

/// The index of a call among `calls` that must give the same value; `calls.size()` if none does.
size_t findEqualCall(const std::vector<logical::AggregateCall>& calls,
                     const logical::AggregateCall& call);

/// Whether summing `argument` leaves so much room that no real number of rows overflows. Only then
/// may a rewrite compute a sum that the query did not ask for.
bool hasRoomToSum(const ExprPtr& argument);

/// A count, with 0 in place of the NULL that a missing group leaves.
ExprPtr zeroIfNull(const ExprPtr& count);

}  // namespace tarn::planner
