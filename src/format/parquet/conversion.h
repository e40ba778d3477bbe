// From values as Parquet stores them to a column.
#pragma once

#include <optional>
#include <string_view>

#include "format/parquet/encoding/value_decoder.h"
#include "format/parquet/schema.h"
#include "function/time_zone.h"
#include "vector/column.h"

namespace tarn::parquet {

/// Not thread-safe. The layout must outlive it.
class ValueConverter {
 public:
  ValueConverter(const ColumnLayout& column, std::string_view timeZone);

  const ColumnLayout& column() const { return column_; }

  /// A flat column without NULLs, which shares the stored bytes where it can. A value that its type
  /// cannot hold is a data error, since the rest of the engine relies on types.
  ColumnPtr convert(StoredValues stored, size_t count);

 private:
  ColumnPtr toDateTimes(const Buffer& stored, size_t count);

  const ColumnLayout& column_;
  /// Only for instants, in a zone other than UTC.
  std::optional<LocalClock> clock_;
};

}  // namespace tarn::parquet
