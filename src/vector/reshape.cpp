#include "vector/reshape.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <unordered_set>

#include "base/work_scope.h"
#include "vector/dispatch.h"
#include "vector/string_arena.h"

namespace tarn {
namespace {

/// Far below what offsets can count, as repeating one long array in many rows soon gets here.
constexpr size_t kMostItems = size_t{1} << 30;

template <typename T>
Buffer gather(const T* __restrict values, Rows rows) {
  Buffer result = Buffer::allocate<T>(rows.size());
  T* __restrict out = result.as<T>();
#pragma clang loop unroll_count(4) vectorize(disable)
  for (size_t i = 0; i < rows.size(); ++i) {
    out[i] = values[rows[i]];
  }
  return result;
}

ColumnPtr takeNested(const Column& column, Rows rows, Buffer validity) {
  Buffer offsets;
  std::vector<uint32_t> items;
  if (column.data()) {
    size_t total = 0;
    for (const uint32_t row : rows) {
      total += column.offsets()[row + 1] - column.offsets()[row];
    }
    if (total > kMostItems) {
      throwError(ErrorKind::Resource, ErrorCode::OutOfMemory,
                 "The arrays or maps of one column pass the limit of {} elements at a time",
                 kMostItems);
    }
    items.reserve(total);
    offsets = Buffer::zeroed<uint32_t>(rows.size() + 1);
    for (size_t i = 0; i < rows.size(); ++i) {
      items.append_range(
          std::views::iota(column.offsets()[rows[i]], column.offsets()[rows[i] + 1]));
      offsets.as<uint32_t>()[i + 1] = items.size();
    }
  }
  std::vector<ColumnPtr> children;
  for (const ColumnPtr& child : column.children()) {
    children.push_back(take(child, offsets ? Rows(items) : rows));
  }
  return Column::nested(column.type(), rows.size(), offsets, std::move(children),
                        std::move(validity));
}

ColumnPtr takeFlat(const Column& column, Rows rows, Buffer validity) {
  if (column.physical() == Physical::Nested) {
    return takeNested(column, rows, std::move(validity));
  }
  Buffer values = dispatchScalar(column.physical(),
                                 [&]<typename T> { return gather(column.values<T>(), rows); });
  return heldLike(column, rows.size(), std::move(values), std::move(validity));
}

Buffer concatenateValidity(std::span<const ColumnPtr> parts, size_t size) {
  if (std::ranges::none_of(parts, &Column::mayHaveNulls)) {
    return {};
  }
  Buffer validity = bits::allSet(size);
  for (size_t start = 0; const ColumnPtr& part : parts) {
    throwIfWorkCancelled();
    forEachNull(*part, [&](size_t row) { bits::clear(validity.as<uint64_t>(), start + row); });
    start += part->size();
  }
  return validity;
}

ColumnPtr concatenateNested(const Type& type, std::span<const ColumnPtr> parts, size_t size) {
  const std::span<const Field> fields = type.children();
  const Buffer offsets = type.is(TypeKind::Struct) ? Buffer() : Buffer::zeroed<uint32_t>(size + 1);
  std::vector<std::vector<ColumnPtr>> childParts(fields.size());
  for (size_t start = 0; const ColumnPtr& encoded : parts) {
    throwIfWorkCancelled();
    // Taking every row makes the part's offsets start at zero and cover its children.
    const ColumnPtr part = take(flatten(encoded), sequence(0, encoded->size()));
    for (size_t row = 1; offsets && row <= part->size(); ++row) {
      offsets.as<uint32_t>()[start + row] = offsets.as<uint32_t>()[start] + part->offsets()[row];
    }
    for (size_t i = 0; i < fields.size(); ++i) {
      childParts[i].push_back(part->children()[i]);
    }
    start += part->size();
  }
  std::vector<ColumnPtr> children;
  children.reserve(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    children.push_back(concatenate(fields[i].type, childParts[i]));
  }
  return Column::nested(type, size, offsets, std::move(children), concatenateValidity(parts, size));
}

StringOwners mergeOwners(std::span<const ColumnPtr> parts) {
  std::unordered_set<const void*> seen;
  std::vector<Buffer> owners;
  for (const ColumnPtr& part : parts) {
    if (part->strings() && seen.insert(part->strings().get()).second) {
      owners.append_range(*part->strings());
    }
  }
  return ownStrings(std::move(owners));
}

ColumnPtr detachStrings(const Column& column) {
  const std::span views(column.values<StringView>(), column.size());
  // A string that neighbouring rows share, as all of a constant's do, is copied once.
  const auto repeats = [&](size_t row) {
    return row > 0 && views[row].tail() == views[row - 1].tail() &&
           views[row].head() == views[row - 1].head();
  };
  size_t longBytes = 0;
  for (size_t row = 0; row < views.size(); ++row) {
    longBytes += views[row].isInline() || repeats(row) ? 0 : views[row].size();
  }
  StringArena arena;
  arena.reserve(longBytes);
  const Buffer copies = Buffer::allocate<StringView>(views.size());
  auto* out = copies.as<StringView>();
  for (size_t row = 0; row < views.size(); ++row) {
    out[row] = !views[row].isInline() && repeats(row) ? out[row - 1] : arena.store(views[row]);
  }
  return Column::flat(column.type(), views.size(), copies, column.validity(), arena.owners());
}

}  // namespace

std::vector<uint32_t> sequence(size_t start, size_t count) {
  std::vector<uint32_t> rows(count);
  std::ranges::iota(rows, static_cast<uint32_t>(start));
  return rows;
}

ColumnPtr decode(const ColumnPtr& column) {
  if (column->isFlat()) {
    return column;
  }
  if (column->isDictionary()) {
    return takeFlat(*column->base(), {column->indices(), column->size()}, column->validity());
  }
  return takeFlat(*column->base(), std::vector<uint32_t>(column->size()), column->validity());
}

ColumnPtr flatten(const ColumnPtr& column) {
  ColumnPtr flat = decode(column);
  if (flat->physical() == flat->type().physical()) {
    return flat;
  }
  return Column::flat(flat->type(), flat->size(), wideValues(*flat), flat->validity());
}

Buffer wideValues(const Column& column) {
  if (column.physical() == Physical::Int128) {
    return column.data();
  }
  const Buffer wide = Buffer::allocate<Int128>(column.size());
  dispatchInteger(column.physical(), [&]<typename T> {
    std::copy_n(column.values<T>(), column.size(), wide.as<Int128>());
  });
  return wide;
}

ColumnPtr heldLike(const Column& model, size_t size, Buffer data, Buffer validity) {
  if (model.isDictionary()) {
    return Column::dictionary(model.base(), size, std::move(data), std::move(validity));
  }
  if (model.physical() != model.type().physical()) {
    return Column::narrowDecimal(model.type(), size, std::move(data), std::move(validity));
  }
  return Column::flat(model.type(), size, std::move(data), std::move(validity), model.strings());
}

ColumnPtr take(const ColumnPtr& column, Rows rows) {
  if (column->isConstant()) {
    return Column::constant(column->base(), rows.size());
  }
  Buffer validity = bits::gather(column->validity(), rows);
  if (column->isDictionary()) {
    return heldLike(*column, rows.size(), gather(column->indices(), rows), std::move(validity));
  }
  return takeFlat(*column, rows, std::move(validity));
}

Batch take(const Batch& batch, Rows rows) {
  Batch result{.rows = rows.size()};
  result.columns.reserve(batch.columns.size());
  for (const ColumnPtr& column : batch.columns) {
    result.columns.push_back(take(column, rows));
  }
  return result;
}

ColumnPtr takeOrNull(const ColumnPtr& column, Rows rows) {
  if (!std::ranges::contains(rows, kNoRow)) {
    return take(column, rows);
  }
  const auto someRow = std::ranges::find_if(rows, [](uint32_t row) { return row != kNoRow; });
  if (someRow == rows.end()) {
    return Column::constant(Value::null(column->type()), rows.size());
  }
  std::vector<uint32_t> places(rows.size());
  if (!column->type().isNested()) {
    std::ranges::replace_copy(rows, places.begin(), kNoRow, *someRow);
    const ColumnPtr values = decode(take(column, places));
    const Buffer present = bits::generate(rows.size(), [&](size_t i) { return rows[i] != kNoRow; });
    return values->withValidity(bits::intersect(values->validity(), present, rows.size()));
  }
  // A NULL of its own costs nothing to repeat, as a stand-in that is a long array would.
  std::vector<uint32_t> present;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] != kNoRow) {
      present.push_back(rows[i]);
      places[i] = present.size();
    }
  }
  const std::array parts = {Column::constant(Value::null(column->type()), 1),
                            take(column, present)};
  return take(concatenate(column->type(), parts), places);
}

Batch slice(const Batch& batch, size_t start, size_t count) {
  return count == batch.rows ? batch : take(batch, sequence(start, count));
}

ColumnPtr stretchOf(const ColumnPtr& column, size_t begin, size_t end) {
  const size_t count = end - begin;
  if (column->physical() == Physical::Nested) {
    return take(column, sequence(begin, count));
  }
  const size_t width = widthOf(column->physical());
  const Buffer& validity = column->validity();
  return heldLike(
      *column, count, column->data().slice(begin * width, count * width),
      validity ? validity.slice(begin / 8, bits::wordsFor(count) * sizeof(uint64_t)) : Buffer());
}

Batch pick(const Batch& batch, std::span<const uint32_t> positions) {
  Batch result{.rows = batch.rows};
  result.columns.reserve(positions.size());
  for (const uint32_t position : positions) {
    result.columns.push_back(batch.columns[position]);
  }
  return result;
}

ColumnPtr concatenate(const Type& type, std::span<const ColumnPtr> parts) {
  if (parts.size() == 1) {
    return flatten(parts.front());
  }
  size_t size = 0;
  for (const ColumnPtr& part : parts) {
    size += part->size();
  }
  if (type.isNested()) {
    return concatenateNested(type, parts, size);
  }
  const size_t width = widthOf(type.physical());
  const Buffer values = Buffer::allocate(size * width);
  for (std::byte* out = values.as(); const ColumnPtr& part : parts) {
    throwIfWorkCancelled();
    out = std::copy_n(flatten(part)->data().as(), part->size() * width, out);
  }
  return Column::flat(type, size, values, concatenateValidity(parts, size), mergeOwners(parts));
}

Batch concatenate(const Schema& schema, std::span<const Batch> parts) {
  Batch result;
  for (const Batch& part : parts) {
    result.rows += part.rows;
  }
  std::vector<ColumnPtr> columns(parts.size());
  for (size_t i = 0; i < schema.size(); ++i) {
    std::ranges::transform(parts, columns.begin(),
                           [i](const Batch& part) { return part.columns[i]; });
    result.columns.push_back(concatenate(schema[i].type, columns));
  }
  return result;
}

ColumnPtr detach(const ColumnPtr& column) {
  ColumnPtr flat = flatten(column);
  if (flat->physical() == Physical::String) {
    return detachStrings(*flat);
  }
  if (flat->physical() == Physical::Nested) {
    std::vector<ColumnPtr> children;
    for (const ColumnPtr& child : flat->children()) {
      children.push_back(detach(child));
    }
    return Column::nested(flat->type(), flat->size(), flat->data(), std::move(children),
                          flat->validity());
  }
  if (flat != column) {
    return flat;
  }
  // The values may be a slice of a page.
  const Buffer values = Buffer::allocate(flat->size() * widthOf(flat->physical()));
  std::copy_n(flat->data().as(), values.size(), values.as());
  return Column::flat(flat->type(), flat->size(), values, flat->validity());
}

Batch detach(const Batch& batch) {
  Batch result = batch;
  for (ColumnPtr& column : result.columns) {
    column = detach(column);
  }
  return result;
}

}  // namespace tarn
