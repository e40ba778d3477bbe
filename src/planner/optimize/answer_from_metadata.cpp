// COUNT, MIN and MAX of a whole table, where the table knows them exactly.
#include "planner/building.h"
#include "planner/optimize/rules.h"
#include "planner/properties.h"

namespace tarn::planner {
namespace {

std::optional<Value> answer(const logical::AggregateCall& call, const logical::Scan& scan,
                            Workspace& workspace) {
  const std::optional<uint64_t> rows = workspace.table(scan.table).exactRows();
  if (!rows || call.distinct) {
    return std::nullopt;
  }
  const bool counts = call.function == "count";
  Value count = Value::bigInt(static_cast<int64_t>(*rows));
  if (counts && call.arguments.empty()) {
    return count;
  }
  if ((!counts && call.function != "min" && call.function != "max") || call.arguments.size() != 1 ||
      !call.arguments[0]->is(ExprKind::Column)) {
    return std::nullopt;
  }
  const ColumnId position = sourceOf(scan.columns, call.arguments[0]->column);
  const ColumnBounds& bounds = workspace.statistics(scan.table, position).bounds;
  if (counts) {
    return bounds.mayHaveNulls ? std::nullopt : std::optional(count);
  }
  if (!bounds.extremesOccur) {
    return std::nullopt;
  }
  return call.function == "min" ? bounds.min : bounds.max;
}

}  // namespace

LogicalPlan answerFromMetadata(const LogicalPlan& plan, Workspace& workspace) {
  return rewriteBottomUp(plan, [&](const LogicalPlan& node) {
    const auto* aggregate = node->as<logical::Aggregate>();
    const auto* scan = aggregate != nullptr ? node->input()->as<logical::Scan>() : nullptr;
    if (scan == nullptr || !aggregate->keys.empty()) {
      return node;
    }
    logical::Values values{.rows = {{}}};
    for (const logical::AggregateCall& call : aggregate->calls) {
      const std::optional<Value> value = answer(call, *scan, workspace);
      if (!value) {
        return node;
      }
      values.columns.push_back(call.column);
      values.rows[0].push_back(makeLiteral(*value));
    }
    return makeNode(std::move(values));
  });
}

}  // namespace tarn::planner
