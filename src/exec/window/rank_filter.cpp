#include "exec/window/rank_filter.h"

#include <algorithm>
#include <ranges>

#include "vector/reshape.h"

namespace tarn {
namespace {

/// A partition's slot, key and heap, roughly.
constexpr size_t kBytesPerPartition = 96;

std::vector<Type> partitionTypes(const physical::Window& window, const Schema& schema) {
  const auto typeOf = [&](ColumnId column) { return schema[column].type; };
  return std::ranges::to<std::vector>(window.partitionBy | std::views::transform(typeOf));
}

}  // namespace

RankFilter::RankFilter(const physical::Window& window, const Schema& schema, QueryContext& context)
    : window_(window),
      order_(window.orderBy, schema),
      layout_(partitionTypes(window, schema), {}),
      partitions_(layout_, context.memory(), context.settings().enableDictionaryExecution),
      memory_(context.memory(), "a window"),
      mostBytes_(context.bufferBytes()) {}

Batch RankFilter::contenders(const Batch& input) {
  const Batch keys = pick(input, window_.partitionBy);
  const uint32_t* partitions = keys.columns.empty() ? nullptr : partitions_.group(keys, arena_);
  best_.resize(std::max<size_t>(partitions_.table().size(), 1));

  const std::vector<uint64_t> prefixes = order_.prefixes(input);
  std::vector<uint32_t> kept;
  for (uint32_t row = 0; row < input.rows; ++row) {
    std::vector<uint64_t>& heap = best_[partitions == nullptr ? 0 : partitions[row]];
    if (heap.size() < *window_.rankLimit) {
      heap.push_back(prefixes[row]);
      ++prefixCount_;
    } else if (prefixes[row] <= heap.front()) {
      std::ranges::pop_heap(heap);
      heap.back() = prefixes[row];
    } else {
      continue;
    }
    std::ranges::push_heap(heap);
    kept.push_back(row);
  }
  memory_.resize((best_.size() * kBytesPerPartition) + (prefixCount_ * sizeof(uint64_t)) +
                 arena_.allocatedBytes());
  return kept.size() == input.rows ? input : take(input, kept);
}

bool RankFilter::isFull() const {
  return memory_.bytes() > mostBytes_;
}

}  // namespace tarn
