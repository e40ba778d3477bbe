#include "planner/aggregate_calls.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "function/aggregate_signature.h"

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
  const bool repeatsMatter =
      signature.name != "min" && signature.name != "max" && signature.name != "any_value";
  return {.column = workspace.addColumn(label, signature.result),
          .function = std::move(signature.name),
          .arguments = std::move(arguments),
          .distinct = distinct && repeatsMatter};
}

size_t findEqualCall(const std::vector<logical::AggregateCall>& calls,
                     const logical::AggregateCall& call) {
  const auto sameValue = [](const ExprPtr& left, const ExprPtr& right) {
    return left->traits.deterministic && sameExpr(*left, *right);
  };
  const auto found = std::ranges::find_if(calls, [&](const logical::AggregateCall& other) {
    return other.function == call.function && other.distinct == call.distinct &&
           std::ranges::equal(other.arguments, call.arguments, sameValue);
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
