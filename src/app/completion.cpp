#include "app/completion.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>
#include <span>

#include "app/output/terminal_text.h"
#include "base/names.h"
#include "function/reference.h"
#include "session/browsing.h"
#include "session/session.h"
#include "sql/lexer.h"
#include "sql/printer.h"

namespace tarn {
namespace {

using Path = std::vector<std::string>;

/// Catalog, database and table.
constexpr size_t kTableParts = 3;

/// Those that are long enough to be worth a Tab.
constexpr std::string_view kKeywords =
    "ALTER,ANALYZE,BACKENDS,BEGIN,BETWEEN,BIGINT,BOOLEAN,CANCEL,CASE,CATALOG,CATALOGS,COLUMN,"
    "COLUMNS,COMMENT,COMMIT,CREATE,CROSS,DATABASE,DATABASES,DATETIME,DECIMAL,DEFAULT,DELETE,DESC,"
    "DESCRIBE,DISTINCT,DISTRIBUTED,DOUBLE,DROP,DUPLICATE,ELSE,EXCEPT,EXISTS,EXPLAIN,EXPORT,"
    "FOLLOWING,FORMAT,FROM,FRONTENDS,FULL,FUNCTIONS,GRANT,GRANTS,GROUP,GROUPING,HAVING,INNER,"
    "INSERT,INTERSECT,INTERVAL,INTO,JOIN,LABEL,LATERAL,LEFT,LIKE,LIMIT,LOAD,MATERIALIZED,NULL,"
    "OFFSET,ORDER,OUTER,OUTFILE,OVER,OVERWRITE,PARTITION,PARTITIONS,PRECEDING,PROPERTIES,QUALIFY,"
    "RECURSIVE,REFRESH,REGEXP,RENAME,REVOKE,RIGHT,ROLLBACK,ROLLUP,SELECT,SHOW,STRING,SWITCH,TABLE,"
    "TABLES,THEN,TRUNCATE,UNBOUNDED,UNION,UNIQUE,UPDATE,USING,VALUES,VARCHAR,VARIABLES,VIEW,"
    "WARNINGS,WHEN,WHERE,WINDOW,WITH";

bool isName(const Token& token) {
  return token.kind == TokenKind::Word || token.kind == TokenKind::QuotedName;
}

std::string spelledName(const Token& token) {
  return token.kind == TokenKind::Word ? std::string(token.text) : unquote(token);
}

bool precedesTable(const Token& token) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"DESCRIBE", "FROM", "INTO", "JOIN", "SWITCH", "TABLE", "UPDATE", "USE"});
  return std::ranges::contains(kWords, token.key);
}

std::vector<Token> tokensOf(std::string_view text) {
  std::vector<Token> tokens;
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    tokens.push_back(std::move(token));
  }
  return tokens;
}

/// A table that a statement seems to name.
struct Mention {
  Path name;
  std::string alias;
};

std::vector<Mention> tablesIn(std::span<const Token> tokens) {
  std::vector<Mention> tables;
  const auto isNameAt = [&](size_t at) { return at < tokens.size() && isName(tokens[at]); };
  const auto isKeyAt = [&](size_t at, std::string_view key) {
    return at < tokens.size() && tokens[at].key == key;
  };
  bool isInFrom = false;
  for (size_t at = 0; at < tokens.size(); ++at) {
    isInFrom = isKeyAt(at, "FROM") || (isInFrom && !isKeyAt(at, "SELECT") && !isKeyAt(at, "BY"));
    if (!(precedesTable(tokens[at]) || (isInFrom && isKeyAt(at, ","))) || !isNameAt(at + 1)) {
      continue;
    }
    Mention& table = tables.emplace_back(Path{spelledName(tokens[++at])}, "");
    for (; isKeyAt(at + 1, ".") && isNameAt(at + 2); at += 2) {
      table.name.push_back(spelledName(tokens[at + 2]));
    }
    const size_t alias = at + (isKeyAt(at + 1, "AS") ? 2 : 1);
    table.alias = isNameAt(alias) ? spelledName(tokens[alias]) : "";
  }
  return tables;
}

/// Gathers the choices that begin with what has been typed, in any case.
class Choices {
 public:
  Choices(std::string_view typed, Session& session)
      : start_(typed.substr(typed.starts_with('`') ? 1 : 0)), session_(session) {}

  /// `name` continues the first `depth` parts of the current catalog and database.
  void addWithin(size_t depth, const Path& name) {
    const CurrentDatabase& current = session_.state().current;
    Path path{current.catalog, current.database};
    path.resize(depth);
    path.append_range(name);
    if (path.size() > kTableParts || std::ranges::contains(path, "")) {
      return;
    }
    try {
      for (const NameEntry& entry : namesWithin(session_, path)) {
        // A control character would act on the terminal.
        if (fits(entry.name) && printable(entry.name) == entry.name) {
          found_.insert(toSql(ast::Name{entry.name}));
        }
      }
    } catch (const Error&) {
      // The name was only a guess.
    }
  }

  void addColumnsOf(const Mention& table) {
    addWithin(kTableParts - std::min(table.name.size(), kTableParts), table.name);
  }

  void addKeywordsAndFunctions() {
    const bool isLowerCase = start_ == toLowerAscii(start_);
    const auto add = [&](std::string_view word) {
      if (fits(word)) {
        found_.insert(isLowerCase ? toLowerAscii(word) : toUpperAscii(word));
      }
    };
    std::ranges::for_each(splitList(kKeywords), add);
    for (const FunctionDescription& function : describeFunctions()) {
      std::ranges::for_each(function.allNames(), add);
    }
  }

  std::vector<std::string> list() const { return {std::from_range, found_}; }

 private:
  bool fits(std::string_view name) const {
    return equalsIgnoreCase(name.substr(0, start_.size()), start_);
  }

  std::string_view start_;
  Session& session_;
  std::set<std::string> found_;
};

}  // namespace

Completions completionsAt(std::string_view before, std::string_view after, Session& session) {
  std::vector<Token> tokens = tokensOf(before);
  Completions completions;
  if (!tokens.empty() && tokens.back().text.end() == before.end() && tokens.back().key != ".") {
    if (tokens.back().kind != TokenKind::Word && !tokens.back().text.starts_with('`')) {
      return {};
    }
    completions.typed = tokens.back().text;
    tokens.pop_back();
  }
  Path qualifier;
  for (; tokens.size() > 1 && tokens.back().key == "." && isName(tokens.end()[-2]);
       tokens.resize(tokens.size() - 2)) {
    qualifier.insert(qualifier.begin(), spelledName(tokens.end()[-2]));
  }
  const bool namesTable =
      !tokens.empty() && (precedesTable(tokens.back()) || tokens.front().key == "DESC");

  Choices choices(completions.typed, session);
  if (namesTable || !qualifier.empty()) {
    for (size_t depth = 0; depth < kTableParts; ++depth) {
      choices.addWithin(depth, qualifier);
    }
  } else {
    choices.addKeywordsAndFunctions();
  }
  tokens.append_range(tokensOf(after));
  for (const Mention& table : namesTable ? std::vector<Mention>() : tablesIn(tokens)) {
    if (qualifier.empty() || qualifier == Path{table.alias} ||
        qualifier == Path{table.name.back()}) {
      choices.addColumnsOf(table);
    }
  }
  completions.choices = choices.list();
  return completions;
}

}  // namespace tarn
