#include "expr/constant_folding.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "expr/evaluator.h"

namespace tarn {
namespace {

/// A literal boxes each element, so a larger array stays a call, as in array_range(10000000).
constexpr size_t kLargestFoldedBytes = size_t{1} << 20;

ColumnPtr evaluateOneRow(const ExprPtr& expr) {
  return Evaluator({&expr, 1}).evaluate({.rows = 1}).columns[0];
}

bool isLiteral(const ExprPtr& expr) {
  return expr->is(ExprKind::Literal);
}

bool isTruth(const ExprPtr& expr, bool truth) {
  return isLiteral(expr) && expr->value == Value::boolean(truth);
}

ExprPtr foldConnective(const Expr& expr, std::vector<ExprPtr> operands) {
  const bool decisive = expr.is(ExprKind::Or);
  if (std::ranges::any_of(operands,
                          [&](const ExprPtr& operand) { return isTruth(operand, decisive); })) {
    return makeLiteral(Value::boolean(decisive));
  }
  std::erase_if(operands, [&](const ExprPtr& operand) { return isTruth(operand, !decisive); });
  return withChildren(expr, std::move(operands));
}

ExprPtr foldCase(const Expr& expr, const std::vector<ExprPtr>& children) {
  std::vector<ExprPtr> kept;
  size_t next = 0;
  for (; next + 1 < children.size() && !isTruth(children[next], true); next += 2) {
    if (!isLiteral(children[next])) {
      kept.insert(kept.end(), {children[next], children[next + 1]});
    }
  }
  kept.push_back(children[std::min(next + 1, children.size() - 1)]);
  return kept.size() == 1 ? kept.front() : withChildren(expr, std::move(kept));
}

ExprPtr foldCoalesce(const Expr& expr, std::vector<ExprPtr> operands) {
  std::erase_if(operands, [](const ExprPtr& operand) {
    return isLiteral(operand) && operand->value.isNull();
  });
  if (const auto sure = std::ranges::find_if(operands, isLiteral); sure != operands.end()) {
    operands.erase(sure + 1, operands.end());
  }
  return operands.empty() ? makeLiteral(Value::null(expr.type)) : makeCoalesce(std::move(operands));
}

ExprPtr foldOperation(ExprPtr expr) {
  if (!expr->traits.deterministic || !std::ranges::all_of(expr->children, isLiteral)) {
    return expr;
  }
  try {
    const ColumnPtr result = evaluateOneRow(expr);
    const bool isLarge = expr->type.isNested() && result->retainedBytes() > kLargestFoldedBytes;
    return isLarge ? expr : makeLiteral(result->valueAt(0));
  } catch (const Error& error) {
    // No row may ever reach it.
    if (error.kind() == ErrorKind::Internal) {
      throw;
    }
    return expr;
  }
}

}  // namespace

Value evaluateConstant(const ExprPtr& expr) {
  return isLiteral(expr) ? expr->value : evaluateOneRow(expr)->valueAt(0);
}

ExprPtr foldConstants(const ExprPtr& expr) {
  auto children =
      std::ranges::to<std::vector>(expr->children | std::views::transform(foldConstants));
  switch (expr->kind) {
    case ExprKind::Column:
    case ExprKind::Literal:
      return expr;
    case ExprKind::And:
    case ExprKind::Or:
      return foldConnective(*expr, std::move(children));
    case ExprKind::Case:
      return foldCase(*expr, children);
    case ExprKind::Coalesce:
      return foldCoalesce(*expr, std::move(children));
    default:
      break;
  }
  if (children == expr->children) {
    return foldOperation(expr);
  }
  return foldOperation(withChildren(*expr, std::move(children)));
}

}  // namespace tarn
