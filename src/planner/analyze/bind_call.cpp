// Calls: of scalar functions, of those that take a lambda, and of aggregates.
#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "expr/lambda.h"
#include "function/reference.h"
#include "planner/aggregate_calls.h"
#include "planner/analyze/expression_binder.h"
#include "sql/printer.h"

namespace tarn::planner {
namespace {

/// Each key of grouping_id() takes a bit of a BIGINT.
constexpr size_t kMaxGroupingKeys = 63;

bool isAnyOf(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::contains(names, name);
}

/// Doris counts the distinct members of sets and sketches, not the distinct sets.
std::string_view aggregateName(const ast::Call& call, const std::vector<ExprPtr>& arguments) {
  if (call.name != "count" || arguments.empty()) {
    return call.name;
  }
  if (!call.distinct && arguments.size() > 1) {
    throwUser(ErrorCode::WrongArguments, "'count' takes several arguments only with DISTINCT");
  }
  const Type& type = arguments.front()->type;
  if (!call.distinct || arguments.size() > 1 || !type.isOpaque()) {
    return call.name;
  }
  return type.is(TypeKind::Bitmap) ? "bitmap_union_count" : "hll_union_agg";
}

}  // namespace

ExprPtr ExpressionBinder::bind(const ast::Call& call) {
  if (call.over) {
    return bindWindowCall(call);
  }
  if (isWindowFunction(call.name) || call.ignoresNulls) {
    throwUser(ErrorCode::WrongArguments, "'{}'{} needs an OVER clause", call.name,
              call.ignoresNulls ? " with IGNORE NULLS" : "");
  }
  if (isAggregateFunction(call.name)) {
    return bindAggregate(call);
  }
  if (call.distinct || !call.orderBy.empty()) {
    throwUser(ErrorCode::WrongArguments, "'{}' is not an aggregate function, so it takes no {}",
              call.name, call.distinct ? "DISTINCT" : "ORDER BY");
  }
  if (isAnyOf(call.name, {"grouping", "grouping_id"})) {
    return bindGroupingCall(call);
  }
  if (isGenerator(call.name)) {
    throwUser(ErrorCode::WrongArguments, "'{}' gives rows, so it belongs in a LATERAL VIEW",
              call.name);
  }
  const auto* lambda =
      call.arguments.empty() ? nullptr : std::get_if<ast::Lambda>(&call.arguments.front()->node);
  return lambda == nullptr ? bindScalarCall(call) : bindLambdaCall(call, *lambda);
}

ExprPtr ExpressionBinder::bindScalarCall(const ast::Call& call) {
  const SessionValues& session = environment_.context.session;
  const std::vector<ast::ExprPtr>& written = call.arguments;
  if (std::optional<Value> value = written.empty() ? session.function(call.name) : std::nullopt) {
    return makeLiteral(*std::move(value));
  }
  if (isAnyOf(call.name, {"date_add", "adddate", "date_sub", "subdate"})) {
    if (written.size() != 2) {
      throwUser(ErrorCode::WrongArguments, "'{}' takes a date and an interval", call.name);
    }
    return bindDateShift(bind(*written[0]), *written[1], call.name.contains("sub"));
  }
  if (isAnyOf(call.name, {"date_floor", "date_ceil"})) {
    const auto* period =
        written.size() == 2 ? std::get_if<ast::Interval>(&written[1]->node) : nullptr;
    if (period == nullptr) {
      throwUser(ErrorCode::WrongArguments, "'{}' takes a date and an interval", call.name);
    }
    return makeCall(
        fmt::format("{}{}", unitName(period->unit), call.name.substr(call.name.find('_'))),
        {bind(*written[0]), bind(*period->amount)});
  }
  if (call.name == "nullif" && written.size() == 2) {
    return makeCall(call.name, {bindRepeated(*written[0]), bind(*written[1])});
  }
  std::vector<ExprPtr> arguments;
  for (const std::string_view name : sessionArgumentsOf(call.name)) {
    arguments.push_back(makeLiteral(*session.function(name)));
  }
  arguments.append_range(bindAll(written));
  return makeCall(call.name, std::move(arguments));
}

ExprPtr ExpressionBinder::bind(const ast::Lambda& /*lambda*/) {
  throwUser(ErrorCode::WrongArguments,
            "A lambda can only be the first argument of a function such as array_map");
}

ExprPtr ExpressionBinder::bindLambdaCall(const ast::Call& call, const ast::Lambda& lambda) {
  if (!takesLambda(call.name)) {
    throwUser(ErrorCode::WrongArguments, "'{}' takes no lambda", call.name);
  }
  std::vector<ExprPtr> arrays = bindAll(std::span(call.arguments).subspan(1));
  if (arrays.size() != lambda.parameters.size()) {
    throwUser(ErrorCode::WrongArguments, "The lambda of '{}' has {} parameters, for {} arrays",
              call.name, lambda.parameters.size(), arrays.size());
  }
  std::vector<ColumnId> ids;
  for (const std::string& name : lambda.parameters) {
    const auto isRepeat = [&](const NamedColumn& other) {
      return equalsIgnoreCase(other.name, name);
    };
    if (std::ranges::any_of(std::span(parameters_).last(ids.size()), isRepeat)) {
      throwUser(ErrorCode::DuplicateColumn, "A lambda has two parameters named '{}'", name);
    }
    ids.push_back(environment_.workspace.addColumn(name, lambdaParameterType(*arrays[ids.size()])));
    parameters_.push_back({.name = name, .id = ids.back()});
  }
  const ExprPtr body = bind(*lambda.body);
  parameters_.resize(parameters_.size() - ids.size());
  return makeLambdaCall(call.name, ids, body, std::move(arrays));
}

void ExpressionBinder::requireNoParameters(const ExprPtr& expr, std::string_view what) const {
  for (const NamedColumn& parameter : parameters_) {
    if (block_.inputsOf(expr).contains(parameter.id)) {
      throwUser(ErrorCode::NotSupported, "Tarn does not support the lambda parameter '{}' in {}",
                parameter.name, what);
    }
  }
}

void ExpressionBinder::requireAggregatesAllowed() const {
  if (inAggregate_ || !clause_.allowsAggregates) {
    throwUser(ErrorCode::MisplacedAggregate, "Invalid use of an aggregate function in {}",
              inAggregate_ ? "another aggregate function" : fmt::format("'{}'", clause_.name));
  }
}

std::vector<OrderKey> ExpressionBinder::bindOrder(std::span<const ast::OrderItem> items) {
  std::vector<OrderKey> keys;
  for (const ast::OrderItem& item : items) {
    keys.emplace_back(bind(*item.expr), item.descending, item.nullsFirst);
    requireComparable(keys.back().expr, "ORDER BY", environment_.workspace);
  }
  return keys;
}

ExprPtr ExpressionBinder::bindAggregate(const ast::Call& call) {
  Workspace& workspace = environment_.workspace;
  const bool wasInAggregate = std::exchange(inAggregate_, true);
  std::vector<ExprPtr> operands = bindAll(call.arguments);
  std::vector<OrderKey> order = bindOrder(call.orderBy);
  inAggregate_ = wasInAggregate;

  const std::string_view name = aggregateName(call, operands);
  logical::AggregateCall bound =
      makeAggregateCall(name, operands, call.distinct && name == call.name, workspace);
  requireConstantSettings(bound);
  for (size_t i = 0; bound.distinct && i < operands.size(); ++i) {
    requireComparable(operands[i], "DISTINCT", workspace);
  }
  if (bound.distinct && !order.empty() && !signatureOf(bound).skipsNulls) {
    throwUser(ErrorCode::NotSupported, "Tarn does not support both DISTINCT and ORDER BY in {}()",
              name);
  }
  operands.append_range(order | std::views::transform(&OrderKey::expr));
  ColumnSet inputs;
  for (const ExprPtr& operand : operands) {
    requireNoParameters(operand, "an aggregate function");
    inputs |= block_.inputsOf(operand);
  }
  if (!inputs.empty() && !inputs.intersects(block_.plan()->output) &&
      std::ranges::any_of(operands, [&](const ExprPtr& operand) {
        return block_.inputsOf(operand) != ColumnSet::of(operand);
      })) {
    throwUser(ErrorCode::NotSupported,
              "Tarn does not support a subquery within an enclosing query's {}()", name);
  }
  return placeAggregate({std::move(bound), std::move(order)}, inputs);
}

ExprPtr ExpressionBinder::placeAggregate(OrderedCall aggregate, const ColumnSet& inputs) {
  if (environment_.outerBinder != nullptr && !inputs.empty() &&
      !inputs.intersects(block_.plan()->output) && !block_.hasAggregateAmong(inputs)) {
    return environment_.outerBinder->placeAggregate(std::move(aggregate), inputs);
  }
  requireAggregatesAllowed();
  if (block_.hasAggregateAmong(inputs)) {
    throwUser(ErrorCode::MisplacedAggregate,
              "Invalid use of an aggregate function in another aggregate function");
  }
  return block_.addAggregate(std::move(aggregate));
}

ExprPtr ExpressionBinder::bindGroupingCall(const ast::Call& call) {
  requireAggregatesAllowed();
  if (call.arguments.empty() || call.arguments.size() > kMaxGroupingKeys) {
    throwUser(ErrorCode::WrongArguments, "'{}' takes from 1 to {} keys of GROUP BY", call.name,
              kMaxGroupingKeys);
  }
  inAggregate_ = true;
  std::vector<ExprPtr> keys = bindAll(call.arguments);
  inAggregate_ = false;
  return block_.addGroupingCall(std::move(keys));
}

}  // namespace tarn::planner
