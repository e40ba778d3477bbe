// SHOW TABLE STATS, SHOW COLUMN STATS and SHOW COLUMN HISTOGRAM, with Doris's columns. Tarn counts
// neither queries nor changed rows, so it gives NULL, or the change in the number of rows.
#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/ranges.h>

#include "catalog/statistics/summary_records.h"
#include "session/local_time.h"
#include "session/statements/listing.h"
#include "session/statements/statements.h"
#include "session/statistics/analyzed_table.h"

namespace tarn {
namespace {

Value shownSample(const Value& value) {
  if (value.isNull()) {
    return Value::null(TypeKind::String);
  }
  return Value::string(
      value.type().is(TypeKind::Binary)
          ? fmt::format("0x{:02X}", fmt::join(std::as_bytes(std::span(value.asBytes())), ""))
          : value.toString());
}

Value triggerOf(const SummaryRecord& record) {
  return Value::string(record.isAutomatic ? "SYSTEM" : "MANUAL");
}

/// Each with its share of the rows.
Value hotValuesOf(const ColumnSummary& summary) {
  std::vector<std::string> items;
  for (const auto& [value, rows] : summary.frequent) {
    items.push_back(fmt::format("{}:{:.4g}", shownSample(value).asBytes(), rows / summary.rows));
  }
  return Value::string(fmt::to_string(fmt::join(items, ";")));
}

class StatisticsListing {
 public:
  using enum TypeKind;

  StatisticsListing(const ast::StatisticsTarget& target, StatementContext& context)
      : context_(context), choice_(choiceOf(target, context)), table_(choice_, context) {}

  Result ofTable() {
    const std::vector<SummaryRecord> records = table_.records("", SummaryDetail::Counts);
    std::vector<Result::Row> rows;
    if (!records.empty()) {
      const SummaryRecord& newest = newestOf(records);
      rows.push_back(
          {changeSince(newest, table_.table()), Value::null(BigInt), Value::bigInt(newest.rows),
           Value::null(DateTime),
           Value::string(fmt::format(
               "[{}]", fmt::join(records | std::views::transform(&SummaryRecord::column), ", "))),
           triggerOf(newest), shownTruth(hasNewPartition()), shownTruth(false),
           shownTruth(context_.variables().enableAutoAnalyze), timeOf(newest),
           areCurrent(records, table_.table().rowsVersion())});
    }
    return Result::ofRows({{"updated_rows", BigInt},
                           {"query_times", BigInt},
                           {"row_count", BigInt},
                           {"updated_time", DateTime},
                           {"columns", String},
                           {"trigger", String},
                           {"new_partition", String},
                           {"user_inject", String},
                           {"enable_auto_analyze", String},
                           {"last_analyze_time", DateTime},
                           {"is_current", String}},
                          rows);
  }

  /// It also lists those that have no statistics.
  Result ofPartitions() {
    std::vector<Result::Row> rows;
    for (const size_t position : table_.chosenPartitions()) {
      const auto& [name, version] = table_.partitions()->list()[position];
      const std::vector<SummaryRecord> records = table_.records(name, SummaryDetail::Counts);
      if (records.empty()) {
        rows.push_back(
            {Value::string(name), Value::null(BigInt), Value::null(BigInt), shownTruth(false)});
        continue;
      }
      const SummaryRecord& newest = newestOf(records);
      rows.push_back({Value::string(name), changeInPartition(newest, position),
                      Value::bigInt(newest.rows), areCurrent(records, version)});
    }
    return Result::ofRows({{"partition_name", String},
                           {"updated_rows", BigInt},
                           {"row_count", BigInt},
                           {"is_current", String}},
                          rows);
  }

  Result ofColumns() {
    std::vector<Result::Row> rows;
    for (const SummaryRecord& record : table_.records("", SummaryDetail::Spread)) {
      const ColumnSummary summary = summaryOf(record);
      rows.push_back({Value::string(record.column), Value::string(choice_.table.table),
                      Value::bigInt(record.rows), Value::bigInt(record.distinct),
                      Value::bigInt(record.nulls), Value::bigInt(record.bytes),
                      Value::floating(Double, summary.bytes / std::max(summary.rows, 1.0)),
                      shownSample(summary.min), shownSample(summary.max),
                      Value::string(summary.isSampled() ? "SAMPLE" : "FULL"),
                      Value::string("FUNDAMENTALS"), triggerOf(record), Value::null(BigInt),
                      timeOf(record), changeSince(record, table_.table()),
                      Value::bigInt(record.rows), Value::string(record.version),
                      hotValuesOf(summary)});
    }
    return Result::ofRows({{"column_name", String},
                           {"index_name", String},
                           {"count", BigInt},
                           {"ndv", BigInt},
                           {"num_null", BigInt},
                           {"data_size", BigInt},
                           {"avg_size_byte", Double},
                           {"min", String},
                           {"max", String},
                           {"method", String},
                           {"type", String},
                           {"trigger", String},
                           {"query_times", BigInt},
                           {"updated_time", DateTime},
                           {"update_rows", BigInt},
                           {"last_analyze_row_count", BigInt},
                           {"last_analyze_version", String},
                           {"hot_values", String}},
                          rows);
  }

  Result ofColumnsInPartitions() {
    std::vector<Result::Row> rows;
    for (const size_t position : table_.chosenPartitions()) {
      const std::string& name = table_.partitions()->list()[position].name;
      for (const SummaryRecord& record : table_.records(name, SummaryDetail::Spread)) {
        const ColumnSummary summary = summaryOf(record);
        rows.push_back({Value::string(record.column), Value::string(name),
                        Value::string(choice_.table.table), Value::bigInt(record.rows),
                        Value::bigInt(record.distinct), Value::bigInt(record.nulls),
                        shownSample(summary.min), shownSample(summary.max),
                        Value::bigInt(record.bytes), timeOf(record),
                        changeInPartition(record, position), triggerOf(record)});
      }
    }
    return Result::ofRows({{"column_name", String},
                           {"partition_name", String},
                           {"index_name", String},
                           {"count", BigInt},
                           {"ndv", BigInt},
                           {"num_null", BigInt},
                           {"min", String},
                           {"max", String},
                           {"data_size", BigInt},
                           {"updated_time", DateTime},
                           {"update_rows", BigInt},
                           {"trigger", String}},
                          rows);
  }

  /// A row for each bucket.
  Result ofHistograms() {
    std::vector<Result::Row> rows;
    for (const SummaryRecord& record : table_.records("", SummaryDetail::Spread)) {
      const ColumnSummary summary = summaryOf(record);
      const std::vector<Value>& edges = summary.histogram;
      for (size_t end = 1; end < edges.size(); ++end) {
        rows.push_back(
            {Value::string(record.column), shownSample(edges[end - 1]), shownSample(edges[end]),
             Value::floating(Double, summary.otherRows() / static_cast<double>(edges.size() - 1))});
      }
    }
    return Result::ofRows(
        {{"column_name", String}, {"lower", String}, {"upper", String}, {"count", Double}}, rows);
  }

 private:
  static const SummaryRecord& newestOf(std::span<const SummaryRecord> records) {
    return *std::ranges::max_element(records, {}, &SummaryRecord::collectedAt);
  }

  /// NULL for a source without versions.
  static Value areCurrent(std::span<const SummaryRecord> records, const std::string& version) {
    const auto isCurrent = [&](const SummaryRecord& record) { return record.version == version; };
    return version.empty() ? Value::null(String)
                           : shownTruth(std::ranges::all_of(records, isCurrent));
  }

  static Value changeSince(const SummaryRecord& record, const Table& table) {
    return Value::bigInt(std::abs(std::llround(table.estimatedRows()) - record.estimatedRows));
  }

  Value changeInPartition(const SummaryRecord& record, size_t position) {
    const TablePartitions& partitions = *table_.partitions();
    return record.version == partitions.list()[position].version
               ? Value::bigInt(0)
               : changeSince(record, *partitions.only({&position, 1}));
  }

  bool hasNewPartition() {
    return table_.isSummedFromPartitions() &&
           std::ranges::any_of(table_.partitions()->list(), [&](const PartitionVersion& partition) {
             return table_.records(partition.name, SummaryDetail::Counts).empty();
           });
  }

  Value timeOf(const SummaryRecord& record) const {
    return localDateTime(record.collectedAt, context_.settings().timeZone);
  }

  ColumnSummary summaryOf(const SummaryRecord& record) const {
    const Schema& schema = table_.table().reference().schema;
    return loadSummary(record, std::ranges::find(schema, record.column, &Field::name)->type);
  }

  StatementContext& context_;
  StatisticsChoice choice_;
  AnalyzedTable table_;
};

}  // namespace

Result run(const ast::ShowStatistics& statement, StatementContext& context) {
  using Subject = ast::ShowStatistics::Subject;
  StatisticsListing listing(statement.target, context);
  const bool isByPartition = statement.target.partitions.has_value();
  if (statement.subject == Subject::Table) {
    return isByPartition ? listing.ofPartitions() : listing.ofTable();
  }
  if (statement.subject == Subject::Columns) {
    return isByPartition ? listing.ofColumnsInPartitions() : listing.ofColumns();
  }
  if (isByPartition) {
    throwUser(ErrorCode::NotSupported, "SHOW COLUMN HISTOGRAM is only of a whole table");
  }
  return listing.ofHistograms();
}

}  // namespace tarn
