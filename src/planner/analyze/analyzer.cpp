// A query as a whole: WITH, its body, ORDER BY and LIMIT.
#include "planner/analyze/analyzer.h"

#include <algorithm>
#include <deque>

#include "base/error.h"
#include "base/overloaded.h"
#include "planner/building.h"

namespace tarn::planner {
namespace {

NamedRows analyzeOrderedBody(const ast::Query& query, const Environment& environment) {
  // Other bodies are ordered as SELECT * FROM (body) would be.
  const auto ordered = [&](NamedRows rows) {
    return query.orderBy.empty() ? rows
                                 : analyzeSelect({.items = {ast::Star{}}}, query.orderBy,
                                                 std::move(rows), environment);
  };
  return std::visit(
      Overloaded{
          [&](const ast::Select& select) {
            NamedRows source = select.from ? analyzeFrom(*select.from, environment)
                                           : NamedRows{.plan = makeSingleRow()};
            if (select.joinOrder) {
              source.plan = applyJoinOrder(*select.joinOrder, source);
            }
            return analyzeSelect(select, query.orderBy, std::move(source), environment);
          },
          [&](const ast::Values& values) { return ordered(analyzeValues(values, environment)); },
          [&](const ast::SetOperation& operation) {
            return ordered(analyzeSetOperation(operation, environment));
          },
          [&](const ast::NestedQuery& nested) {
            return ordered(analyzeQuery(*nested.query, environment));
          },
      },
      query.body);
}

}  // namespace

NamedRows analyzeQuery(const ast::Query& query, const Environment& environment) {
  Environment inner = environment;
  std::deque<CommonTable> commonTables;
  for (const ast::CommonTable& table : query.with) {
    if (std::ranges::contains(commonTables, table.name, &CommonTable::name)) {
      throwUser(ErrorCode::DuplicateAlias, "Not unique table/alias: '{}'", table.name);
    }
    inner.commonTables = &commonTables.emplace_back(
        table.name, analyzeCommonTable(table, query.recursive, inner), inner.commonTables);
  }
  NamedRows rows = analyzeOrderedBody(query, inner);
  if (query.limit == 0) {
    rows.plan = makeEmpty(rows.plan->output);
  } else if (query.limit || query.offset > 0) {
    rows.plan = makeNode(logical::Limit{.offset = query.offset, .count = query.limit}, {rows.plan});
  }
  return rows;
}

LogicalQuery analyzeStatement(const ast::Query& query, const Environment& environment) {
  const NamedRows rows = analyzeQuery(query, environment);
  LogicalQuery result{.root = rows.plan};
  for (const NamedColumn& column : rows.columns) {
    result.columns.push_back(column.id);
    result.labels.push_back(column.name);
  }
  if (query.outfile) {
    result.outfile = {.format = query.outfile->format,
                      .path = query.outfile->path,
                      .properties = query.outfile->properties};
  }
  return result;
}

void applyColumnAliases(std::span<const std::string> aliases, std::string_view table,
                        std::vector<NamedColumn>& columns) {
  if (!aliases.empty() && aliases.size() != columns.size()) {
    throwUser(ErrorCode::ColumnCountMismatch,
              "'{}' has {} columns, but {} names are given for them", table, columns.size(),
              aliases.size());
  }
  for (size_t i = 0; i < aliases.size(); ++i) {
    columns[i].name = aliases[i];
  }
}

void requireComparable(const ExprPtr& expr, std::string_view clause, const Workspace& workspace) {
  if (!expr->type.isComparable()) {
    throwUser(ErrorCode::NotSupported, "{} cannot compare '{}', which has type {}", clause,
              workspace.text(expr), expr->type.toString());
  }
}

}  // namespace tarn::planner
