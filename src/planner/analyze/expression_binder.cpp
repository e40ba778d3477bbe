#include "planner/analyze/expression_binder.h"

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "function/aggregate_signature.h"
#include "planner/aggregate_calls.h"
#include "planner/analyze/literals.h"
#include "sql/printer.h"

namespace tarn::planner {
namespace {

std::string_view functionOf(ast::BinaryOp binary) {
  using enum ast::BinaryOp;
  static constexpr auto kFunctions = std::to_array<std::pair<ast::BinaryOp, std::string_view>>({
      {Add, op::kAdd},
      {Subtract, op::kSubtract},
      {Multiply, op::kMultiply},
      {Divide, op::kDivide},
      {IntegerDivide, op::kIntegerDivide},
      {Modulo, op::kModulo},
      {BitAnd, op::kBitAnd},
      {BitOr, op::kBitOr},
      {BitXor, op::kBitXor},
      {Equal, op::kEqual},
      {NotEqual, op::kNotEqual},
      {Less, op::kLess},
      {LessOrEqual, op::kLessOrEqual},
      {Greater, op::kGreater},
      {GreaterOrEqual, op::kGreaterOrEqual},
      {NullSafeEqual, op::kNullSafeEqual},
      {Xor, op::kXor},
  });
  const auto* found =
      std::ranges::find_if(kFunctions, [&](const auto& entry) { return entry.first == binary; });
  check(found != kFunctions.end(), "an operator has no function");
  return found->second;
}

ExprPtr negatedIf(bool negated, ExprPtr expr) {
  return negated ? makeCall(op::kNot, {std::move(expr)}) : expr;
}

bool isInterval(const ast::ExprPtr& expr) {
  return std::holds_alternative<ast::Interval>(expr->node);
}

/// Drops from the top of a subquery what cannot change whether it has a row.
LogicalPlan reducedToExistence(const LogicalPlan& plan) {
  const auto* limit = plan->as<logical::Limit>();
  const auto* aggregate = plan->as<logical::Aggregate>();
  const bool keepsExistence = (limit != nullptr && limit->offset == 0) ||
                              (aggregate != nullptr && !aggregate->keys.empty()) ||
                              plan->as<logical::Project>() != nullptr ||
                              plan->as<logical::Sort>() != nullptr;
  return keepsExistence ? reducedToExistence(plan->input()) : plan;
}

}  // namespace

ExprPtr ExpressionBinder::bind(const ast::Expr& expr) {
  return std::visit([&](const auto& node) { return bind(node); }, expr.node);
}

ExprPtr ExpressionBinder::bindCondition(const ast::Expr& expr) {
  return makeCast(bind(expr), TypeKind::Boolean);
}

std::vector<ExprPtr> ExpressionBinder::bindAll(std::span<const ast::ExprPtr> expressions) {
  std::vector<ExprPtr> bound;
  bound.reserve(expressions.size());
  for (const ast::ExprPtr& expr : expressions) {
    bound.push_back(bind(*expr));
  }
  return bound;
}

ExprPtr readColumn(const NamedColumn& column, const Workspace& workspace) {
  ExprPtr expr = workspace.read(column.id);
  if (expr->type.is(TypeKind::Unsupported)) {
    throwUser(
        ErrorCode::NotSupported,
        "Column '{0}' has a type that Tarn cannot read: {1}. SELECT * EXCEPT ({0}) leaves it out",
        column.name, expr->type.unsupportedDescription());
  }
  return expr;
}

ExprPtr ExpressionBinder::useSelected(const ExprPtr& expr) const {
  if ((inAggregate_ || !clause_.allowsAggregates) && block_.readsAggregate(expr)) {
    throwMisplacedAggregate();
  }
  return expr;
}

void ExpressionBinder::throwMisplacedAggregate() const {
  throwUser(ErrorCode::MisplacedAggregate, "Invalid use of an aggregate function in {}",
            inAggregate_ ? "another aggregate function" : fmt::format("'{}'", clause_.name));
}

ExprPtr ExpressionBinder::findAlias(const std::string& name) const {
  ExprPtr found;
  for (const auto& [label, expr] : clause_.aliases) {
    if (equalsIgnoreCase(label, name)) {
      if (found && !sameExpr(*found, *expr)) {
        throwUser(ErrorCode::AmbiguousColumn, "Column '{}' in {} is ambiguous", name, clause_.name);
      }
      found = expr;
    }
  }
  return found;
}

ExprPtr ExpressionBinder::bind(const ast::ColumnRef& column) {
  std::vector<std::string> labels;
  if (column.name.size() == 1 && !clause_.aliases.empty()) {
    const std::vector<const NamedColumn*> matches = scope_.matches(column.name);
    if (matches.size() == 1 &&
        (inAggregate_ || (clause_.prefersColumn && clause_.prefersColumn(matches.front()->id)))) {
      return readColumn(*matches.front(), environment_.workspace);
    }
    if (const ExprPtr aliased = findAlias(column.name.front())) {
      return useSelected(aliased);
    }
    labels.append_range(clause_.aliases | std::views::transform(&SelectedColumn::label));
  }
  return readColumn(scope_.resolve(column.name, clause_.name, std::move(labels)),
                    environment_.workspace);
}

ExprPtr ExpressionBinder::bind(const ast::Literal& literal) {
  return bindLiteral(literal);
}

ExprPtr ExpressionBinder::bind(const ast::SystemVariable& variable) const {
  return makeLiteral(environment_.context.session.systemVariable(variable.name, variable.global));
}

ExprPtr ExpressionBinder::bind(const ast::Unary& unary) {
  ExprPtr operand = bind(*unary.operand);
  switch (unary.op) {
    case ast::UnaryOp::Not:
      return makeCall(op::kNot, {operand});
    case ast::UnaryOp::Negate:
      return makeCall(op::kNegate, {operand});
    case ast::UnaryOp::BitNot:
      return makeCall(op::kBitNot, {operand});
    case ast::UnaryOp::Plus:
      break;
  }
  return operand;
}

ExprPtr ExpressionBinder::bind(const ast::Binary& binary) {
  const bool adds = binary.op == ast::BinaryOp::Add;
  if ((adds || binary.op == ast::BinaryOp::Subtract) && isInterval(binary.right)) {
    return bindDateShift(*binary.left, *binary.right, !adds);
  }
  if (adds && isInterval(binary.left)) {
    return bindDateShift(*binary.right, *binary.left, false);
  }
  return makeCall(functionOf(binary.op), {bind(*binary.left), bind(*binary.right)});
}

/// `amount` is an interval, or a number of days.
ExprPtr ExpressionBinder::bindDateShift(const ast::Expr& date, const ast::Expr& amount,
                                        bool subtracts) {
  const auto* interval = std::get_if<ast::Interval>(&amount.node);
  const ast::TimeUnit unit = interval == nullptr ? ast::TimeUnit::Day : interval->unit;
  return makeCall(fmt::format("{}s_{}", unitName(unit), subtracts ? "sub" : "add"),
                  {bind(date), bind(interval == nullptr ? amount : *interval->amount)});
}

ExprPtr ExpressionBinder::bind(const ast::Interval& /*interval*/) {
  throwUser(ErrorCode::Syntax, "An INTERVAL can only be added to a date or subtracted from one");
}

ExprPtr ExpressionBinder::bind(const ast::Logical& logical) {
  std::vector<ExprPtr> operands = bindAll(logical.operands);
  return logical.op == ast::LogicalOp::And ? makeAnd(std::move(operands))
                                           : makeOr(std::move(operands));
}

ExprPtr ExpressionBinder::bind(const ast::Is& is) {
  if (is.test == ast::IsTest::Null) {
    return makeCall(is.negated ? op::kIsNotNull : op::kIsNull, {bind(*is.operand)});
  }
  const ExprPtr wanted = makeLiteral(Value::boolean(is.test == ast::IsTest::True));
  return negatedIf(is.negated, makeCall(op::kNullSafeEqual, {bindCondition(*is.operand), wanted}));
}

ExprPtr ExpressionBinder::bind(const ast::Between& between) {
  const ExprPtr operand = block_.computeOnce(bind(*between.operand));
  const ExprPtr low = bind(*between.low);
  const ExprPtr high = bind(*between.high);
  if (between.negated) {
    return makeOr({makeCall(op::kLess, {operand, low}), makeCall(op::kGreater, {operand, high})});
  }
  return makeAnd(
      {makeCall(op::kGreaterOrEqual, {operand, low}), makeCall(op::kLessOrEqual, {operand, high})});
}

ExprPtr ExpressionBinder::bind(const ast::Like& like) {
  std::vector<ExprPtr> arguments = {bind(*like.operand), bind(*like.pattern)};
  if (like.escape) {
    arguments.push_back(bind(*like.escape));
  }
  return negatedIf(like.negated, makeCall(op::kLike, std::move(arguments)));
}

ExprPtr ExpressionBinder::bind(const ast::InList& in) {
  const ExprPtr operand = block_.computeOnce(bind(*in.operand));
  return negatedIf(in.negated, makeIn(operand, bindAll(in.items)));
}

ExprPtr ExpressionBinder::bind(const ast::Case& expr) {
  const ExprPtr operand = expr.operand ? block_.computeOnce(bind(*expr.operand)) : nullptr;
  std::vector<ExprPtr> branches;
  for (const ast::When& when : expr.branches) {
    const ExprPtr condition = bind(*when.condition);
    branches.push_back(operand ? makeCall(op::kEqual, {operand, condition}) : condition);
    branches.push_back(bind(*when.result));
  }
  return makeCase(std::move(branches), expr.otherwise ? bind(*expr.otherwise) : nullptr);
}

ExprPtr ExpressionBinder::bind(const ast::Cast& cast) {
  return bindCast(bind(*cast.operand), cast.type);
}

ExprPtr ExpressionBinder::bind(const ast::Call& call) {
  if (isAggregateFunction(call.name)) {
    return bindAggregate(call);
  }
  if (call.distinct) {
    throwUser(ErrorCode::WrongArguments,
              "'{}' is not an aggregate function, so it takes no DISTINCT", call.name);
  }
  if (call.arguments.empty()) {
    if (std::optional<Value> value = environment_.context.session.function(call.name)) {
      return makeLiteral(*std::move(value));
    }
  }
  const bool subtracts = call.name == "date_sub" || call.name == "subdate";
  if (!subtracts && call.name != "date_add" && call.name != "adddate") {
    return makeCall(call.name, bindAll(call.arguments));
  }
  if (call.arguments.size() != 2) {
    throwUser(ErrorCode::WrongArguments, "'{}' takes a date and an interval", call.name);
  }
  return bindDateShift(*call.arguments[0], *call.arguments[1], subtracts);
}

ExprPtr ExpressionBinder::bindAggregate(const ast::Call& call) {
  if (inAggregate_) {
    throwMisplacedAggregate();
  }
  inAggregate_ = true;
  std::vector<ExprPtr> arguments = bindAll(call.arguments);
  inAggregate_ = false;

  ColumnSet inputs;
  for (const ExprPtr& argument : arguments) {
    inputs |= block_.inputsOf(argument);
    if (call.distinct) {
      requireComparable({environment_.workspace.text(argument), argument->type}, "DISTINCT");
    }
  }
  // By SQL's rules it would be an aggregate of the enclosing query.
  if (!inputs.empty() && !inputs.intersects(block_.plan()->output)) {
    throwUser(ErrorCode::NotSupported,
              "In a subquery, {}() of only an enclosing query's columns is not supported",
              call.name);
  }
  if (!clause_.allowsAggregates) {
    throwMisplacedAggregate();
  }
  if (call.name == "count" && !call.star && !call.distinct && arguments.size() > 1) {
    throwUser(ErrorCode::WrongArguments, "'count' takes several arguments only with DISTINCT");
  }
  return block_.addAggregate(
      makeAggregateCall(call.name, std::move(arguments), call.distinct, environment_.workspace));
}

NamedRows ExpressionBinder::analyzeSubquery(const ast::Query& query) const {
  Environment inner = environment_;
  inner.outer = &scope_;
  return analyzeQuery(query, inner);
}

NamedRows ExpressionBinder::analyzeOneColumn(const ast::Query& query) const {
  NamedRows rows = analyzeSubquery(query);
  if (rows.columns.size() != 1) {
    throwUser(ErrorCode::OperandColumns,
              "Operand should contain 1 column, but the subquery gives {}", rows.columns.size());
  }
  return rows;
}

ExprPtr ExpressionBinder::bind(const ast::InSubquery& in) {
  Workspace& workspace = environment_.workspace;
  const ExprPtr operand = block_.computeOnce(bind(*in.operand));
  const NamedRows rows = analyzeOneColumn(*in.query);
  const ColumnId mark = workspace.addColumn("in_subquery", TypeKind::Boolean);
  const logical::Join join{
      .kind = JoinKind::Mark,
      .mark = mark,
      .markTest = makeCall(op::kEqual, {operand, workspace.read(rows.columns.front().id)})};
  return negatedIf(in.negated, block_.addSubquery(join, rows.plan, mark));
}

ExprPtr ExpressionBinder::bind(const ast::Exists& exists) {
  LogicalPlan plan = reducedToExistence(analyzeSubquery(*exists.query).plan);
  if (plan->free.empty()) {
    plan = makeNode(logical::Limit{.count = 1}, {plan});
  }
  const ColumnId mark = environment_.workspace.addColumn("exists", TypeKind::Boolean);
  return block_.addSubquery({.kind = JoinKind::Mark, .mark = mark}, plan, mark);
}

ExprPtr ExpressionBinder::bind(const ast::ScalarSubquery& subquery) {
  const NamedRows rows = analyzeOneColumn(*subquery.query);
  return block_.addSubquery({.kind = JoinKind::Single}, rows.plan, rows.columns.front().id);
}

}  // namespace tarn::planner
