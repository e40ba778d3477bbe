// SHOW and DESC.
#include <utility>

#include "sql/grammar.h"

namespace tarn::grammar {
namespace {

ast::ShowPattern pattern(TokenCursor& in) {
  in.refuseIfAt("WHERE", "SHOW ... WHERE; use LIKE");
  return in.accept("LIKE") ? ast::ShowPattern(in.expectString("a pattern")) : std::nullopt;
}

ast::ShowDatabases databases(TokenCursor& in) {
  ast::ShowDatabases result;
  if (in.acceptAny({"FROM", "IN"})) {
    result.catalog = in.expectName("a catalog's name");
  }
  result.like = pattern(in);
  return result;
}

ast::ShowColumns columns(TokenCursor& in, bool full) {
  if (!in.acceptAny({"FROM", "IN"})) {
    in.fail("FROM");
  }
  ast::Name name = tableName(in);
  if (ast::Name database = fromDatabase(in); !database.empty()) {
    // As in MySQL, the second FROM overrides what the first says of the database.
    database.push_back(name.back());
    name = std::move(database);
  }
  return {.full = full, .table = ast::NamedTable{.name = std::move(name)}, .like = pattern(in)};
}

ast::Name fromTable(TokenCursor& in) {
  in.expect("FROM");
  return tableName(in);
}

ast::Statement showCreate(TokenCursor& in) {
  if (in.accept("CATALOG")) {
    return ast::ShowCreateCatalog{in.expectName("a catalog's name")};
  }
  const bool view = in.accept("VIEW");
  if (!view && !in.accept("TABLE")) {
    in.refuse("SHOW CREATE of anything but a CATALOG, TABLE or VIEW");
  }
  return ast::ShowCreateTable{.name = tableName(in), .view = view};
}

}  // namespace

ast::Name fromDatabase(TokenCursor& in) {
  return in.acceptAny({"FROM", "IN"}) ? in.expectDottedName("a database's name", 2) : ast::Name();
}

ast::ListingClauses listingClauses(TokenCursor& in) {
  ast::ExprPtr where = in.accept("WHERE") ? expression(in) : nullptr;
  ast::Query query{.orderBy = orderBy(in)};
  if (in.accept("LIMIT")) {
    limit(in, query);
  }
  return {std::move(where), std::move(query.orderBy), query.limit, query.offset};
}

ast::Statement show(TokenCursor& in) {
  const bool full = in.accept("FULL");
  if (in.accept("TABLES")) {
    return ast::ShowTables{.full = full, .database = fromDatabase(in), .like = pattern(in)};
  }
  if (in.acceptAny({"COLUMNS", "FIELDS"})) {
    return columns(in, full);
  }
  if (in.accept("BUILTIN") || in.at("FUNCTIONS")) {
    in.expect("FUNCTIONS");
    // Every database has the same.
    fromDatabase(in);
    return ast::ShowFunctions{.full = full, .like = pattern(in)};
  }
  if (!full) {
    if (in.accept("CREATE")) {
      return showCreate(in);
    }
    if (in.accept("PARTITIONS")) {
      return ast::ShowPartitions{fromTable(in), listingClauses(in)};
    }
    if (in.accept("VERSIONS")) {
      return ast::ShowVersions{fromTable(in), listingClauses(in)};
    }
    if (in.accept("CATALOGS")) {
      return ast::ShowCatalogs{.like = pattern(in)};
    }
    if (in.acceptAny({"DATABASES", "SCHEMAS"})) {
      return databases(in);
    }
    if (in.accept("EXPORT")) {
      return showExport(in);
    }
    if (in.accept("LOAD")) {
      return showLoad(in);
    }
    if (in.accept("BACKENDS")) {
      return ast::ShowBackends{};
    }
    if (in.accept("FRONTENDS")) {
      return ast::ShowFrontends{};
    }
    if (in.accept("WARNINGS")) {
      return ast::ShowWarnings{};
    }
    const bool global = !in.acceptAny({"SESSION", "LOCAL"}) && in.accept("GLOBAL");
    if (in.accept("VARIABLES")) {
      return ast::ShowVariables{.global = global, .like = pattern(in)};
    }
  }
  constexpr std::string_view kChoices =
      "CATALOGS, DATABASES, TABLES, COLUMNS, CREATE TABLE, PARTITIONS, VERSIONS, "
      "TABLE STATS, COLUMN STATS, ANALYZE, EXPORT, LOAD, BACKENDS, FRONTENDS, FUNCTIONS, VARIABLES "
      "or WARNINGS";
  if (!in.at(TokenKind::Word)) {
    in.fail(kChoices);
  }
  in.refuse("SHOW " + in.peek().key + "; it can show " + std::string(kChoices));
}

ast::ShowColumns describe(TokenCursor& in) {
  if (in.at(TokenKind::String)) {
    return {.table = ast::PathTable{.path = unquote(in.take())}};
  }
  if (in.at("FUNCTION") && in.at("(", 2)) {
    in.take();
    return {.table = functionTable(in)};
  }
  return {.table = ast::NamedTable{.name = tableName(in)}};
}

}  // namespace tarn::grammar
