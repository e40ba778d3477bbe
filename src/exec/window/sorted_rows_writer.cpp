#include "exec/window/sorted_rows_writer.h"

#include <algorithm>
#include <utility>

#include "vector/reshape.h"

namespace tarn {
namespace {

/// Blocks of text double from this size, so that they are few.
constexpr size_t kFirstTextBytes = size_t{1} << 16;
constexpr size_t kLargestTextBytes = size_t{1} << 30;

}  // namespace

std::vector<SortKey> SortedRowsWriter::keysOf(const physical::Window& window) {
  std::vector<SortKey> keys;
  for (const ColumnId column : window.partitionBy) {
    keys.push_back({.column = column});
  }
  keys.append_range(window.orderBy);
  return keys;
}

SortedRowsWriter::SortedRowsWriter(const physical::Window& window, const Schema& schema,
                                   size_t rows, ArraySpace& space, MemoryReservation& memory)
    : schema_(schema),
      space_(space),
      memory_(memory),
      partitionOrder_(keysOf({.partitionBy = window.partitionBy}), schema),
      peerOrder_(window.orderBy, schema),
      rows_(rows),
      partitions_(rows, space),
      peers_(rows, space) {
  for (const Field& field : schema) {
    targets_.push_back({.values = space.zeroed(rows * widthOf(field.type.physical())),
                        .validity = space.zeroed(bits::wordsFor(rows) * sizeof(uint64_t))});
  }
}

void SortedRowsWriter::add(const Batch& batch) {
  for (uint32_t row = 0; row < batch.rows; ++row) {
    const Batch& before = row == 0 ? previous_ : batch;
    const uint32_t rowBefore = row == 0 ? previous_.rows - 1 : row - 1;
    const bool startsPartition =
        before.rows == 0 || partitionOrder_.precedes(before, rowBefore, batch, row);
    partitions_.add(1, startsPartition);
    peers_.add(1, startsPartition || peerOrder_.precedes(before, rowBefore, batch, row));
  }
  for (const auto& [column, target] : std::views::zip(batch.columns, targets_)) {
    copy(column, target);
  }
  added_ += batch.rows;
  previous_ = batch;
  space_.rest();
}

void SortedRowsWriter::copy(const ColumnPtr& column, Target& target) {
  const size_t rows = column->size();
  if (column->type().isNested()) {
    target.nestedParts.push_back(detach(column));
    memory_.grow(2 * target.nestedParts.back()->retainedBytes());
    return;
  }
  if (column->physical() == Physical::String) {
    std::transform(column->values<StringView>(), column->values<StringView>() + rows,
                   target.values.as<StringView>() + added_,
                   [&](const StringView& text) { return store(text, target); });
  } else {
    const size_t width = widthOf(column->physical());
    std::copy_n(column->data().as(), rows * width, target.values.as() + (added_ * width));
  }
  for (size_t row = 0; row < rows; ++row) {
    if (!column->isNull(row)) {
      bits::set(target.validity.as<uint64_t>(), added_ + row);
    }
  }
}

StringView SortedRowsWriter::store(const StringView& text, Target& target) {
  if (text.isInline()) {
    return text;
  }
  const size_t block = target.text.empty() ? 0 : target.text.back().size();
  if (target.textUsed + text.size() > block) {
    target.text.push_back(space_.zeroed(
        std::max<size_t>(text.size(), std::clamp(2 * block, kFirstTextBytes, kLargestTextBytes))));
    target.textUsed = 0;
  }
  char* copy = target.text.back().as<char>() + target.textUsed;
  target.textUsed += text.size();
  std::ranges::copy(text.view(), copy);
  return StringView({copy, text.size()});
}

ArrangedRows SortedRowsWriter::finish() && {
  Batch rows{.rows = rows_};
  for (const auto& [field, target] : std::views::zip(schema_, targets_)) {
    rows.columns.push_back(field.type.isNested()
                               ? concatenate(field.type, target.nestedParts)
                               : Column::flat(field.type, rows_, target.values, target.validity,
                                              ownStrings(std::move(target.text))));
  }
  return {
      .rows = std::move(rows), .partitions = std::move(partitions_), .peers = std::move(peers_)};
}

}  // namespace tarn
