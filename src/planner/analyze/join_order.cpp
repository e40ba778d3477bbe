// The hints LEADING and ORDERED. The inner joins at the top of a FROM clause are taken apart, and
// made again in the hinted order. Any other join counts as one table, under each of its names.
#include <algorithm>

#include "base/error.h"
#include "planner/analyze/analyzer.h"
#include "planner/building.h"

namespace tarn::planner {
namespace {

class JoinOrderer {
 public:
  explicit JoinOrderer(const NamedRows& from) : columns_(from.columns) { collect(from.plan); }

  LogicalPlan apply(const ast::JoinOrder& order) && {
    LogicalPlan plan = order.parts.empty() ? nullptr : planOf(order);
    for (const LogicalPlan& rest : inputs_) {
      plan = joined(plan, rest);
    }
    return makeFilter(plan, conditions_);
  }

 private:
  /// A derived table may be a join itself, but all its columns go by one name.
  bool hasSeveralTables(const LogicalPlan& plan) const {
    const ast::Name* first = nullptr;
    return std::ranges::any_of(columns_, [&](const NamedColumn& column) {
      if (!plan->output.contains(column.id)) {
        return false;
      }
      first = first == nullptr ? &column.table : first;
      return *first != column.table;
    });
  }

  void collect(const LogicalPlan& plan) {
    const auto* join = plan->as<logical::Join>();
    if (join == nullptr || join->kind != JoinKind::Inner || !hasSeveralTables(plan)) {
      inputs_.push_back(plan);
      return;
    }
    collect(plan->left());
    collect(plan->right());
    conditions_.append_range(join->conditions);
  }

  /// Null if the table has been joined already.
  LogicalPlan take(const std::string& table) {
    const auto column = std::ranges::find_if(
        columns_, [&](const NamedColumn& candidate) { return candidate.isIn({&table, 1}); });
    if (column == columns_.end()) {
      throwUser(ErrorCode::UnknownTable, "Unknown table '{}' in the LEADING hint", table);
    }
    const auto input = std::ranges::find_if(inputs_, [&](const LogicalPlan& candidate) {
      return candidate && candidate->output.contains(column->id);
    });
    return input == inputs_.end() ? nullptr : std::exchange(*input, nullptr);
  }

  LogicalPlan planOf(const ast::JoinOrder& order) {
    LogicalPlan plan = order.parts.empty() ? take(order.table) : nullptr;
    for (const ast::JoinOrder& part : order.parts) {
      plan = joined(plan, planOf(part));
    }
    return plan;
  }

  /// Either may be null. Pushing predicates down gives each join its conditions.
  static LogicalPlan joined(const LogicalPlan& left, const LogicalPlan& right) {
    if (!left || !right) {
      return left ? left : right;
    }
    return makeNode(logical::Join{.buildSide = logical::BuildSide::Right}, {left, right});
  }

  std::span<const NamedColumn> columns_;
  std::vector<LogicalPlan> inputs_;
  std::vector<ExprPtr> conditions_;
};

}  // namespace

LogicalPlan applyJoinOrder(const ast::JoinOrder& order, const NamedRows& from) {
  return JoinOrderer(from).apply(order);
}

}  // namespace tarn::planner
