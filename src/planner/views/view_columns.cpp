#include "planner/views/view_columns.h"

#include "expr/traversal.h"
#include "planner/predicates.h"

namespace tarn::planner {

ViewColumns::ViewColumns(const JoinBlock& query, const JoinBlock& view, const LeafPairing& pairing)
    : query_(query), view_(view), pairing_(pairing), viewTests_(view.conjuncts()) {
  for (const LogicalPlan& leaf : pairing.others) {
    readable_ |= leaf->output;
  }
}

void ViewColumns::add(const ExprPtr& value, const ExprPtr& column) {
  // A table holds a TIME as text.
  if (value->type != column->type) {
    return;
  }
  const ExprPtr held = ofView(value);
  values_.emplace(held, column);
  readable_.insert(column->column);
  if (std::optional<TimeFloor> floor = asTimeFloor(held)) {
    floors_.emplace_back(*std::move(floor), column);
  }
}

void ViewColumns::addKey(const ExprPtr& value, const ExprPtr& column) {
  // 0 and -0 fall into one group, and an expression can tell them apart.
  if (!readsFloats(value)) {
    add(value, column);
  } else if (value->is(ExprKind::Column) && value->type == column->type) {
    keys_.emplace(ofView(value), column);
  }
}

ExprPtr ViewColumns::ofQuery(const ExprPtr& expr) const {
  return viewTests_.canonical(renamed(query_.inlined(expr), pairing_.columns));
}

ExprPtr ViewColumns::ofView(const ExprPtr& expr) const {
  return viewTests_.canonical(view_.inlined(expr));
}

ExprPtr ViewColumns::compute(const ExprPtr& expr) const {
  ExprPtr computed = substitute(ofQuery(expr), [&](const ExprPtr& part) -> ExprPtr {
    if (part->is(ExprKind::Literal)) {
      return part;
    }
    if (const auto found = values_.find(part); found != values_.end()) {
      return found->second;
    }
    for (const auto& [floor, column] : floors_) {
      if (ExprPtr derived = fromTimeFloor(part, floor, column)) {
        return derived;
      }
    }
    return nullptr;
  });
  return readable_.containsAll(ColumnSet::of(computed)) ? computed : nullptr;
}

ExprPtr ViewColumns::computeKey(const ExprPtr& expr) const {
  const auto found = keys_.find(ofQuery(expr));
  return found != keys_.end() ? found->second : compute(expr);
}

ExprPtr ViewColumns::firstExcessTest() const {
  return Implication(renamed(query_.conjuncts(), pairing_.columns))
      .firstNotImplied(view_.conjuncts());
}

std::vector<ExprPtr> ViewColumns::remainingTests() const {
  std::vector<ExprPtr> tests = query_.conjuncts();
  std::erase_if(tests, [&](const ExprPtr& test) { return viewTests_.implies(ofQuery(test)); });
  return tests;
}

}  // namespace tarn::planner
