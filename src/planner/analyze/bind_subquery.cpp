// Subqueries in expressions. Each becomes a column that a mark join or a single join will give.
#include <algorithm>

#include "base/error.h"
#include "planner/aggregate_calls.h"
#include "planner/analyze/expression_binder.h"

namespace tarn::planner {
namespace {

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

/// The comparison that is FALSE just where the given one is TRUE.
std::string_view oppositeOf(std::string_view comparison) {
  static constexpr auto kOpposites = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{op::kEqual, op::kNotEqual},
       {op::kLess, op::kGreaterOrEqual},
       {op::kGreater, op::kLessOrEqual}});
  for (const auto& [first, second] : kOpposites) {
    if (comparison == first || comparison == second) {
      return comparison == first ? second : first;
    }
  }
  throwUser(ErrorCode::NotSupported, "Tarn does not support {} with ALL", comparison);
}

/// An inequality holds for some value only if it does for the least or the greatest. So those two
/// are enough, beside one NULL if there is any, and no row need be compared with all the others.
void keepExtremes(LogicalPlan& values, ExprPtr& test, Workspace& workspace) {
  const ExprPtr value = test->children[1];
  Projection projection(values, workspace);
  logical::Aggregate extremes{.keys = {projection.add(makeCall(op::kIsNull, {value}))}};
  std::vector<ExprPtr> tests;
  for (const std::string_view function : {"min", "max"}) {
    extremes.calls.push_back(makeAggregateCall(function, {value}, false, workspace));
    tests.push_back(
        withChildren(*test, {test->children[0], workspace.read(extremes.calls.back().column)}));
  }
  values = makeNode(std::move(extremes), {std::move(projection).finish()});
  test = makeOr(std::move(tests));
}

}  // namespace

NamedRows ExpressionBinder::analyzeSubquery(const ast::Query& query) {
  Environment inner = environment_;
  inner.outer = &scope_;
  inner.outerBinder = this;
  return analyzeQuery(query, inner);
}

NamedRows ExpressionBinder::analyzeOneColumn(const ast::Query& query) {
  NamedRows rows = analyzeSubquery(query);
  if (rows.columns.size() != 1) {
    throwUser(ErrorCode::OperandColumns,
              "Operand should contain 1 column, but the subquery gives {}", rows.columns.size());
  }
  return rows;
}

ExprPtr ExpressionBinder::bindAny(const ast::Expr& operand, std::string_view comparison,
                                  const ast::Query& query) {
  Workspace& workspace = environment_.workspace;
  const ExprPtr tested = bindRepeated(operand);
  requireNoParameters(tested, "a comparison with a subquery's rows");
  auto [values, columns] = analyzeOneColumn(query);
  const ColumnId value = columns.front().id;
  ExprPtr test = makeCall(comparison, {tested, workspace.read(value)});
  const bool isInequality = comparison != op::kEqual && comparison != op::kNullSafeEqual;
  if (isInequality && values->free.empty() && test->isCall(comparison) &&
      ColumnSet::of(test->children[1]) == ColumnSet{value}) {
    keepExtremes(values, test, workspace);
  }
  const ColumnId mark = workspace.addColumn("any", TypeKind::Boolean);
  return block_.addSubquery({.kind = JoinKind::Mark, .mark = mark, .markTest = test}, values, mark);
}

ExprPtr ExpressionBinder::bind(const ast::InSubquery& in) {
  return negatedIf(in.negated, bindAny(*in.operand, op::kEqual, *in.query));
}

ExprPtr ExpressionBinder::bind(const ast::Quantified& test) {
  const std::string_view comparison = functionOf(test.op);
  return negatedIf(test.all, bindAny(*test.operand, test.all ? oppositeOf(comparison) : comparison,
                                     *test.query));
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
