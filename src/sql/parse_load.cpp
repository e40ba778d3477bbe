// LOAD LABEL, LOAD DATA, SHOW LOAD and CANCEL LOAD.
#include <utility>

#include "base/error.h"
#include "sql/grammar.h"

namespace tarn::grammar {
namespace {

/// Takes the words if the first comes next.
bool acceptPhrase(TokenCursor& in, std::initializer_list<std::string_view> words) {
  if (!in.at(*words.begin())) {
    return false;
  }
  for (const std::string_view word : words) {
    in.expect(word);
  }
  return true;
}

void addOptions(Properties& options, const Properties& more) {
  for (const auto& option : more) {
    if (!options.insert(option).second) {
      throwUser(ErrorCode::WrongArguments, "Property '{}' is given twice for a load", option.first);
    }
  }
}

/// A clause of some words and a string, which stands for the option `key`.
void optionClause(TokenCursor& in, std::initializer_list<std::string_view> words,
                  std::string_view key, Properties& options) {
  if (acceptPhrase(in, words)) {
    options.emplace(key, in.expectString("a string"));
  }
}

std::string path(TokenCursor& in) {
  return in.expectString("a path");
}

std::string field(TokenCursor& in) {
  return in.at("@") ? "@" + userVariable(in).name : in.expectWord("a column's name");
}

ast::ExprPtr mappedValue(TokenCursor& in) {
  in.expect("=");
  return in.accept("DEFAULT") ? nullptr : expression(in);
}

ast::ColumnMapping mapping(TokenCursor& in) {
  return {.name = field(in), .value = mappedValue(in)};
}

void columnList(TokenCursor& in, ast::LoadColumns& columns) {
  if (in.accept("(")) {
    columns = loadColumns(in);
    in.expect(")");
  }
}

void setClause(TokenCursor& in, ast::LoadColumns& columns) {
  if (in.accept("SET")) {
    columns.mappings.append_range(in.at("(") ? in.parenthesizedList(mapping) : in.list(mapping));
  }
}

/// From INTO up to the delimiters.
void intoTable(TokenCursor& in, ast::LoadRows& rows) {
  in.expect("INTO");
  in.expect("TABLE");
  rows.table = tableName(in);
  rows.partitions = partitionNames(in);
  in.refuseIfAt("CHARACTER", R"(CHARACTER SET in a load; use the property "encoding")");
  if (in.atAny({"COLUMNS", "FIELDS"}) && !in.at("FROM", 1)) {
    in.take();
    optionClause(in, {"TERMINATED", "BY"}, "column_separator", rows.options);
    in.accept("OPTIONALLY");
    optionClause(in, {"ENCLOSED", "BY"}, "enclose", rows.options);
    // In MySQL it also makes a newline of \n, which Doris's escape does not.
    in.refuseIfAt("ESCAPED", R"(ESCAPED BY; use the property "escape")");
  }
  optionClause(in, {"LINES", "TERMINATED", "BY"}, "line_delimiter", rows.options);
}

ast::MergeType mergeType(TokenCursor& in) {
  if (in.accept("MERGE")) {
    return ast::MergeType::Merge;
  }
  return !in.accept("APPEND") && in.accept("DELETE") ? ast::MergeType::Delete
                                                     : ast::MergeType::Append;
}

/// Doris's grammar and its manual put PRECEDING FILTER on different sides of SET.
void conversionClauses(TokenCursor& in, ast::LoadRows& rows) {
  setClause(in, rows.columns);
  if (acceptPhrase(in, {"PRECEDING", "FILTER"})) {
    rows.precedingFilter = expression(in);
  }
  setClause(in, rows.columns);
  rows.where = whereClause(in);
  if (acceptPhrase(in, {"DELETE", "ON"})) {
    rows.deleteOn = expression(in);
  }
  if (acceptPhrase(in, {"ORDER", "BY"})) {
    rows.sequenceColumn = field(in);
  }
}

ast::LoadRows dataInfile(TokenCursor& in) {
  ast::LoadRows rows{.merge = mergeType(in)};
  in.expect("DATA");
  in.expect("INFILE");
  rows.paths = in.parenthesizedList(path);
  in.refuseIfAt("NEGATIVE", "NEGATIVE; negate the values in SET");
  intoTable(in, rows);
  if (acceptPhrase(in, {"FORMAT", "AS"})) {
    rows.options.emplace("format", in.expectNameOrString("a format"));
  }
  optionClause(in, {"COMPRESS_TYPE", "AS"}, "compress_type", rows.options);
  columnList(in, rows.columns);
  if (acceptPhrase(in, {"COLUMNS", "FROM", "PATH", "AS"})) {
    rows.pathFields = in.parenthesizedList(field);
  }
  conversionClauses(in, rows);
  if (in.accept("PROPERTIES")) {
    addOptions(rows.options, properties(in));
  }
  return rows;
}

ast::LoadLabel loadLabel(TokenCursor& in) {
  ast::LoadLabel result{.label = in.expectNameOrString("a label")};
  if (in.accept(".")) {
    result.database = std::exchange(result.label, in.expectWord("a label"));
  }
  result.inputs = in.parenthesizedList(dataInfile);
  if (in.accept("WITH")) {
    const Properties storage = storageProperties(in);
    for (ast::LoadRows& input : result.inputs) {
      addOptions(input.options, storage);
    }
  }
  if (in.accept("PROPERTIES")) {
    result.properties = properties(in);
  }
  optionClause(in, {"COMMENT"}, "comment", result.properties);
  return result;
}

ast::LoadData loadData(TokenCursor& in) {
  ast::LoadData result{.isLocal = in.accept("LOCAL")};
  ast::LoadRows& rows = result.input;
  in.expect("INFILE");
  rows.paths = {path(in)};
  for (const std::string_view word : {"REPLACE", "IGNORE"}) {
    in.refuseIfAt(word,
                  fmt::format("{} in LOAD DATA; the table's key decides what is replaced", word));
  }
  intoTable(in, rows);
  if (in.accept("IGNORE")) {
    rows.options.emplace("skip_lines", std::to_string(in.expectInteger("a number of lines")));
    if (!in.acceptAny({"LINES", "ROWS"})) {
      in.fail("LINES");
    }
  }
  columnList(in, rows.columns);
  setClause(in, rows.columns);
  if (in.accept("PROPERTIES")) {
    addOptions(rows.options, properties(in));
  }
  return result;
}

}  // namespace

ast::LoadColumns loadColumns(TokenCursor& in) {
  ast::LoadColumns columns;
  do {
    std::string name = field(in);
    if (in.at("=")) {
      columns.mappings.push_back({std::move(name), mappedValue(in)});
    } else {
      columns.fields.push_back(std::move(name));
    }
  } while (in.accept(","));
  return columns;
}

ast::Statement load(TokenCursor& in) {
  if (in.accept("DATA")) {
    return loadData(in);
  }
  if (!in.accept("LABEL")) {
    in.fail("LABEL or DATA");
  }
  return loadLabel(in);
}

ast::Statement showLoad(TokenCursor& in) {
  if (!in.accept("WARNINGS")) {
    return ast::ShowLoad{fromDatabase(in), listingClauses(in)};
  }
  ast::ShowLoadWarnings result{.database = fromDatabase(in)};
  if (in.accept("ON")) {
    result.url = in.expectString("a URL");
  } else if (acceptPhrase(in, {"WHERE", "LABEL", "="})) {
    result.label = in.expectString("a label");
  } else {
    in.fail("ON 'url' or WHERE LABEL = 'label'");
  }
  return result;
}

ast::CancelLoad cancelLoad(TokenCursor& in) {
  ast::CancelLoad result{.database = fromDatabase(in)};
  in.expect("WHERE");
  result.where = expression(in);
  return result;
}

}  // namespace tarn::grammar
