#include "connector/iceberg/write/column_metrics.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>

#include <simdutf.h>

#include "connector/iceberg/stored_values.h"

namespace tarn::iceberg {
namespace {

/// Longer strings are shortened: every query of a reader fetches the bounds of all files.
constexpr size_t kMostBoundBytes = 32;

/// The row groups of a file, taken together.
struct ColumnSummary {
  std::optional<int64_t> nulls = 0;
  std::optional<Value> min;
  std::optional<Value> max;
  bool isBounded = true;

  void add(const ColumnBounds& group, int64_t rows) {
    if (!group.mayHaveValues) {
      nulls = nulls.transform([&](int64_t sum) { return sum + rows; });
      return;
    }
    if (group.mayHaveNulls) {
      nulls.reset();
    }
    if (!group.min || !group.max) {
      isBounded = false;
      return;
    }
    min = min ? std::min(*min, *group.min) : *group.min;
    max = max ? std::max(*max, *group.max) : *group.max;
  }
};

ColumnSummary summarizeColumn(const FileMetadata& footer, size_t column) {
  const std::span<const uint64_t> starts = footer.rowGroupStarts();
  ColumnSummary summary;
  for (size_t group = 0; group < footer.rowGroups(); ++group) {
    summary.add(footer.bounds({.rowGroup = group, .column = column}, "UTC"),
                static_cast<int64_t>(starts[group + 1] - starts[group]));
  }
  return summary;
}

bool isValueOf(const Type& type, std::string_view bytes) {
  return type.is(TypeKind::Binary) || simdutf::validate_utf8(bytes.data(), bytes.size());
}

std::string shortenDown(std::string_view bytes, const Type& type) {
  std::string_view bound = bytes.substr(0, kMostBoundBytes);
  while (!isValueOf(type, bound)) {
    bound.remove_suffix(1);
  }
  return std::string(bound);
}

/// A prefix with its last byte raised; nothing if none can be.
std::optional<std::string> shortenUp(std::string_view bytes, const Type& type) {
  if (bytes.size() <= kMostBoundBytes && isValueOf(type, bytes)) {
    return std::string(bytes);
  }
  for (std::string bound(bytes.substr(0, kMostBoundBytes)); !bound.empty(); bound.pop_back()) {
    const auto raised = static_cast<uint8_t>(bound.back() + 1);
    bound.back() = static_cast<char>(raised);
    if (raised != 0 && isValueOf(type, bound)) {
      return bound;
    }
  }
  return std::nullopt;
}

void addBounds(const ColumnDefinition& column, const Value& min, const Value& max,
               ColumnMetrics& metrics) {
  const Type& type = column.type;
  if (!type.isBytes()) {
    metrics.lowerBounds[column.id] = encodeInteger(min.asInteger(), type);
    metrics.upperBounds[column.id] = encodeInteger(max.asInteger(), type);
  } else if (std::optional<std::string> upper = shortenUp(max.asBytes(), type)) {
    metrics.lowerBounds[column.id] = shortenDown(min.asBytes(), type);
    metrics.upperBounds[column.id] = *std::move(upper);
  }
}

}  // namespace

std::vector<std::optional<size_t>> findColumns(std::span<const ColumnDefinition> columns,
                                               const FileMetadata& footer) {
  std::map<int32_t, std::optional<size_t>> byId;
  for (size_t position = 0; const int32_t id : footer.fieldIds()) {
    byId[id] = position++;
  }
  std::vector<std::optional<size_t>> positions;
  for (const ColumnDefinition& column : columns) {
    positions.push_back(byId[column.id]);
  }
  return positions;
}

ColumnMetrics metricsOf(std::span<const ColumnDefinition> columns, const FileMetadata& footer) {
  const auto rows = static_cast<int64_t>(footer.rows());
  const std::vector<std::optional<size_t>> positions = findColumns(columns, footer);
  ColumnMetrics metrics;
  for (const auto& [column, position] : std::views::zip(columns, positions)) {
    if (column.type.isNested()) {
      continue;
    }
    const ColumnSummary summary =
        position ? summarizeColumn(footer, *position) : ColumnSummary{.nulls = rows};
    metrics.valueCounts[column.id] = rows;
    if (summary.nulls) {
      metrics.nullCounts[column.id] = *summary.nulls;
    }
    // A footer does not say whether there is a NaN, which engines take for the greatest number.
    if (summary.isBounded && summary.min && !column.type.isFloating()) {
      addBounds(column, *summary.min, *summary.max, metrics);
    }
  }
  return metrics;
}

}  // namespace tarn::iceberg
