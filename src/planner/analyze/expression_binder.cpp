#include "planner/analyze/expression_binder.h"

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "planner/analyze/literals.h"
#include "planner/analyze/types.h"
#include "planner/load/loaded_row.h"
#include "sql/printer.h"

namespace tarn::planner {
namespace {

/// BETWEEN and its like repeat an operand, so nesting them doubles the tree at every level.
constexpr size_t kMaxRepeatedNodes = 100'000;

/// Takes a node of `budget` for each of the tree's, and stops when that is spent.
bool fitsIn(size_t& budget, const Expr& expr) {
  return budget-- > 0 && std::ranges::all_of(expr.children, [&](const ExprPtr& child) {
           return fitsIn(budget, *child);
         });
}

bool isInterval(const ast::ExprPtr& expr) {
  return std::holds_alternative<ast::Interval>(expr->node);
}

}  // namespace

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
  if (!column.denial.empty()) {
    throwUser(ErrorCode::ColumnDenied, "{}", column.denial);
  }
  ExprPtr expr = workspace.read(column.id);
  if (expr->type.is(TypeKind::Unsupported)) {
    throwUser(
        ErrorCode::NotSupported,
        "Column '{0}' has a type that Tarn cannot read: {1}. SELECT * EXCEPT ({0}) leaves it out",
        column.name, expr->type.unsupportedDescription());
  }
  return expr;
}

ExprPtr ExpressionBinder::bindRepeated(const ast::Expr& expr) {
  const ExprPtr bound = bind(expr);
  if (size_t budget = kMaxRepeatedNodes; !fitsIn(budget, *bound)) {
    throwError(ErrorKind::Resource, ErrorCode::Syntax,
               "The expression is too complex: an operand of BETWEEN, IN, CASE or NULLIF expands "
               "to more than {} operations",
               kMaxRepeatedNodes);
  }
  if (!bound->traits.deterministic) {
    requireNoParameters(bound, "a random operand of BETWEEN, IN, CASE or NULLIF");
  }
  return block_.computeOnce(bound);
}

ExprPtr ExpressionBinder::useSelected(const ExprPtr& expr) const {
  if (block_.hasAggregateAmong(block_.inputsOf(expr))) {
    requireAggregatesAllowed();
  }
  if (block_.readsWindow(expr)) {
    requireWindowsAllowed();
  }
  return expr;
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

/// Null if the name means nothing here.
ExprPtr ExpressionBinder::findColumn(const ast::Name& name) const {
  const Workspace& workspace = environment_.workspace;
  if (name.size() == 1) {
    for (const NamedColumn& parameter : std::views::reverse(parameters_)) {
      if (equalsIgnoreCase(parameter.name, name.front())) {
        return workspace.read(parameter.id);
      }
    }
  }
  if (name.size() == 1 && !clause_.aliases.empty()) {
    const std::vector<const NamedColumn*> matches = scope_.matches(name);
    const bool columnWins =
        matches.size() == 1 &&
        (inAggregate_ ||
         (clause_.prefersColumn ? clause_.prefersColumn(matches.front()->id) : inWindow_));
    if (const ExprPtr aliased = columnWins ? nullptr : findAlias(name.front())) {
      return useSelected(aliased);
    }
  }
  const NamedColumn* column = scope_.find(name, clause_.name);
  return column == nullptr ? nullptr : readColumn(*column, workspace);
}

/// The longest start of the name that is a column wins, and the rest are fields of structs.
ExprPtr ExpressionBinder::bind(const ast::ColumnRef& column) {
  for (ast::Name start = column.name; !start.empty(); start.pop_back()) {
    ExprPtr expr = findColumn(start);
    const auto fields = std::span(column.name).subspan(start.size());
    if (expr && (fields.empty() || expr->type.is(TypeKind::Struct))) {
      for (const std::string& field : fields) {
        expr = makeCall("struct_element", {expr, makeLiteral(Value::string(field))});
      }
      return expr;
    }
  }
  scope_.throwUnknown(column.name, clause_.name,
                      std::ranges::to<std::vector>(clause_.aliases |
                                                   std::views::transform(&SelectedColumn::label)));
}

ExprPtr ExpressionBinder::bind(const ast::Literal& literal) {
  return bindLiteral(literal);
}

ExprPtr ExpressionBinder::bind(const ast::SystemVariable& variable) const {
  return makeLiteral(environment_.context.session.systemVariable(variable.name, variable.global));
}

ExprPtr ExpressionBinder::bind(const ast::UserVariable& variable) const {
  if (const auto fields = scope_.matches({std::string(kLoadedRow), "@" + variable.name});
      !fields.empty()) {
    return readColumn(*fields.front(), environment_.workspace);
  }
  return makeLiteral(environment_.context.session.userVariable(variable.name));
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
    return bindDateShift(bind(*binary.left), *binary.right, !adds);
  }
  if (adds && isInterval(binary.left)) {
    return bindDateShift(bind(*binary.right), *binary.left, false);
  }
  return makeCall(functionOf(binary.op), {bind(*binary.left), bind(*binary.right)});
}

/// `amount` is an interval, or a number of days.
ExprPtr ExpressionBinder::bindDateShift(const ExprPtr& date, const ast::Expr& amount,
                                        bool subtracts) {
  const auto* interval = std::get_if<ast::Interval>(&amount.node);
  const ast::TimeUnit unit = interval == nullptr ? ast::TimeUnit::Day : interval->unit;
  return makeCall(fmt::format("{}s_{}", unitName(unit), subtracts ? "sub" : "add"),
                  {date, bind(interval == nullptr ? amount : *interval->amount)});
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
  const ExprPtr operand = bindRepeated(*between.operand);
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
  const ExprPtr operand = bindRepeated(*in.operand);
  return negatedIf(in.negated, makeIn(operand, bindAll(in.items)));
}

ExprPtr ExpressionBinder::bind(const ast::Case& expr) {
  const ExprPtr operand = expr.operand ? bindRepeated(*expr.operand) : nullptr;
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

}  // namespace tarn::planner
