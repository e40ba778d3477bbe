#include "planner/aggregate_calls.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/ranges.h>

#include "base/error.h"
#include "planner/predicates.h"

namespace tarn::planner {
namespace {

/// Leaves ten of a sum's 38 digits for the number of rows, as a sum of INTs in a BIGINT does.
constexpr int kMaxSafelySummedDigits = 28;

}  // namespace

logical::AggregateCall makeAggregateCall(std::string_view name, std::vector<ExprPtr> arguments,
                                         bool distinct, Workspace& workspace) {
  std::vector<Type> types;
  std::vector<std::string> texts;
  for (const ExprPtr& argument : arguments) {
    types.push_back(argument->type);
    texts.push_back(argument->is(ExprKind::Column) ? workspace.text(argument) : "..");
  }
  AggregateSignature signature = resolveAggregate(name, types);
  for (size_t i = 0; i < arguments.size(); ++i) {
    arguments[i] = makeCast(arguments[i], signature.parameters[i]);
  }
  const std::string label = arguments.empty()
                                ? fmt::format("{}(*)", signature.name)
                                : fmt::format("{}({})", signature.name, fmt::join(texts, ", "));
  return {.column = workspace.addColumn(label, signature.result),
          .function = std::move(signature.name),
          .arguments = std::move(arguments),
          .distinct = distinct && !signature.ignoresRepeats};
}

AggregateSignature signatureOf(const logical::AggregateCall& call) {
  return resolveAggregate(call.function, std::ranges::to<std::vector>(
                                             call.arguments | std::views::transform(&Expr::type)));
}

void requireConstantSettings(const logical::AggregateCall& call) {
  const auto [first, end] = signatureOf(call).settings;
  for (size_t i = first; i < std::min(end, call.arguments.size()); ++i) {
    if (!call.arguments[i]->traits.deterministic || !ColumnSet::of(call.arguments[i]).empty()) {
      throwUser(ErrorCode::WrongArguments, "Argument {} of '{}' must be a constant", i + 1,
                call.function);
    }
  }
}

bool hasCombinableResults(const logical::AggregateCall& call) {
  return !call.distinct && (call.function == "count" || call.function == "sum" ||
                            call.function == "min" || call.function == "max");
}

logical::AggregateCall combineResults(const logical::AggregateCall& call, const ExprPtr& results,
                                      Workspace& workspace) {
  return {.column = workspace.addColumnLike(call.column),
          .function = call.function == "count" ? "sum" : call.function,
          .arguments = {results}};
}

std::vector<logical::Assignment> deferValuesOverNoRows(std::span<logical::AggregateCall> calls,
                                                       Workspace& workspace) {
  std::vector<logical::Assignment> assignments;
  for (logical::AggregateCall& call : calls) {
    if (const Value value = signatureOf(call).overNoRows; !value.isNull()) {
      const ColumnId result = std::exchange(call.column, workspace.addColumnLike(call.column));
      assignments.emplace_back(result,
                               makeCoalesce({workspace.read(call.column), makeLiteral(value)}));
    }
  }
  return assignments;
}

size_t findEqualCall(const std::vector<logical::AggregateCall>& calls,
                     const logical::AggregateCall& call) {
  const auto found = std::ranges::find_if(calls, [&](const logical::AggregateCall& other) {
    return other.function == call.function && other.distinct == call.distinct &&
           haveSameValues(other.arguments, call.arguments);
  });
  return found - calls.begin();
}

bool hasRoomToSum(const ExprPtr& argument) {
  const Type& type = argument->type;
  return type.isFloating() || (type.isInteger() && type.kind() <= TypeKind::Int) ||
         (type.is(TypeKind::Decimal) && type.precision() <= kMaxSafelySummedDigits);
}

ExprPtr zeroIfNull(const ExprPtr& count) {
  return makeCoalesce({count, makeLiteral(Value::bigInt(0))});
}

}  // namespace tarn::planner
