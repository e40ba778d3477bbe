#include "connector/filescan/index_pruning.h"

#include <algorithm>

#include "connector/filescan/row_ranges.h"

namespace tarn {
namespace {

/// Of so many values, one would pass the usual Bloom filter anyway.
constexpr size_t kMostProbedValues = 100;

}  // namespace

bool IndexPruning::probes(const FilterChain& filters, ColumnId column) {
  const size_t values = filters.requiredValues(column).size();
  return values > 0 && values <= kMostProbedValues;
}

void IndexPruning::add(ColumnId column, std::unique_ptr<ChunkIndex> index) {
  indexes_.emplace_back(column, std::move(index));
}

IndexPruning::Stretch IndexPruning::enter(uint64_t row) {
  uint64_t end = UINT64_MAX;
  for (const auto& [column, index] : indexes_) {
    const size_t run = partHolding(index->runStarts(), row);
    bounds_[column] = index->bounds(run);
    end = std::min(end, index->runStarts()[run + 1]);
  }
  const auto mayHoldValue = [&](const auto& entry) {
    const auto& [column, index] = entry;
    const size_t run = partHolding(index->runStarts(), row);
    return !probes(filters_, column) ||
           std::ranges::any_of(filters_.requiredValues(column),
                               [&](const Value& value) { return index->mayContain(run, value); });
  };
  return {end, filters_.enter(bounds_) && std::ranges::all_of(indexes_, mayHoldValue)};
}

}  // namespace tarn
