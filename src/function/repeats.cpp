#include "function/repeats.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "vector/hash.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

constexpr size_t kSlotsPerRow = 4;

struct Repeats {
  /// The rows to compute, in order.
  std::vector<uint32_t> firstRows;
  /// For each row, the one of those that has its text.
  std::vector<uint32_t> places;
};

/// A slot remembers only its latest text, so a few repeats are missed.
Repeats findRepeats(const ColumnPtr& column) {
  const ColumnPtr flat = decode(column);
  const auto* texts = flat->values<StringView>();
  const auto agree = [&](size_t row, size_t other) {
    return flat->isNull(row) ? flat->isNull(other)
                             : !flat->isNull(other) && texts[row] == texts[other];
  };
  std::vector<uint64_t> hashes(flat->size());
  hashColumn(flat, hashes.data());
  std::vector<uint32_t> slots(std::bit_ceil(flat->size() * kSlotsPerRow), kNoRow);
  Repeats repeats{.places = std::vector<uint32_t>(flat->size())};
  for (uint32_t row = 0; row < flat->size(); ++row) {
    uint32_t& place = slots[hashes[row] & (slots.size() - 1)];
    if (place == kNoRow || !agree(row, repeats.firstRows[place])) {
      place = repeats.firstRows.size();
      repeats.firstRows.push_back(row);
    }
    repeats.places[row] = place;
  }
  return repeats;
}

}  // namespace

ScalarKernel oncePerText(ScalarKernel kernel) {
  return [kernel = std::move(kernel)](std::span<const ColumnPtr> arguments, size_t rows) {
    if (!std::ranges::all_of(arguments.subspan(1), &Column::isConstant)) {
      return kernel(arguments, rows);
    }
    const Repeats repeats = findRepeats(arguments.front());
    if (repeats.firstRows.size() == rows) {
      return kernel(arguments, rows);
    }
    const Batch all{.columns = {arguments.begin(), arguments.end()}, .rows = rows};
    const Batch some = take(all, repeats.firstRows);
    return take(kernel(some.columns, some.rows), repeats.places);
  };
}

}  // namespace tarn
