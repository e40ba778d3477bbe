// ANALYZE, and the statements that show and drop what it collects.
#include <utility>

#include "base/error.h"
#include "sql/grammar.h"

namespace tarn::grammar {
namespace {

constexpr uint64_t kWholePercent = 100;

std::optional<std::vector<std::string>> partitionsIn(TokenCursor& in) {
  if (!in.acceptAny({"PARTITION", "PARTITIONS"})) {
    return std::nullopt;
  }
  if (in.acceptAll({"(", "*"})) {
    in.expect(")");
    return std::vector<std::string>();
  }
  const auto name = [](TokenCursor& in) { return in.expectNameOrString("a partition's name"); };
  return in.at("(") ? in.parenthesizedList(name) : std::vector{name(in)};
}

/// Doris has the partitions before the columns in some statements, and after them in others.
ast::StatisticsTarget statisticsTarget(TokenCursor& in) {
  if (in.at(TokenKind::String)) {
    in.refuse("statistics of a path; name its table through a catalog");
  }
  ast::StatisticsTarget result{.table = tableName(in), .partitions = partitionsIn(in)};
  if (in.at("(")) {
    result.columns = columnNames(in);
  }
  if (!result.partitions) {
    result.partitions = partitionsIn(in);
  }
  return result;
}

void sample(TokenCursor& in, ast::Analyze& result) {
  const bool isPercent = in.accept("PERCENT");
  if (!isPercent && !in.accept("ROWS")) {
    in.fail("ROWS or PERCENT");
  }
  const uint64_t size = in.expectInteger("the size of the sample");
  if (size == 0 || (isPercent && size > kWholePercent) || result.sampleRows ||
      result.samplePercent) {
    throwUser(ErrorCode::WrongArguments,
              "ANALYZE takes one sample: of ROWS above 0, or of a PERCENT from 1 to 100");
  }
  (isPercent ? result.samplePercent : result.sampleRows) = size;
}

ast::Analyze analyze(TokenCursor& in) {
  ast::Analyze result{.isOfDatabase = in.accept("DATABASE")};
  if (result.isOfDatabase) {
    result.target.table = in.expectDottedName("a database's name", 2);
  } else if (in.accept("TABLE")) {
    result.target = statisticsTarget(in);
  } else {
    in.fail("TABLE or DATABASE");
  }
  while (in.accept("WITH")) {
    if (in.accept("SAMPLE")) {
      sample(in, result);
    } else if (in.accept("SYNC")) {
      result.isSync = true;
    } else if (in.accept("INCREMENTAL")) {
      result.isIncremental = true;
    } else if (in.atAny({"PERIOD", "CRON", "BUCKETS", "SQL"})) {
      in.refuse("ANALYZE WITH " + in.peek().key);
    } else if (!in.acceptAny({"FULL", "HISTOGRAM"})) {
      in.fail("SYNC, SAMPLE or INCREMENTAL");
    }
  }
  in.refuseIfAt("PROPERTIES", "ANALYZE with PROPERTIES");
  return result;
}

ast::ShowAnalyze showAnalyze(TokenCursor& in) {
  ast::ShowAnalyze result{.isAutomatic = in.accept("AUTO")};
  in.expect("ANALYZE");
  if (in.at("TASK") && in.at("STATUS", 1)) {
    in.refuse("SHOW ANALYZE TASK STATUS");
  }
  if (in.at(TokenKind::Integer)) {
    result.job = in.expectInteger("a job's id");
  } else if (in.atName()) {
    result.table = tableName(in);
  }
  result.clauses = listingClauses(in);
  return result;
}

}  // namespace

std::optional<ast::Statement> statisticsStatement(TokenCursor& in) {
  using enum ast::ShowStatistics::Subject;
  if (in.accept("ANALYZE")) {
    return analyze(in);
  }
  if (in.acceptAll({"SHOW", "TABLE", "STATS"})) {
    return ast::ShowStatistics{Table, statisticsTarget(in)};
  }
  if (in.acceptAll({"SHOW", "COLUMN", "STATS"}) ||
      in.acceptAll({"SHOW", "COLUMN", "CACHED", "STATS"})) {
    return ast::ShowStatistics{Columns, statisticsTarget(in)};
  }
  if (in.acceptAll({"SHOW", "COLUMN", "HISTOGRAM"})) {
    return ast::ShowStatistics{Histograms, statisticsTarget(in)};
  }
  if (in.at("SHOW") && (in.at("ANALYZE", 1) || (in.at("AUTO", 1) && in.at("ANALYZE", 2)))) {
    in.take();
    return showAnalyze(in);
  }
  if (in.acceptAll({"DROP", "STATS"})) {
    return ast::DropStatistics{statisticsTarget(in)};
  }
  if (in.acceptAll({"DROP", "EXPIRED", "STATS"})) {
    return ast::DropStatistics{};
  }
  if (in.acceptAll({"KILL", "ANALYZE"})) {
    return ast::KillAnalyze{in.expectInteger("a job's id")};
  }
  return std::nullopt;
}

}  // namespace tarn::grammar
