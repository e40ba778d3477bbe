#include "exec/optional_rows.h"

#include <algorithm>

#include "vector/reshape.h"

namespace tarn {

ColumnPtr takeOrNull(const ColumnPtr& column, Rows rows) {
  const auto someRow = std::ranges::find_if(rows, [](uint32_t row) { return row != kNoRow; });
  if (someRow == rows.end()) {
    return Column::constant(Value::null(column->type()), rows.size());
  }
  if (!std::ranges::contains(rows, kNoRow)) {
    return take(column, rows);
  }
  std::vector<uint32_t> readable(rows.size());
  std::ranges::replace_copy(rows, readable.begin(), kNoRow, *someRow);
  const ColumnPtr values = decode(take(column, readable));
  const Buffer present = bits::generate(rows.size(), [&](size_t i) { return rows[i] != kNoRow; });
  return values->withValidity(bits::intersect(values->validity(), present, rows.size()));
}

}  // namespace tarn
