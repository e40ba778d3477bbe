#include "connector/filescan/column_profile.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "connector/filescan/column_sample.h"
#include "connector/filescan/distinct_estimate.h"
#include "connector/filescan/schema_merge.h"
#include "vector/dispatch.h"
#include "vector/hash.h"

namespace tarn {
namespace {

/// Enough to see that a column which is constant in each row group has many values.
constexpr size_t kMostEdges = 4096;

/// What the footers say about a column.
struct FooterFacts {
  ColumnBounds bounds{.mayHaveNulls = false, .mayHaveValues = false};
  /// The row groups' minimums, which are mostly values that occur.
  std::set<Value> edges;
  double mostDistinctInChunk = 0;

  void add(ColumnBounds part) {
    bounds.mayHaveNulls |= part.mayHaveNulls;
    if (!part.mayHaveValues) {
      return;
    }
    if (part.min && edges.size() < kMostEdges) {
      edges.insert(*part.min);
    }
    const bool isFirst = !std::exchange(bounds.mayHaveValues, true);
    bounds.extremesOccur = part.extremesOccur && (isFirst || bounds.extremesOccur);
    if (isFirst || !part.min || (bounds.min && *part.min < *bounds.min)) {
      bounds.min = std::move(part.min);
    }
    if (isFirst || !part.max || (bounds.max && *part.max > *bounds.max)) {
      bounds.max = std::move(part.max);
    }
  }
};

FooterFacts readFooters(const TableFiles& table, ColumnId column, const Settings& settings) {
  FooterFacts facts;
  table.store.forEachMetadata(table.pinned, settings, [&](size_t, const FileMetadata& metadata) {
    const std::optional<size_t> position = matchColumns(table.schema, metadata.schema())[column];
    for (size_t group = 0; group < metadata.rowGroups(); ++group) {
      if (!position) {
        facts.add({.mayHaveValues = false});
        continue;
      }
      const ChunkId chunk{.rowGroup = group, .column = *position};
      facts.add(metadata.bounds(chunk, settings.timeZone));
      facts.mostDistinctInChunk =
          std::max(facts.mostDistinctInChunk,
                   static_cast<double>(metadata.distinctValues(chunk).value_or(0)));
    }
  });
  return facts;
}

/// How many values there is room for between the bounds, if they are integers.
std::optional<double> rangeSize(const ColumnBounds& bounds) {
  if (!bounds.min || !bounds.max || !isInteger(bounds.min->type().physical())) {
    return std::nullopt;
  }
  return static_cast<double>(static_cast<UInt128>(bounds.max->asInteger()) -
                             static_cast<UInt128>(bounds.min->asInteger())) +
         1;
}

bool ascends(const Column& sample) {
  auto values = std::views::iota(size_t{0}, sample.size()) |
                std::views::filter([&](size_t row) { return !sample.isNull(row); }) |
                std::views::transform([&](size_t row) { return sample.valueAt(row); });
  return std::ranges::is_sorted(values);
}

ColumnEstimate estimateFrom(const ColumnSample& sample, const FooterFacts& facts, double rows) {
  const size_t size = sample.values->size();
  std::vector<uint64_t> hashes(size);
  hashColumn(sample.values, hashes.data());
  std::vector<SampledValue> values;
  for (size_t row = 0; row < size; ++row) {
    if (!sample.values->isNull(row)) {
      values.push_back({.hash = hashes[row], .stretch = sample.stretchOfRow[row]});
    }
  }
  const double present = static_cast<double>(values.size()) / static_cast<double>(size);
  if (values.empty()) {
    return {.nullFraction = 1};
  }
  const double stretches = sample.stretchOfRow.back() + 1;
  const double most = std::min(rows * present, rangeSize(facts.bounds).value_or(rows));
  const double distinct = estimateDistinct(
      values, {.tableRows = rows * present,
               .stretchRows = static_cast<double>(sample.coveredRows) * present / stretches,
               .stretches = stretches,
               .most = most});
  const double least = std::max(facts.mostDistinctInChunk, static_cast<double>(facts.edges.size()));
  return {.distinctValues = std::min(std::max(distinct, least), most),
          .nullFraction = 1 - present,
          .ascends = ascends(*sample.values)};
}

}  // namespace

size_t ColumnProfile::retainedBytes() const {
  const auto bytesOf = [](const std::optional<Value>& bound) {
    return bound && !bound->isNull() && bound->type().isBytes() ? bound->asBytes().size() : 0;
  };
  return sizeof(*this) + bytesOf(statistics.bounds.min) + bytesOf(statistics.bounds.max) +
         (sample ? sample->retainedBytes() : 0);
}

ColumnProfile profileColumn(const TableFiles& table, ColumnId column, const Settings& settings) {
  if (const Type& type = table.schema[column].type; !type.isComparable() || type.isNested()) {
    return {};
  }
  const FooterFacts facts = readFooters(table, column, settings);
  const auto rows = static_cast<double>(table.fileStarts.back());
  ColumnProfile profile{.statistics = {.bounds = facts.bounds}};
  if (const std::optional<ColumnSample> sample = sampleColumn(table, column, settings)) {
    profile.statistics.estimate = estimateFrom(*sample, facts, rows);
    profile.sample = sample->values;
  } else if (const std::optional<double> range = rangeSize(facts.bounds)) {
    profile.statistics.estimate.distinctValues = std::min(*range, rows);
  }
  return profile;
}

}  // namespace tarn
