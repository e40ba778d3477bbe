// Calls with OVER. All the functions that fetch another row's value become nth_value of a frame.
#include <algorithm>
#include <array>

#include "base/error.h"
#include "expr/constant_folding.h"
#include "planner/aggregate_calls.h"
#include "planner/analyze/expression_binder.h"

namespace tarn::planner {
namespace {

using physical::FrameBound;
using physical::WindowCall;

struct WindowFunction {
  std::string_view name;
  size_t fewestArguments = 0;
  size_t mostArguments = 0;
  /// Nothing if it gives its first argument.
  std::optional<TypeKind> result;
};

constexpr auto kWindowFunctions = std::to_array<WindowFunction>({
    {"row_number", 0, 0, TypeKind::BigInt},
    {"rank", 0, 0, TypeKind::BigInt},
    {"dense_rank", 0, 0, TypeKind::BigInt},
    {"percent_rank", 0, 0, TypeKind::Double},
    {"cume_dist", 0, 0, TypeKind::Double},
    {"ntile", 1, 1, TypeKind::BigInt},
    {"lag", 1, 3, std::nullopt},
    {"lead", 1, 3, std::nullopt},
    {"first_value", 1, 2, std::nullopt},
    {"last_value", 1, 2, std::nullopt},
    {"nth_value", 2, 2, std::nullopt},
});

/// Null for any other function.
const WindowFunction* findWindowFunction(std::string_view name) {
  const auto* found = std::ranges::find(kWindowFunctions, name, &WindowFunction::name);
  return found == kWindowFunctions.end() ? nullptr : found;
}

void requireFitting(const ast::Call& call, const WindowFunction* function) {
  if (function == nullptr && !isAggregateFunction(call.name)) {
    throwUser(ErrorCode::WrongArguments,
              "'{}' is neither a window function nor an aggregate, so it takes no OVER", call.name);
  }
  if (call.distinct || !call.orderBy.empty()) {
    throwUser(ErrorCode::NotSupported, "{} is not allowed in the window function '{}'",
              call.distinct ? "DISTINCT" : "ORDER BY among the arguments", call.name);
  }
  if (call.ignoresNulls && (function == nullptr || function->result)) {
    throwUser(ErrorCode::WrongArguments, "'{}' takes no IGNORE NULLS", call.name);
  }
  const size_t count = call.arguments.size();
  if (function == nullptr ? call.name == "count" && count > 1
                          : count < function->fewestArguments || count > function->mostArguments) {
    throwUser(ErrorCode::WrongArguments, "'{}' does not take {} arguments", call.name, count);
  }
}

/// NULL unless it is a constant.
Value constantOf(const ExprPtr& expr) {
  const bool isConstant = expr->traits.deterministic && ColumnSet::of(expr).empty();
  return isConstant ? evaluateConstant(expr) : Value();
}

int64_t wholeNumber(const ExprPtr& expr, int64_t least, std::string_view what) {
  const Value value = constantOf(expr);
  if (value.isNull() || !value.type().isInteger() || value.asInteger() < least ||
      value.asInteger() > INT64_MAX) {
    throwUser(ErrorCode::WrongArguments, "{} must be a constant BIGINT of at least {}", what,
              least);
  }
  return static_cast<int64_t>(value.asInteger());
}

void requireDistance(const ExprPtr& distance) {
  const Value value = constantOf(distance);
  if (value.isNull() || !value.type().isNumeric() ||
      (value.type().isFloating() ? !(value.asFloating() >= 0) : value.asInteger() < 0)) {
    throwUser(ErrorCode::WrongArguments,
              "The distance in a RANGE frame must be a constant number of at least 0");
  }
}

/// first_value, last_value or nth_value.
void pickFromFrame(const ast::Call& call, const std::vector<ExprPtr>& arguments, WindowCall& pick) {
  pick.function = "nth_value";
  if (call.name == "nth_value") {
    pick.number = wholeNumber(arguments[1], 1, "The position in nth_value");
    return;
  }
  pick.number = call.name == "first_value" ? 1 : -1;
  if (arguments.size() == 2) {
    const Value ignores = constantOf(makeCast(arguments[1], TypeKind::Boolean));
    if (ignores.isNull()) {
      throwUser(ErrorCode::WrongArguments, "The second argument of {} must be TRUE or FALSE",
                call.name);
    }
    pick.ignoresNulls = pick.ignoresNulls || ignores.asInteger() != 0;
  }
}

}  // namespace

bool isWindowFunction(std::string_view name) {
  return findWindowFunction(name) != nullptr;
}

void ExpressionBinder::requireWindowsAllowed() const {
  if (inAggregate_ || inWindow_) {
    throwUser(ErrorCode::MisplacedAggregate, "Invalid use of a window function in {} function",
              inAggregate_ ? "an aggregate" : "another window");
  }
  if (!clause_.allowsWindows) {
    throwUser(ErrorCode::MisplacedAggregate,
              "Invalid use of a window function in '{}'; QUALIFY can test one", clause_.name);
  }
}

ExprPtr ExpressionBinder::bindWindowCall(const ast::Call& call) {
  const WindowFunction* function = findWindowFunction(call.name);
  requireFitting(call, function);
  requireWindowsAllowed();

  inWindow_ = true;
  WindowUse use;
  for (const ExprPtr& key : bindAll(call.over->partitionBy)) {
    requireComparable(key, "PARTITION BY", environment_.workspace);
    use.definition.partitionBy.push_back(use.addOperand(block_.computeOnce(key)));
  }
  for (const OrderKey& key : bindOrder(call.over->orderBy)) {
    use.definition.orderBy.emplace_back(use.addOperand(block_.computeOnce(key.expr)),
                                        key.descending, key.nullsFirst);
  }
  const ast::Frame frame =
      call.over->frame.value_or(ast::Frame{.start = {.kind = ast::BoundKind::UnboundedPreceding}});
  WindowCall& bound = use.definition.calls.emplace_back(
      WindowCall{.function = call.name,
                 .ignoresNulls = call.ignoresNulls,
                 .start = bindBound(frame.start, frame.countsRows, use),
                 .end = bindBound(frame.end, frame.countsRows, use)});
  std::vector<ExprPtr> arguments = bindAll(call.arguments);
  inWindow_ = false;
  for (const std::vector<ExprPtr>* operands : {&use.operands, &arguments}) {
    for (const ExprPtr& operand : *operands) {
      requireNoParameters(operand, "a window function");
    }
  }

  if (function == nullptr) {
    const logical::AggregateCall aggregate =
        makeAggregateCall(call.name, std::move(arguments), false, environment_.workspace);
    requireConstantSettings(aggregate);
    bound.function = aggregate.function;
    for (const ExprPtr& argument : aggregate.arguments) {
      bound.arguments.push_back(use.addOperand(argument));
    }
    use.type = environment_.workspace.column(aggregate.column).type;
  } else if (function->result) {
    // Ranks depend on which rows are peers, even without ORDER BY.
    bound = {.function = call.name,
             .number = arguments.empty() ? 0 : wholeNumber(arguments[0], 1, "The number of tiles"),
             .end = {.kind = FrameBound::Kind::Peers}};
    use.type = *function->result;
  } else if (call.name == "lag" || call.name == "lead") {
    return bindShift(call, std::move(arguments), std::move(use));
  } else {
    pickFromFrame(call, arguments, bound);
    bound.arguments = {use.addOperand(arguments[0])};
    use.type = arguments[0]->type;
  }
  return block_.addWindow(std::move(use));
}

ExprPtr ExpressionBinder::bindShift(const ast::Call& call, std::vector<ExprPtr> arguments,
                                    WindowUse use) {
  const int64_t distance =
      arguments.size() > 1 ? wholeNumber(arguments[1], 0, "The offset of " + call.name) : 1;
  const int64_t direction = call.name == "lag" ? -1 : 1;
  WindowCall& pick = use.definition.calls.front();
  pick = {
      .function = "nth_value", .number = distance * direction, .ignoresNulls = call.ignoresNulls};
  (direction < 0 ? pick.end : pick.start) = {.kind = FrameBound::Kind::Rows, .offset = direction};
  const auto fetch = [&](const ExprPtr& value) {
    WindowUse own = use;
    own.type = value->type;
    own.definition.calls.front().arguments = {own.addOperand(value)};
    return distance == 0 ? value : block_.addWindow(std::move(own));
  };
  ExprPtr value = fetch(arguments[0]);
  if (arguments.size() < 3) {
    return value;
  }
  // The default stands in for a missing row, not for a NULL in a row that is there.
  const ExprPtr found = call.ignoresNulls ? value : fetch(makeLiteral(Value::boolean(true)));
  return makeCase({makeCall(op::kIsNull, {found}), arguments[2]}, value);
}

FrameBound ExpressionBinder::bindBound(const ast::FrameBound& bound, bool countsRows,
                                       WindowUse& use) {
  using enum FrameBound::Kind;
  const std::vector<SortKey>& order = use.definition.orderBy;
  if (bound.kind == ast::BoundKind::CurrentRow) {
    return {.kind = countsRows ? Rows : order.empty() ? Unbounded : Peers};
  }
  if (!bound.distance) {
    return {.kind = Unbounded};
  }
  const int64_t direction = bound.kind == ast::BoundKind::Preceding ? -1 : 1;
  if (countsRows) {
    return {.kind = Rows,
            .offset =
                direction * wholeNumber(bind(*bound.distance), 0, "The distance in a ROWS frame")};
  }
  const auto* interval = std::get_if<ast::Interval>(&bound.distance->node);
  ExprPtr key = order.size() == 1 ? use.operands[order.front().column] : nullptr;
  if (!key || !(interval == nullptr ? key->type.isNumeric() : key->type.isTemporal())) {
    throwUser(
        ErrorCode::WrongArguments,
        "A RANGE frame with a distance needs one ORDER BY key: a number, or for an INTERVAL, a "
        "date");
  }
  const ExprPtr distance = bind(interval == nullptr ? *bound.distance : *interval->amount);
  requireDistance(distance);
  const bool subtracts = (direction < 0) != order.front().descending;
  if (key->type.is(TypeKind::BigInt) && distance->type.isInteger()) {
    key = makeCast(key, TypeKind::LargeInt);
  }
  const ExprPtr limit = interval == nullptr
                            ? makeCall(subtracts ? op::kSubtract : op::kAdd, {key, distance})
                            : bindDateShift(key, *bound.distance, subtracts);
  return {.kind = Value,
          .offset = direction,
          .columns = {use.addOperand(makeCast(key, limit->type)), use.addOperand(limit)}};
}

}  // namespace tarn::planner
