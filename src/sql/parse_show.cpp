// SHOW and DESC.
#include <utility>

#include "sql/grammar.h"

namespace tarn::grammar {
namespace {

ast::ShowPattern pattern(TokenCursor& in) {
  return in.accept("LIKE") ? ast::ShowPattern(in.expectString("a pattern")) : std::nullopt;
}

ast::ShowDatabases databases(TokenCursor& in) {
  ast::ShowDatabases result;
  if (in.acceptAny({"FROM", "IN"})) {
    result.catalog = in.expectName("a catalog's name");
  }
  result.like = pattern(in);
  result.clauses = listingClauses(in);
  return result;
}

/// FROM table [FROM database]
ast::Name tableInDatabase(TokenCursor& in) {
  if (!in.acceptAny({"FROM", "IN"})) {
    in.fail("FROM");
  }
  ast::Name name = tableName(in);
  if (ast::Name database = fromDatabase(in); !database.empty()) {
    // As in MySQL, the second FROM overrides what the first says of the database.
    database.push_back(name.back());
    name = std::move(database);
  }
  return name;
}

/// Takes the words that name it, if they come next.
std::optional<ast::ShowInformation::Subject> informationSubject(TokenCursor& in) {
  using enum ast::ShowInformation::Subject;
  struct Spelling {
    std::initializer_list<std::string_view> words;
    ast::ShowInformation::Subject subject;
  };
  for (const auto& [words, subject] :
       std::initializer_list<Spelling>{{{"CHARSET"}, CharacterSets},
                                       {{"CHARACTER", "SET"}, CharacterSets},
                                       {{"COLLATION"}, Collations},
                                       {{"ENGINES"}, Engines},
                                       {{"STORAGE", "ENGINES"}, Engines},
                                       {{"EVENTS"}, Events},
                                       {{"INDEX"}, Indexes},
                                       {{"INDEXES"}, Indexes},
                                       {{"KEY"}, Indexes},
                                       {{"KEYS"}, Indexes},
                                       {{"PLUGINS"}, Plugins},
                                       {{"PROCESSLIST"}, Processes},
                                       {{"PROCEDURE", "STATUS"}, Routines},
                                       {{"FUNCTION", "STATUS"}, Routines},
                                       {{"STATUS"}, Status},
                                       {{"TABLE", "STATUS"}, TableStatus},
                                       {{"TRIGGERS"}, Triggers}}) {
    if (in.acceptAll(words)) {
      return subject;
    }
  }
  return std::nullopt;
}

ast::ShowInformation information(TokenCursor& in, ast::ShowInformation::Subject subject,
                                 bool full) {
  using enum ast::ShowInformation::Subject;
  ast::ShowInformation result{.subject = subject, .full = full};
  if (subject == Indexes) {
    result.name = tableInDatabase(in);
  } else if (subject == Events || subject == TableStatus || subject == Triggers) {
    result.name = fromDatabase(in);
  }
  result.like = pattern(in);
  result.clauses = listingClauses(in);
  return result;
}

ast::Name fromTable(TokenCursor& in) {
  in.expect("FROM");
  return tableName(in);
}

ast::Statement showCreate(TokenCursor& in) {
  if (in.accept("CATALOG")) {
    return ast::ShowCreateCatalog{in.expectName("a catalog's name")};
  }
  if (in.acceptAny({"DATABASE", "SCHEMA"})) {
    return ast::ShowCreateDatabase{in.expectDottedName("a database's name", 2)};
  }
  const bool view = in.accept("VIEW");
  if (!view && !in.accept("TABLE")) {
    in.refuse("SHOW CREATE of anything but a CATALOG, DATABASE, TABLE or VIEW");
  }
  return ast::ShowCreateTable{.name = tableName(in), .view = view};
}

}  // namespace

ast::Name fromDatabase(TokenCursor& in) {
  return in.acceptAny({"FROM", "IN"}) ? in.expectDottedName("a database's name", 2) : ast::Name();
}

ast::ListingClauses listingClauses(TokenCursor& in) {
  ast::ExprPtr where = whereClause(in);
  ast::Query query{.orderBy = orderBy(in)};
  if (in.accept("LIMIT")) {
    limit(in, query);
  }
  return {std::move(where), std::move(query.orderBy), query.limit, query.offset};
}

ast::Statement show(TokenCursor& in) {
  const bool full = in.accept("FULL");
  if (in.atAny({"TABLES", "VIEWS"})) {
    return ast::ShowTables{.full = full,
                           .viewsOnly = in.take().key == "VIEWS",
                           .database = fromDatabase(in),
                           .like = pattern(in),
                           .clauses = listingClauses(in)};
  }
  if (in.acceptAny({"COLUMNS", "FIELDS"})) {
    return ast::ShowColumns{.full = full,
                            .table = ast::NamedTable{.name = tableInDatabase(in)},
                            .like = pattern(in),
                            .clauses = listingClauses(in)};
  }
  if (const auto subject = informationSubject(in)) {
    return information(in, *subject, full);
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
      return ast::ShowCatalogs{pattern(in), listingClauses(in)};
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
    if (in.atAny({"WARNINGS", "ERRORS"})) {
      return ast::ShowWarnings{in.take().key == "ERRORS", listingClauses(in)};
    }
    const bool global = !in.acceptAny({"SESSION", "LOCAL"}) && in.accept("GLOBAL");
    if (in.accept("VARIABLES")) {
      return ast::ShowVariables{
          .global = global, .like = pattern(in), .clauses = listingClauses(in)};
    }
    if (in.accept("STATUS")) {
      return information(in, ast::ShowInformation::Subject::Status, full);
    }
  }
  constexpr std::string_view kChoices =
      "CATALOGS, DATABASES, TABLES, VIEWS, COLUMNS, INDEX, CREATE TABLE, TABLE STATUS, PARTITIONS, "
      "VERSIONS, TABLE STATS, COLUMN STATS, ANALYZE, EXPORT, LOAD, GRANTS, PROCESSLIST, BACKENDS, "
      "FRONTENDS, FUNCTIONS, STATUS, VARIABLES or WARNINGS";
  if (!in.at(TokenKind::Word)) {
    in.fail(kChoices);
  }
  if (in.atAny({"PROFILE", "PROFILES"}, in.at("QUERY") ? 1 : 0)) {
    in.refuse("SHOW PROFILE; use EXPLAIN ANALYZE, or the Queries page of the console");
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
