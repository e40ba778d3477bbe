// ALTER TABLE, VIEW, CATALOG and SYSTEM.
#include <utility>

#include "base/names.h"
#include "sql/grammar.h"

namespace tarn::grammar {
namespace {

ast::ColumnDeclaration alteredColumn(TokenCursor& in) {
  std::vector<ast::KeyDeclaration> keys;
  ast::ColumnDeclaration column = columnDeclaration(in, keys);
  if (!keys.empty()) {
    in.refuse("PRIMARY KEY or UNIQUE in ALTER TABLE");
  }
  return column;
}

ast::AlterCatalog alterCatalog(TokenCursor& in) {
  ast::AlterCatalog result{.name = in.expectName("a catalog's name")};
  if (in.accept("RENAME")) {
    in.accept("TO");
    result.newName = in.expectName("the catalog's new name");
  } else if (in.accept("MODIFY")) {
    in.expect("COMMENT");
    result.comment = in.expectString("a comment");
  } else if (in.accept("SET")) {
    in.expect("PROPERTIES");
    result.properties = properties(in);
  } else {
    in.fail("RENAME, MODIFY COMMENT or SET PROPERTIES");
  }
  return result;
}

std::string node(TokenCursor& in) {
  constexpr std::string_view kWhat = "a node's 'host:port' or id";
  return in.at(TokenKind::String) ? in.expectString(kWhat)
                                  : std::to_string(in.expectInteger(kWhat));
}

ast::AlterSystem alterSystem(TokenCursor& in) {
  using enum ast::AlterSystem::Action;
  in.refuseIfAt("ADD", "ALTER SYSTEM ADD; a node joins by itself when started with --metadata-url");
  if (in.accept("DECOMMISSION")) {
    in.expect("BACKEND");
    return {DecommissionBackend, in.list(node)};
  }
  // Doris has its users misspell DROP, to be sure that they mean it.
  if (!in.acceptAny({"DROP", "DROPP"})) {
    in.refuse("ALTER SYSTEM other than DECOMMISSION and DROP");
  }
  if (in.accept("BACKEND")) {
    return {DropBackend, in.list(node)};
  }
  if (!in.acceptAny({"FRONTEND", "FOLLOWER", "OBSERVER"})) {
    in.fail("BACKEND or FRONTEND");
  }
  return {DropFrontend, in.list(node)};
}

ast::ColumnPlace place(TokenCursor& in) {
  if (in.accept("AFTER")) {
    return {.after = in.expectName("a column's name")};
  }
  return {.first = in.accept("FIRST")};
}

void add(TokenCursor& in, std::vector<ast::Alteration>& changes) {
  if (in.at("PARTITION") || in.accept("PARTITIONS")) {
    changes.emplace_back(ast::AddPartition{partitionDeclaration(in)});
    // Every partition has the table's buckets.
    if (in.accept("DISTRIBUTED")) {
      distribution(in);
    }
    return;
  }
  if (in.accept("INDEX")) {
    const bool mayExist = ifNotExists(in);
    changes.emplace_back(
        ast::AddIndex{.index = indexBody(in, {.name = in.expectName("an index's name")}),
                      .ifNotExists = mayExist});
    return;
  }
  in.expect("COLUMN");
  if (!in.at("(")) {
    changes.emplace_back(ast::AddColumn{.column = alteredColumn(in), .place = place(in)});
    return;
  }
  for (ast::ColumnDeclaration& column : in.parenthesizedList(alteredColumn)) {
    changes.emplace_back(ast::AddColumn{.column = std::move(column)});
  }
}

ast::Alteration modify(TokenCursor& in) {
  if (in.at("COMMENT")) {
    return ast::SetComment{comment(in)};
  }
  in.expect("COLUMN");
  if (in.at("COMMENT", 1)) {
    return ast::ModifyColumn{
        .column = {.name = in.expectName("a column's name"), .comment = comment(in)}};
  }
  ast::ModifyColumn change{.column = alteredColumn(in), .place = place(in)};
  if (!change.column.type) {
    in.fail("a type");
  }
  return change;
}

ast::Alteration dropPart(TokenCursor& in) {
  if (in.accept("PARTITION")) {
    const bool mayBeMissing = ifExists(in);
    ast::DropPartition change{.name = in.expectName("a partition's name"),
                              .ifExists = mayBeMissing};
    in.accept("FORCE");
    return change;
  }
  if (in.accept("INDEX")) {
    const bool mayBeMissing = ifExists(in);
    return ast::DropIndex{.name = in.expectName("an index's name"), .ifExists = mayBeMissing};
  }
  in.expect("COLUMN");
  return ast::DropColumn{in.expectName("a column's name")};
}

void alteration(TokenCursor& in, std::vector<ast::Alteration>& changes) {
  if (in.atAny({"TEMPORARY", "ROLLUP", "CONSTRAINT"}, 1) ||
      (in.atAny({"MODIFY", "REPLACE"}) && in.at("PARTITION", 1))) {
    in.refuse("ALTER TABLE " + in.peek().key + " " + in.peek(1).key);
  }
  if (in.accept("ADD")) {
    add(in, changes);
  } else if (in.accept("MODIFY")) {
    changes.push_back(modify(in));
  } else if (in.accept("DROP")) {
    changes.push_back(dropPart(in));
  } else if (in.accept("SET")) {
    changes.emplace_back(ast::SetProperties{properties(in)});
  } else if (in.acceptAll({"RENAME", "PARTITION"})) {
    changes.emplace_back(ast::RenamePartition{in.expectName("a partition's name"),
                                              in.expectName("the partition's new name")});
  } else if (in.accept("RENAME")) {
    in.expect("COLUMN");
    std::string name = in.expectName("a column's name");
    in.accept("TO");
    changes.emplace_back(
        ast::RenameColumn{std::move(name), in.expectName("the column's new name")});
  } else {
    in.fail("ADD, DROP, MODIFY, RENAME, REPLACE WITH TABLE or SET");
  }
}

ast::ReplaceTable replaceWith(TokenCursor& in, ast::Name table) {
  in.expect("WITH");
  in.expect("TABLE");
  ast::ReplaceTable result{.table = std::move(table), .with = in.expectName("a table's name")};
  for (const auto& [name, value] : in.accept("PROPERTIES") ? properties(in) : Properties()) {
    result.swap = equalsIgnoreCase(value, "true");
    if (name != "swap" || !(result.swap || equalsIgnoreCase(value, "false"))) {
      in.refuse("properties of REPLACE WITH TABLE other than 'swap' = 'true' or 'false'");
    }
  }
  return result;
}

}  // namespace

ast::Statement alter(TokenCursor& in) {
  if (in.accept("VIEW")) {
    ast::CreateView view = createView(in, /*orReplace=*/true);
    view.mustExist = true;
    return view;
  }
  if (in.accept("CATALOG")) {
    return alterCatalog(in);
  }
  if (in.accept("SYSTEM")) {
    return alterSystem(in);
  }
  if (!in.accept("TABLE")) {
    in.refuse("ALTER of anything but a CATALOG, TABLE, VIEW or the SYSTEM");
  }
  ast::AlterTable result{.table = tableName(in)};
  if (!in.atAny({"COLUMN", "PARTITION", "ROLLUP"}, 1) && in.accept("RENAME")) {
    in.acceptAny({"TO", "AS"});
    return ast::RenameTable{std::move(result.table), in.expectName("the table's new name")};
  }
  if (!in.at("PARTITION", 1) && in.accept("REPLACE")) {
    return replaceWith(in, std::move(result.table));
  }
  do {
    alteration(in, result.changes);
  } while (in.accept(","));
  return result;
}

}  // namespace tarn::grammar
