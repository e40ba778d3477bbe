// Telling statements apart by their first words, and the statements that are short.
#include <tuple>
#include <utility>

#include "sql/grammar.h"

namespace tarn::grammar {
namespace {

bool atAnyQuery(TokenCursor& in) {
  return atQuery(in) || in.at("(");
}

ast::ExplainMode explainMode(TokenCursor& in) {
  using enum ast::ExplainMode;
  constexpr auto kModes =
      std::to_array<std::pair<std::string_view, ast::ExplainMode>>({{"ANALYZE", Analyze},
                                                                    {"ANALYZED", Analyzed},
                                                                    {"REWRITTEN", Rewritten},
                                                                    {"OPTIMIZED", Optimized},
                                                                    {"PHYSICAL", Physical}});
  for (const auto& [word, mode] : kModes) {
    if (in.accept(word)) {
      return mode;
    }
  }
  return Physical;
}

ast::Explain explain(TokenCursor& in) {
  const ast::ExplainMode mode = explainMode(in);
  in.accept("PLAN");
  if (in.atAny({"PARSED", "LOGICAL", "SHAPE", "MEMO", "DISTRIBUTED", "ALL", "VERBOSE", "TREE",
                "GRAPH", "PROCESS", "FORMAT", "INSERT", "UPDATE", "DELETE"})) {
    in.refuse("EXPLAIN " + in.peek().key);
  }
  return {mode, outermostQuery(in)};
}

std::optional<ast::Transaction> transaction(TokenCursor& in) {
  using enum ast::TransactionStep;
  if (in.accept("START")) {
    in.expect("TRANSACTION");
    const bool readOnly = in.at("READ") && in.at("ONLY", 1);
    if (in.accept("READ") && !in.acceptAny({"ONLY", "WRITE"})) {
      in.fail("ONLY or WRITE");
    }
    in.refuseIfAt("WITH", "a snapshot that lasts for several statements");
    return ast::Transaction{Begin, readOnly};
  }
  for (const auto& [word, step] :
       {std::pair{"BEGIN", Begin}, {"COMMIT", Commit}, {"ROLLBACK", Rollback}}) {
    if (in.accept(word)) {
      in.accept("WORK");
      in.refuseIfAt("TO", "savepoints");
      return ast::Transaction{step};
    }
  }
  return std::nullopt;
}

std::optional<ast::ControlJob> jobControl(TokenCursor& in) {
  using enum ast::ControlJob::Action;
  for (const auto& [verb, object, action] : {std::tuple{"PAUSE", "JOB", Pause},
                                             {"RESUME", "JOB", Resume},
                                             {"CANCEL", "TASK", CancelTask}}) {
    if (in.acceptAll({verb, object})) {
      return controlJob(in, action);
    }
  }
  return std::nullopt;
}

ast::Refresh refresh(TokenCursor& in) {
  using enum ast::Refresh::Object;
  if (in.accept("TABLE")) {
    return {Table, tableName(in)};
  }
  if (!in.atAny({"CATALOG", "DATABASE"})) {
    in.refuse("REFRESH of anything but a CATALOG, DATABASE, TABLE or MATERIALIZED VIEW");
  }
  const bool isCatalog = in.take().key == "CATALOG";
  ast::Refresh result{isCatalog ? Catalog : Database,
                      in.expectDottedName("a name", isCatalog ? 1 : 2)};
  // Doris's say how much of its cache to drop.
  if (in.accept("PROPERTIES")) {
    properties(in);
  }
  return result;
}

ast::Kill kill(TokenCursor& in) {
  const bool queryOnly = !in.accept("CONNECTION") && in.accept("QUERY");
  return {.connection = in.expectInteger("a connection's id"), .queryOnly = queryOnly};
}

}  // namespace

ast::Statement statement(TokenCursor& in) {
  if (atAnyQuery(in)) {
    return ast::QueryStatement{outermostQuery(in)};
  }
  if (std::optional<ast::Statement> onView = materializedViewStatement(in)) {
    return *std::move(onView);
  }
  if (std::optional<ast::AccessStatement> onAccess = accessStatement(in)) {
    return *std::move(onAccess);
  }
  // MySQL's scripts end with it. A grant holds at once, so it sets nothing.
  if (in.acceptAll({"FLUSH", "PRIVILEGES"})) {
    return ast::Set();
  }
  if (in.accept("EXPLAIN")) {
    return explain(in);
  }
  if (in.acceptAny({"DESC", "DESCRIBE"})) {
    return atAnyQuery(in) ? ast::Statement(explain(in)) : describe(in);
  }
  if (std::optional<ast::Statement> statistics = statisticsStatement(in)) {
    return *std::move(statistics);
  }
  if (in.accept("SHOW")) {
    return show(in);
  }
  if (in.accept("SET")) {
    return set(in);
  }
  if (in.accept("USE")) {
    return ast::Use{in.expectDottedName("a database's name", 2)};
  }
  if (in.accept("SWITCH")) {
    return ast::Switch{in.expectName("a catalog's name")};
  }
  if (in.accept("CREATE")) {
    return create(in);
  }
  if (in.accept("DROP")) {
    return drop(in);
  }
  if (in.accept("ALTER")) {
    return alter(in);
  }
  if (in.accept("INSERT")) {
    return insert(in);
  }
  if (in.accept("UPDATE")) {
    return update(in);
  }
  if (in.accept("DELETE")) {
    return deleteRows(in);
  }
  if (in.accept("TRUNCATE")) {
    return truncate(in);
  }
  if (in.accept("EXPORT")) {
    return exportTable(in);
  }
  if (in.accept("LOAD")) {
    return load(in);
  }
  if (in.atAny({"EXPORT", "LOAD"}, 1) && in.accept("CANCEL")) {
    return in.take().key == "LOAD" ? ast::Statement(cancelLoad(in)) : cancelExport(in);
  }
  if (in.acceptAll({"ADMIN", "COMPACT"})) {
    return compactTable(in);
  }
  if (in.accept("REFRESH")) {
    return refresh(in);
  }
  if (in.accept("KILL")) {
    return kill(in);
  }
  if (const std::optional<ast::Transaction> step = transaction(in)) {
    return *step;
  }
  if (const std::optional<ast::ControlJob> control = jobControl(in)) {
    return *control;
  }
  in.refuseIfAt("RENAME", "RENAME; use ALTER TABLE ... RENAME");
  in.refuseIfAt("COPY", "COPY; use INSERT INTO t SELECT * FROM 'path', or SELECT ... INTO OUTFILE");
  if (in.atAny({"BACKUP", "RESTORE"})) {
    in.refuse(in.peek().key +
              "; a backup is a copy of the data directory, as docs/table-storage.md shows");
  }
  if (in.atAny({"MERGE", "REPLACE", "ADMIN", "CANCEL", "CALL", "PREPARE", "EXECUTE", "LOCK",
                "UNLOCK", "SAVEPOINT", "RECOVER"})) {
    in.refuse(in.peek().key);
  }
  in.fail("a statement such as SELECT, SHOW, DESC, USE, SET, CREATE or INSERT");
}

}  // namespace tarn::grammar
