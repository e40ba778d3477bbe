// The statements on materialized views.
#include <utility>

#include "base/error.h"
#include "sql/grammar.h"

namespace tarn::grammar {
namespace {

std::optional<bool> refreshMethod(TokenCursor& in) {
  return in.atAny({"COMPLETE", "AUTO"}) ? std::optional(in.take().key == "COMPLETE") : std::nullopt;
}

ast::RefreshClause refreshClause(TokenCursor& in) {
  using enum ast::RefreshClause::Trigger;
  ast::RefreshClause clause{.isComplete = refreshMethod(in)};
  if (!in.accept("ON")) {
    if (!clause.isComplete) {
      in.fail("COMPLETE, AUTO or ON");
    }
    return clause;
  }
  if (in.accept("SCHEDULE")) {
    clause.trigger = Schedule;
    in.expect("EVERY");
    clause.interval = scheduleInterval(in);
    clause.starts = in.accept("STARTS") ? std::optional(jobTime(in)) : std::nullopt;
  } else if (in.atAny({"MANUAL", "COMMIT"})) {
    clause.trigger = in.take().key == "MANUAL" ? Manual : Commit;
  } else {
    in.fail("MANUAL, SCHEDULE or COMMIT");
  }
  return clause;
}

/// A unit would only make the parts that are refreshed larger, so it is not kept.
std::string partitionColumn(TokenCursor& in) {
  in.expect("BY");
  in.expect("(");
  const bool hasUnit = in.acceptAll({"DATE_TRUNC", "("});
  std::string column = in.expectName("a column's name");
  if (hasUnit) {
    in.expect(",");
    in.expectString("a unit");
    in.expect(")");
  }
  in.expect(")");
  return column;
}

/// False if there are none.
bool refreshClauses(TokenCursor& in, ast::CreateMaterializedView& view) {
  const bool hasAny = in.atAny({"BUILD", "REFRESH"});
  if (in.accept("BUILD")) {
    view.isDeferred = in.accept("DEFERRED");
    if (!view.isDeferred && !in.accept("IMMEDIATE")) {
      in.fail("IMMEDIATE or DEFERRED");
    }
  }
  if (in.accept("REFRESH")) {
    view.refresh = refreshClause(in);
  }
  return hasAny;
}

ast::ViewName viewName(TokenCursor& in) {
  return {tableName(in), in.accept("ON") ? tableName(in) : ast::Name()};
}

ast::CreateMaterializedView createMaterialized(TokenCursor& in) {
  ast::CreateMaterializedView result{.view = viewHead(in, /*orReplace=*/false)};
  const bool saysWhen = refreshClauses(in, result);
  if (in.accept("DUPLICATE") || in.at("KEY")) {
    in.expect("KEY");
    result.keys.push_back({.clause = ast::KeyClause::Duplicate, .columns = columnNames(in)});
  }
  result.view.comment = comment(in);
  if (in.accept("PARTITION")) {
    result.partitionColumn = partitionColumn(in);
  }
  if (in.accept("DISTRIBUTED")) {
    result.keys.push_back(distribution(in));
  }
  if (in.accept("PROPERTIES")) {
    result.properties = properties(in);
  }
  result.isSynchronous = !saysWhen && result.view.columns.empty() && result.keys.empty() &&
                         result.partitionColumn.empty();
  in.accept("AS");
  viewQuery(in, result.view);
  return result;
}

ast::AlterMaterializedView alterMaterialized(TokenCursor& in) {
  ast::Name name = tableName(in);
  if (in.accept("REFRESH")) {
    return {std::move(name), refreshClause(in)};
  }
  if (!in.accept("RENAME")) {
    in.refuse("ALTER MATERIALIZED VIEW other than RENAME and REFRESH");
  }
  in.accept("TO");
  return {std::move(name), ast::AlterMaterializedView::Rename{in.expectName("a view's name")}};
}

ast::RefreshMaterializedView refreshMaterialized(TokenCursor& in) {
  ast::RefreshMaterializedView result{tableName(in), refreshMethod(in)};
  // AUTO brings those up to date, with any others that have changed.
  if (!result.isComplete && in.acceptAny({"PARTITION", "PARTITIONS"})) {
    columnNames(in);
    result.isComplete = false;
  }
  return result;
}

}  // namespace

std::optional<ast::Statement> materializedViewStatement(TokenCursor& in) {
  const auto begins = [&](std::string_view verb) {
    return in.acceptAll({verb, "MATERIALIZED", "VIEW"});
  };
  if (begins("CREATE")) {
    return createMaterialized(in);
  }
  if (begins("DROP")) {
    const bool mayBeMissing = ifExists(in);
    return ast::DropMaterializedView{viewName(in), mayBeMissing};
  }
  if (in.acceptAll({"SHOW", "CREATE", "MATERIALIZED", "VIEW"})) {
    return ast::ShowCreateMaterializedView{viewName(in)};
  }
  if (begins("ALTER")) {
    return alterMaterialized(in);
  }
  if (begins("REFRESH")) {
    return refreshMaterialized(in);
  }
  const bool pauses = begins("PAUSE");
  if (!pauses && !begins("RESUME")) {
    return std::nullopt;
  }
  in.expect("JOB");
  in.expect("ON");
  return ast::AlterMaterializedView{tableName(in), ast::AlterMaterializedView::Pause{pauses}};
}

}  // namespace tarn::grammar
