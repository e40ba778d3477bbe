#include "planner/rewrite/disjunctions.h"

#include <algorithm>

#include "expr/traversal.h"
#include "planner/building.h"
#include "planner/predicates.h"

namespace tarn::planner {
namespace {

bool hasExpr(const std::vector<ExprPtr>& list, const ExprPtr& wanted) {
  return std::ranges::any_of(list, [&](const ExprPtr& item) { return sameExpr(*item, *wanted); });
}

void factor(const ExprPtr& disjunction, std::vector<ExprPtr>& out) {
  std::vector<ExprPtr> common = conjunctsOf(disjunction->children.front());
  for (const ExprPtr& operand : disjunction->children) {
    const std::vector<ExprPtr> own = conjunctsOf(operand);
    std::erase_if(common,
                  [&](const ExprPtr& expr) { return !isMovable(expr) || !hasExpr(own, expr); });
  }
  if (common.empty()) {
    out.push_back(disjunction);
    return;
  }
  out.append_range(common);
  std::vector<ExprPtr> rests;
  for (const ExprPtr& operand : disjunction->children) {
    std::vector<ExprPtr> rest = conjunctsOf(operand);
    std::erase_if(rest, [&](const ExprPtr& expr) { return hasExpr(common, expr); });
    if (rest.empty()) {
      return;
    }
    rests.push_back(makeAnd(std::move(rest)));
  }
  out.push_back(makeOr(std::move(rests)));
}

bool isEqualityWithLiteral(const ExprPtr& expr) {
  return expr->isCall(op::kEqual) && isMovable(expr) && expr->children[1]->is(ExprKind::Literal) &&
         !expr->children[1]->type.isNested();
}

/// Each list takes the place of its first equality, so what can fail sees no more rows than before.
ExprPtr gatherOperands(const Expr& disjunction) {
  ExprMap<std::vector<ExprPtr>> lists;
  for (const ExprPtr& operand : disjunction.children) {
    if (isEqualityWithLiteral(operand)) {
      lists[operand->children[0]].push_back(operand->children[1]);
    }
  }
  std::vector<ExprPtr> operands;
  for (const ExprPtr& operand : disjunction.children) {
    if (!isEqualityWithLiteral(operand)) {
      operands.push_back(gatherEqualities(operand));
    } else if (auto list = lists.extract(operand->children[0])) {
      operands.push_back(makeIn(list.key(), std::move(list.mapped())));
    }
  }
  return makeOr(std::move(operands));
}

}  // namespace

ExprPtr gatherEqualities(const ExprPtr& expr) {
  return substitute(expr, [](const ExprPtr& part) {
    return part->is(ExprKind::Or) ? gatherOperands(*part) : nullptr;
  });
}

std::vector<ExprPtr> factorDisjunctions(const std::vector<ExprPtr>& conjuncts) {
  std::vector<ExprPtr> factored;
  for (const ExprPtr& conjunct : conjuncts) {
    if (conjunct->is(ExprKind::Or)) {
      factor(conjunct, factored);
    } else {
      factored.append_range(conjunctsOf(conjunct));
    }
  }
  return factored;
}

ExprPtr impliedOn(const ExprPtr& predicate, const ColumnSet& columns) {
  const bool isOr = predicate->is(ExprKind::Or);
  if (!isOr && !predicate->is(ExprKind::And)) {
    const ColumnSet read = ColumnSet::of(predicate);
    return isMovable(predicate) && !read.empty() && columns.containsAll(read) ? predicate : nullptr;
  }
  std::vector<ExprPtr> operands;
  for (const ExprPtr& child : predicate->children) {
    if (ExprPtr implied = impliedOn(child, columns)) {
      operands.push_back(std::move(implied));
    } else if (isOr) {
      return nullptr;
    }
  }
  if (operands.empty()) {
    return nullptr;
  }
  return isOr ? makeOr(std::move(operands)) : makeAnd(std::move(operands));
}

}  // namespace tarn::planner
