// Logical plans as text: the shared subplans, then the query.
#include <fmt/ranges.h>

#include "expr/expression_text.h"
#include "planner/explain/node_text.h"
#include "planner/explain/plan_text.h"

namespace tarn::planner {
namespace {

class LogicalWriter {
 public:
  explicit LogicalWriter(const Workspace& workspace)
      : workspace_(workspace), names_([&workspace](ColumnId column) {
          return fmt::format("{}#{}", workspace.column(column).name, column);
        }) {}

  std::vector<std::string> write(const LogicalQuery& query) && {
    for (const uint32_t sharedId : workspace_.sharedBelow(query.root)) {
      lines_.push_back(fmt::format("Shared {}", sharedId));
      write(workspace_.shared(sharedId), 1);
    }
    lines_.push_back(fmt::format("Result {}", list(query.columns)));
    write(query.root, 1);
    return std::move(lines_);
  }

 private:
  void write(const LogicalPlan& plan, size_t depth) {
    std::visit([&](const auto& operation) { return describe(operation); }, plan->operation)
        .write(depth, lines_);
    for (const LogicalPlan& input : plan->inputs) {
      write(input, depth + 1);
    }
  }

  std::string list(std::span<const ColumnId> columns) const {
    return fmt::to_string(fmt::join(columnTexts(columns, names_), ", "));
  }

  NodeText describe(const logical::Scan& scan) const {
    NodeText text{.title = "Scan " + workspace_.table(scan.table).reference().name};
    const auto name = [&](const logical::ColumnSource& column) { return names_(column.column); };
    text.add("columns", std::ranges::to<std::vector>(scan.columns | std::views::transform(name)));
    text.add("runtime filters", runtimeFilterTexts(scan.runtimeFilters, names_));
    return text;
  }

  NodeText describe(const logical::SharedScan& scan) const {
    NodeText text{.title = fmt::format("SharedScan {}", scan.sharedId)};
    for (const auto& [column, source] : scan.columns) {
      text.add(names_(column), {names_(source)});
    }
    return text;
  }

  NodeText describe(const logical::Values& values) const {
    NodeText text{.title = fmt::format("Values {} rows", values.rows.size())};
    text.add("columns", columnTexts(values.columns, names_));
    return text;
  }

  NodeText describe(const logical::Filter& filter) const {
    return {.title = "Filter " + expressionText(*makeAnd(filter.conjuncts), names_)};
  }

  NodeText describe(const logical::Project& project) const {
    NodeText text{.title = "Project"};
    for (const auto& [column, expr] : project.assignments) {
      text.add(names_(column), {expressionText(*expr, names_)});
    }
    return text;
  }

  NodeText describe(const logical::Expand& expand) const {
    NodeText text{.title = "Expand " + list(expand.columns)};
    for (const std::vector<ExprPtr>& projection : expand.projections) {
      text.add("as", expressionTexts(projection, names_));
    }
    return text;
  }

  NodeText describe(const logical::Join& join) const {
    NodeText text = joinText(join.kind, join.nullAware, join.keys, names_, names_);
    text.add("on", expressionTexts(join.conditions, names_));
    if (join.mark) {
      text.add("mark", {names_(*join.mark)});
    }
    text.add("mark test", expressionTexts({&join.markTest, 1}, names_));
    return text;
  }

  NodeText describe(const logical::Aggregate& aggregate) const {
    NodeText text{.title = aggregate.keys.empty() ? "Aggregate"
                                                  : "Aggregate by " + list(aggregate.keys.list())};
    for (const logical::AggregateCall& call : aggregate.calls) {
      text.add(names_(call.column),
               {fmt::format("{}({}{})", call.function, call.distinct ? "DISTINCT " : "",
                            fmt::join(expressionTexts(call.arguments, names_), ", "))});
    }
    return text;
  }

  NodeText describe(const logical::Window& window) const {
    NodeText text = windowText(window.definition, names_);
    text.add("columns", columnTexts(window.columns, names_));
    return text;
  }

  NodeText describe(const logical::Unnest& unnest) const {
    NodeText text = unnestText(unnest.collections, unnest.outer, names_);
    text.add("columns", columnTexts(unnest.columns, names_));
    return text;
  }

  NodeText describe(const logical::Sort& sort) const { return sortText(sort, names_); }

  static NodeText describe(const logical::Limit& limit) { return limitText(limit); }

  NodeText describe(const logical::UnionAll& all) const {
    NodeText text{.title = "UnionAll " + list(all.columns)};
    for (const std::vector<ColumnId>& sources : all.sources) {
      text.add("from", columnTexts(sources, names_));
    }
    return text;
  }

  NodeText describe(const logical::Recursion& recursion) const {
    NodeText text = describe(recursion.rows);
    text.title = recursionText(recursion.definition).title + " " + list(recursion.rows.columns);
    return text;
  }

  NodeText describe(const logical::PreviousRound& round) const {
    return {.title = fmt::format("PreviousRound {} {}", round.sharedId, list(round.columns))};
  }

  const Workspace& workspace_;
  ColumnNames names_;
  std::vector<std::string> lines_;
};

}  // namespace

std::vector<std::string> logicalPlanText(const LogicalQuery& query, const Workspace& workspace) {
  return LogicalWriter(workspace).write(query);
}

}  // namespace tarn::planner
